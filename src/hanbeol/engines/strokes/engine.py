"""From references to a design: fit a style, bend every skeleton, share parts, and ink them."""

import logging
import os
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from hanbeol.engines.strokes.axis import medial_axis
from hanbeol.engines.strokes.extras import evened, usual_radius
from hanbeol.engines.strokes.fitting import fit
from hanbeol.engines.strokes.legs import Topology
from hanbeol.engines.strokes.network import SHIPPED, Network
from hanbeol.engines.strokes.parts import share_parts
from hanbeol.engines.strokes.pen import Pen
from hanbeol.engines.strokes.repair import open_up
from hanbeol.engines.strokes.style import Style
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import SYLLABLES, indices, layout
from hanbeol.timing import stage
from hanbeol.typeface.design import Design

log = logging.getLogger(__name__)

# With each jamo seen in each layout a few times, more references change the style no further.
MOST_REFERENCES = 640
# Real handwriting and display faces stay under a misfit of 3. Wrong syllables reach 4, and noise 6.
UNLIKE_HANGUL = 3.8
CHARACTERS_AT_ONCE, PARTS_AT_ONCE, MOST_THREADS = 400, 256, 4


@dataclass(frozen=True)
class StrokesEngine:
    network: Network

    def draw(self, references: Sequence[Glyph], seed: int) -> Design:
        topology, extras = Topology.of(self.network), self.network.size.extras
        with _one_thread_a_task(), ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
            with stage("fit the style"):
                style, pen = self._fit(_most_varied(references, seed), seed)
            with stage("place the strokes"):
                shapes, points = self._skeletons(style, SYLLABLES, pool)
                parts = share_parts(shapes, open_up(points, shapes, topology), topology)
                radius = usual_radius(shapes, points, topology)
                shapes, points = self._skeletons(style, extras, pool)
                # An extra is the first of its three shapes.
                extra_shapes = shapes[:, 0]
                extra_points = evened(extras, points[:, 0], extra_shapes, topology, radius, pen.rules_upright)
            with stage("ink the parts"):
                ink = partial(pen.ink, topology=topology)
                inked_extras = pool.submit(ink, extra_points, extra_shapes)
                cuts = range(PARTS_AT_ONCE, len(parts.names), PARTS_AT_ONCE)
                batches = pool.map(ink, np.split(parts.points, cuts), np.split(parts.shapes, cuts))
                inked_parts = list(chain(*batches))
        return Design(
            parts=dict(zip(parts.names, inked_parts, strict=True)),
            composites=dict(zip(SYLLABLES, parts.composites, strict=True)),
            outlines=dict(zip(extras, inked_extras.result(), strict=True)),
        )

    def _fit(self, references: list[Glyph], seed: int) -> tuple[Style, Pen]:
        axes = np.stack([medial_axis(glyph) for glyph in references])
        shapes = self.network.shapes([glyph.char for glyph in references])
        is_loose = torch.tensor([glyph.frame is None for glyph in references])
        style, misfits = fit(self.network, shapes, torch.from_numpy(axes), is_loose, seed)
        if misfits.median() > UNLIKE_HANGUL:
            log.warning("the references are hard to follow as strokes, so the font may not look like them")
        return style, Pen.of(references, axes)

    def _skeletons(
        self, style: Style, chars: str, pool: Executor
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        shapes = self.network.shapes(chars)
        batches = pool.map(lambda batch: style(batch).points.numpy(), shapes.split(CHARACTERS_AT_ONCE))
        return shapes.numpy(), np.concatenate(list(batches))


@contextmanager
def _one_thread_a_task() -> Iterator[None]:
    """The tensors are too small to share out. This also makes a font the same on any number of cores."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def load(weights: Path | None) -> StrokesEngine:
    return StrokesEngine(Network.load(weights or SHIPPED))


def _most_varied(references: Sequence[Glyph], seed: int) -> list[Glyph]:
    """As many as are of use, those that show a jamo in a layout for the first time before the rest."""
    if len(references) <= MOST_REFERENCES:
        return list(references)
    shown: Counter[tuple[int, int, int]] = Counter()

    def repeats(glyph: Glyph) -> int:
        keys = [(role, jamo, layout(glyph.char)) for role, jamo in enumerate(indices(glyph.char))]
        shown.update(keys)
        return min(shown[key] for key in keys)

    return sorted(random.Random(seed).sample(references, len(references)), key=repeats)[:MOST_REFERENCES]
