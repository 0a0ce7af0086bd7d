"""From references to a design: fit a style, bend every skeleton, share parts, and ink them."""

import logging
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from hanbeol.engines.strokes.axis import medial_axis
from hanbeol.engines.strokes.fitting import fit
from hanbeol.engines.strokes.legs import Topology
from hanbeol.engines.strokes.network import SHIPPED, Network
from hanbeol.engines.strokes.parts import share_parts
from hanbeol.engines.strokes.pen import Pen
from hanbeol.engines.strokes.repair import level_letters, open_up
from hanbeol.engines.strokes.style import Style
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import SYLLABLES, indices, layout
from hanbeol.timing import stage
from hanbeol.typeface.design import Design

log = logging.getLogger(__name__)

# With each jamo seen in each layout a few times, more references change the style no further.
MOST_REFERENCES = 640
# Real handwriting stays well under this misfit.
UNLIKE_HANGUL = 4.6
CHARACTERS_AT_ONCE = 400


@dataclass(frozen=True)
class StrokesEngine:
    network: Network

    def draw(self, references: Sequence[Glyph], seed: int) -> Design:
        with stage("fit the style"):
            references = _most_varied(references, seed)
            axes = np.stack([medial_axis(glyph) for glyph in references])
            shown = self.network.shapes([glyph.char for glyph in references])
            is_loose = torch.tensor([glyph.frame is None for glyph in references])
            style, misfits = fit(self.network, shown, torch.from_numpy(axes), is_loose, seed)
            pen = Pen.of(references, axes)
        if misfits.median() > UNLIKE_HANGUL:
            log.warning(
                "the references are hard to follow as Hangul strokes, so the font may not look like them"
            )

        topology, extras = Topology.of(self.network), self.network.size.extras
        with stage("place the strokes"):
            shapes, points = self._skeletons(style, SYLLABLES)
            parts = share_parts(shapes, open_up(points, shapes, topology), topology)
            shapes, points = self._skeletons(style, extras)
            extra_shapes, extra_points = (
                shapes[:, 0],
                level_letters(extras, points[:, 0], shapes[:, 0], topology),
            )
        with stage("ink the parts"):
            return Design(
                parts=dict(zip(parts.names, pen.ink(parts.points, parts.shapes, topology), strict=True)),
                composites=dict(zip(SYLLABLES, parts.composites, strict=True)),
                outlines=dict(zip(extras, pen.ink(extra_points, extra_shapes, topology), strict=True)),
            )

    def _skeletons(self, style: Style, chars: str) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        shapes = self.network.shapes(chars)
        with torch.inference_mode():
            points = torch.cat([style(batch).points for batch in shapes.split(CHARACTERS_AT_ONCE)])
        return shapes.numpy(), points.numpy()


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
