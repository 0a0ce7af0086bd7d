"""Learn the prior from fonts alone. Each font gets a style code, learned along with the network."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from hanbeol.engines.strokes.axis import medial_axis
from hanbeol.engines.strokes.kinship_lesson import KinshipLesson
from hanbeol.engines.strokes.misfit import bounds, misfit, strain
from hanbeol.engines.strokes.network import FIRST_EXTRA, Dimensions, Network
from hanbeol.engines.strokes.skeletons import plain_skeletons
from hanbeol.engines.strokes.warping import AMOUNTS, warped
from hanbeol.errors import HanbeolError
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.frame import align
from hanbeol.hangul import EXTRAS
from hanbeol.training.corpus import find_fonts, fingerprint, read_fonts, sample_syllables
from hanbeol.training.loop import Lesson, Run, train

# Longer runs learn the training fonts by heart, and do worse from ten references.
STEPS = 9_000
# The steps that then learn the kinship of syllables, as a share of those.
KINSHIP_SHARE = 0.6
SYLLABLES_A_FONT = 900
BATCH_SYLLABLES, BATCH_EXTRAS = 168, 24
# Noise on the codes makes the space between fonts draw letters too. A font has one of each extra,
# so extras get more: they follow a style's broad traits, and do not learn each font by heart.
NOISE, EXTRA_NOISE = 0.25, 0.9
CODE_COST = 0.002
# Fonts differ in the forms of extras (a, g, serifs), and a skeleton between two forms is neither.
EXTRA_STIFFNESS = 4.0
# Added to both sides when boxes are compared, so that a dot or a bar has a size.
BOX_SLACK = 8.0


def train_strokes(fonts: Path, run: Run) -> None:
    torch.manual_seed(run.seed)
    network = Network(Dimensions(), plain_skeletons())
    paths = find_fonts(fonts)
    corpus = read_corpus(paths, network, run.seed)
    lesson = StrokesLesson(network, *corpus, fingerprint(paths))
    train(lesson, run)
    second = replace(run, output=run.checkpoint, steps=max(round(KINSHIP_SHARE * run.steps), 1))
    train(KinshipLesson(lesson.finished(), lesson.codes.detach(), *corpus, lesson.fingerprint), second)
    network.save(run.output)
    for each in run, second:
        each.checkpoint.unlink(missing_ok=True)


def read_corpus(paths: list[Path], network: Network, seed: int) -> tuple[Tensor, Tensor, Tensor]:
    """For each glyph drawn: its medial axis, its shapes, and the number of its font."""

    def read(font: FontFile) -> tuple[list[str], np.ndarray]:
        # Korean fonts often draw a won sign at the backslash.
        glyphs = font.draw([*sample_syllables(font, SYLLABLES_A_FONT, seed), *EXTRAS.replace("\\", "")])
        axes = np.stack([medial_axis(glyph) for glyph in align(glyphs)])
        return [glyph.char for glyph in glyphs], axes.astype(np.float16)

    chars, axes = zip(*read_fonts(paths, read), strict=True)
    if len(axes) < 2:
        raise HanbeolError("training needs at least two fonts with Hangul syllables")
    owners = torch.repeat_interleave(torch.tensor([len(own) for own in chars]))
    return torch.from_numpy(np.concatenate(axes)), network.shapes(list(chain(*chars))), owners


class StrokesLesson(Lesson):
    axes: Tensor
    shapes: Tensor
    owners: Tensor
    syllables: Tensor
    extras: Tensor

    def __init__(
        self, network: Network, axes: Tensor, shapes: Tensor, owners: Tensor, fingerprint: str
    ) -> None:
        super().__init__()
        self.network, self.fingerprint = network, fingerprint
        self.codes = nn.Parameter(0.1 * torch.randn(int(owners.max()) + 1, network.size.code))
        self.warps = nn.Parameter(0.1 * torch.randn(AMOUNTS, network.size.code))
        rows, is_extra = torch.arange(len(shapes)), shapes[:, 0] >= FIRST_EXTRA
        data = {"axes": axes, "shapes": shapes, "owners": owners}
        for name, tensor in (data | {"syllables": rows[~is_extra], "extras": rows[is_extra]}).items():
            self.register_buffer(name, tensor, persistent=False)

    def optimiser(self) -> torch.optim.Optimizer:
        tables = [self.network.context, self.network.bends]
        others = [*tables, *self.network.kinship.parameters()]
        matrices = [p for p in self.network.parameters() if not any(p is other for other in others)]
        groups = [
            {"params": matrices, "lr": 2e-3},
            {"params": tables, "lr": 5e-3},
            {"params": [self.codes, self.warps], "lr": 2e-2, "weight_decay": 0},
        ]
        return torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.02, fused=True)

    def losses(self, progress: float) -> dict[str, Tensor]:
        pools = (self.syllables, BATCH_SYLLABLES), (self.extras, BATCH_EXTRAS)
        rows = torch.cat([pool[torch.randint(len(pool), (count,))] for pool, count in pools if len(pool)])
        axis, shapes = self.axes[rows].float(), self.shapes[rows]
        is_extra, codes = shapes[:, 0] >= FIRST_EXTRA, self.codes.index_select(0, self.owners[rows])
        amounts = codes.new_empty(len(rows), AMOUNTS).normal_()
        axis, codes = warped(axis, amounts), codes + amounts @ self.warps
        noise = torch.where(is_extra, EXTRA_NOISE, NOISE)[:, None, None]
        skeletons = self.network(
            codes[:, None] + noise * codes.new_empty(len(rows), 3, codes.shape[1]).normal_(), shapes
        )

        # Ink is centred from left to right, so strokes are too. An extra is also fitted into its
        # ink's box: its place and size vary more between fonts than a stroke is from its neighbour.
        low, high = bounds(skeletons.points[..., :2], skeletons.used)
        ink_low, ink_high = axis[..., :2].amin(1), axis[..., :2].amax(1)
        centre, ink_centre = (low + high) / 2, (ink_low + ink_high) / 2
        size, ink_size = high - low + BOX_SLACK, ink_high - ink_low + BOX_SLACK + 1.5
        scale = torch.where(is_extra[:, None], ink_size / size, 1)
        target = torch.stack([ink_centre[:, 0], torch.where(is_extra, ink_centre[:, 1], centre[:, 1])], 1)
        xy = (skeletons.points[..., :2] - centre[:, None, None]) * scale[:, None, None] + target[
            :, None, None
        ]
        points = torch.cat([xy, skeletons.points[..., 2:]], -1)
        misplaced = (size - ink_size).abs().sum(1) / 2 + (centre - ink_centre)[:, 1].abs()

        # Stiff at first, so that each stroke finds its own ink before it may bend to any.
        stiffness = torch.where(is_extra, EXTRA_STIFFNESS, 1) * (1 + 4 * max(0, 1 - progress / 0.2))
        return {
            "misfit": misfit(points, skeletons, axis).mean(),
            "strain": (stiffness * strain(skeletons)).mean(),
            "boxes": (0.25 * is_extra * misplaced + 1e-3 * (centre - ink_centre)[:, 0].square()).mean(),
            "codes": CODE_COST * codes.square().sum(1).mean(),
        }

    @torch.no_grad()
    def finished(self) -> Network:
        """The network, told how the styles that it learned are spread."""
        covariance = (
            torch.cov(self.codes.T)
            + self.warps.T @ self.warps
            + 0.25 * NOISE**2 * torch.eye(self.network.size.code)
        )
        variances, directions = torch.linalg.eigh(covariance)
        self.network.typical.copy_(self.codes.mean(0))
        self.network.spread.copy_((directions * variances.sqrt()).T.flip(0))
        # An extra that no font had is placed and weighted like the average one, and is not bent.
        extras = torch.arange(FIRST_EXTRA, len(self.network.plain))
        seen = torch.isin(extras, self.shapes)
        self.network.context[extras[~seen]] = self.network.context[extras[seen]].mean(0).nan_to_num()
        self.network.bends[extras[~seen]] = 0
        return self.network
