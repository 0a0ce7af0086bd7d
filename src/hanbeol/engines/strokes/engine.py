"""From references to a design: fit a style, bend every skeleton, share parts, and ink them."""

import os
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from hanbeol.engines.strokes.extras import evened, usual_radius
from hanbeol.engines.strokes.hand import EFFORTS, Hand
from hanbeol.engines.strokes.ink.inking import ink
from hanbeol.engines.strokes.network import SHIPPED, Network
from hanbeol.engines.strokes.parts import share_parts
from hanbeol.engines.strokes.repair import open_up
from hanbeol.engines.strokes.topology import Topology
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import SYLLABLES, indices, layout
from hanbeol.timing import stage
from hanbeol.typeface.design import Design

# With each jamo seen in each layout a few times, more references change the style no further.
MOST_REFERENCES = 640
MOST_THREADS = 4


@dataclass(frozen=True)
class StrokesEngine:
    network: Network

    def draw(self, references: Sequence[Glyph], seed: int, effort: str = "fast") -> Design:
        topology, extras = Topology.of(self.network), self.network.size.extras
        with _one_thread_a_task(), ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
            with stage("fit the style"):
                hand = Hand.of(self.network, _most_varied(references, seed), EFFORTS[effort], seed, pool)
            with stage("place the strokes"):
                exemplars = pool.submit(hand.exemplars)
                shapes, points = hand.skeletons(SYLLABLES, pool)
                parts = share_parts(shapes, open_up(points, shapes, topology), topology)
                radius = usual_radius(shapes, points, topology)
                shapes, points = hand.skeletons(extras, pool)
                # An extra is the first of its three shapes.
                extra_shapes = shapes[:, 0]
                extra_points = evened(
                    extras, points[:, 0], extra_shapes, topology, radius, hand.pen.rules_upright
                )
            with stage("ink the parts"):
                inked = ink(
                    np.r_[parts.points, extra_points],
                    np.r_[parts.shapes, extra_shapes],
                    exemplars.result(),
                    pool.map,
                )
        return Design(
            parts=dict(zip(parts.names, inked[: len(parts.names)], strict=True)),
            composites=dict(zip(SYLLABLES, parts.composites, strict=True)),
            outlines=dict(zip(extras, inked[len(parts.names) :], strict=True)),
        )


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
