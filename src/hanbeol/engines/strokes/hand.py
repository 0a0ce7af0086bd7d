"""All that the references show of a writer's hand: where its strokes go, in which forms, with which pen."""

import logging
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from hanbeol.engines.strokes.axis import medial_axis
from hanbeol.engines.strokes.correcting import Correction
from hanbeol.engines.strokes.fitting import fit
from hanbeol.engines.strokes.following import Followed, follow
from hanbeol.engines.strokes.forms import in_forms
from hanbeol.engines.strokes.geometry import Points
from hanbeol.engines.strokes.ink.exemplars import Exemplars
from hanbeol.engines.strokes.ink.pen import Pen
from hanbeol.engines.strokes.network import Network
from hanbeol.engines.strokes.style import Style
from hanbeol.engines.strokes.topology import Topology
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import is_syllable

log = logging.getLogger(__name__)

# Real handwriting and display faces stay under a misfit of 3. Wrong syllables reach 4, and noise 6.
UNLIKE_HANGUL = 3.8
CHARACTERS_AT_ONCE = 400


class Effort(NamedTuple):
    retries: int
    """Further starts for the references that are hard to follow."""
    exemplars: int
    """The most references that give their ink."""


EFFORTS = {"fast": Effort(48, 200), "best": Effort(2000, 640)}


@dataclass(frozen=True)
class Hand:
    references: Sequence[Glyph]
    style: Style
    followed: Followed
    correction: Correction
    pen: Pen
    effort: Effort

    @classmethod
    def of(
        cls, network: Network, references: Sequence[Glyph], effort: Effort, seed: int, pool: Executor
    ) -> Self:
        axes = torch.from_numpy(np.stack(list(pool.map(medial_axis, references))))
        pen = pool.submit(Pen.of, references, axes.numpy())
        shapes = network.shapes([glyph.char for glyph in references])
        is_loose = torch.tensor([glyph.frame is None for glyph in references])
        style, start, misfits, _ = fit(network, shapes, axes, is_loose, seed)
        if misfits.median() > UNLIKE_HANGUL:
            log.warning("the references are hard to follow as strokes, so the font may not look like them")
        followed = follow(network, shapes, start, axes, effort.retries, seed)
        predicted = in_forms(
            style(shapes).points.numpy(), shapes.numpy(), followed.forms, Topology.of(network)
        )
        correction = Correction(network, shapes, torch.from_numpy(predicted), followed, is_loose)
        return cls(references, style, followed, correction, pen.result(), effort)

    def skeletons(self, chars: str, pool: Executor) -> tuple[NDArray[np.int64], Points]:
        """The shapes [chars, 3] and the points [chars, 3, n, 3] of syllables, or else of extras."""
        network = self.style.network
        shapes = network.shapes(chars)
        batches = shapes.split(CHARACTERS_AT_ONCE)
        points = np.concatenate(list(pool.map(lambda batch: self.style(batch).points.numpy(), batches)))
        points = in_forms(points, shapes.numpy(), self.followed.forms, Topology.of(network))
        if is_syllable(chars[0]):
            drawn: Sequence[Tensor] = torch.from_numpy(points).split(CHARACTERS_AT_ONCE)
            points = np.concatenate(list(pool.map(self.correction, drawn, batches)))
        return shapes.numpy(), points

    def exemplars(self) -> Exemplars:
        network, chosen = self.style.network, self.references[: self.effort.exemplars]
        shapes = network.shapes([glyph.char for glyph in chosen]).numpy()
        return Exemplars(
            chosen, self.followed.points[: len(chosen)].numpy(), shapes, Topology.of(network), self.pen
        )
