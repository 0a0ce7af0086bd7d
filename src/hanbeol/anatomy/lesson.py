"""Train the detector, from a folder of fonts, from boxes that a user has drawn, or from both."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from hanbeol.anatomy import SHIPPED
from hanbeol.anatomy.coco import read_coco
from hanbeol.anatomy.examples import Examples, Store
from hanbeol.anatomy.network import Detector, Dimensions, load_detector
from hanbeol.engines.strokes.network import Network as Prior
from hanbeol.errors import HanbeolError
from hanbeol.training.corpus import find_fonts, fingerprint, read_fonts
from hanbeol.training.loop import Lesson, Run, train
from hanbeol.training.muon import Muon
from hanbeol.training.scanning import reweighed, scanned, sometimes
from hanbeol.training.weights import digest

STEPS = 3000
RATE = 0.008
# Weights that have been trained before go on at this share of the rate.
TUNING_RATE = 0.25
# The standard deviations of each entry of a glyph's linear map, of the log of its size, and of its shift.
SKEW, SIZE, SHIFT = 0.06, 0.08, 2.0
SCANNED, REWEIGHED = 0.4, 0.1


class DetectorLesson(Lesson):
    def __init__(
        self, detector: Detector, sources: Sequence[Sequence[Examples]], batch: int, rate: float
    ) -> None:
        """Each source fills the same share of a batch, so that a corpus does not drown a few drawn boxes."""
        super().__init__()
        self.detector, self.batch, self.rate = detector, batch, rate
        self.store = Store([examples for source in sources for examples in source])
        self.counts = torch.tensor([sum(len(examples.boxes) for examples in source) for source in sources])
        self.fingerprint = f"elements {digest(detector)} {self.store.corners.sum():.0f} {batch} {rate}"

    def optimiser(self) -> torch.optim.Optimizer:
        return Muon.of(self.detector, self.rate)

    def losses(self, progress: float) -> dict[str, Tensor]:
        device, sources = self.store.kinds.device, torch.randint(len(self.counts), (self.batch,))
        rows = (
            self.counts.cumsum(0)[sources] - 1 - (torch.rand(self.batch) * self.counts[sources]).long()
        ).to(device)
        linear = (torch.eye(2) + SKEW * torch.randn(self.batch, 2, 2)) * (
            SIZE * torch.randn(self.batch, 1, 1)
        ).exp()
        ink, corners = self.store.posed(
            rows, linear.to(device), SHIFT * torch.randn(self.batch, 2).to(device)
        )
        ink = sometimes(REWEIGHED, reweighed(ink[:, None]), ink[:, None])
        return self.detector.losses(
            sometimes(SCANNED, scanned(ink), ink)[:, 0], corners, self.store.kinds[rows]
        )


def train_elements(
    fonts: Path | None,
    run: Run,
    batch: int,
    boxes: Path | None = None,
    images: Path | None = None,
    weights: Path | None = None,
) -> None:
    """`boxes` is a COCO file, of pictures in `images` or beside it. Training goes on from `weights`."""
    if not fonts and not boxes:
        raise HanbeolError("nothing to learn from: give --fonts, --boxes or both")
    torch.manual_seed(run.seed)
    detector = (
        load_detector(SHIPPED if weights == Path("shipped") else weights)
        if weights
        else Detector(Dimensions())
    )
    sources = [[read_coco(boxes, images)]] if boxes else []
    paths, prior = find_fonts(fonts) if fonts else [], Prior.load()
    if paths:
        sources.append(read_fonts(paths, lambda font: Examples.of(font, prior, run.seed)))
    lesson = DetectorLesson(detector, sources, batch, RATE * (TUNING_RATE if weights else 1))
    lesson.fingerprint += fingerprint(paths)
    train(lesson, run)
    detector.save(run.output)
    run.checkpoint.unlink(missing_ok=True)
