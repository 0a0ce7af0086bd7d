"""Programmatic boxes: each element is where the fitted skeleton puts it."""

from collections.abc import Sequence

import numpy as np

from hanbeol.anatomy.boxes import Boxes
from hanbeol.anatomy.kinds import Site, sites
from hanbeol.engines.strokes.geometry import RADIUS, Points, X, Y
from hanbeol.engines.strokes.jamo import strokes
from hanbeol.engines.strokes.labelling import fitted_skeletons
from hanbeol.engines.strokes.network import Network
from hanbeol.engines.strokes.topology import atoms
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import jamo

# In the cell: a box reaches this far from a point, or from a whole stroke, and this many pen radii more.
# That takes in a serif: with the median pen, a point's box is a quarter of a syllable wide.
AROUND_POINT, AROUND_STROKE, RADII = 5.0, 3.0, 1.5


def label(glyphs: Sequence[Glyph], prior: Network, seed: int) -> list[Boxes]:
    """For aligned syllables of one style."""
    is_used = prior.stroke_of[prior.shapes([glyph.char for glyph in glyphs])].numpy() >= 0
    labelled = []
    for glyph, points, used in zip(glyphs, fitted_skeletons(glyphs, prior, seed), is_used, strict=True):
        own, radius = list(sites(glyph.char)), float(np.median(points[used, RADIUS]))
        boxes = [_box(_marked(glyph.char, points, site), radius) for site in own]
        labelled.append(Boxes.certain(boxes, [site.kind for site in own]))
    return labelled


def _marked(char: str, points: Points, site: Site) -> Points:
    """[n, 2]: the points of the skeleton that an element surrounds."""
    atom = atoms(jamo(char)[site.role])[site.half]
    *before, own = strokes(atom.letter)[: site.stroke + 1]
    start = atom.points.start + sum(len(each.points) for each in before)
    xy = points[site.role, start : start + len(own.points), :RADIUS]
    top = np.array([[xy[:-1, X].mean(), xy[:, Y].min()]])
    return {"start": xy[:1], "turn": xy[[own.corners[1]]], "end": xy[-1:], "top": top, "whole": xy}[
        site.place
    ]


def _box(xy: Points, radius: float) -> list[float]:
    margin = (AROUND_POINT if len(xy) == 1 else AROUND_STROKE) + RADII * radius
    return [*(xy.min(0) - margin), *(xy.max(0) + margin)]
