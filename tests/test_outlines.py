import numpy as np
import pytest
import shapely
from fontTools.pens.areaPen import AreaPen
from fontTools.pens.basePen import BasePen
from fontTools.pens.pointPen import PointToSegmentPen
from hypothesis import given
from hypothesis import strategies as st
from specimens import GOTHIC, MYEONGJO

from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.frame import align
from hanbeol.glyphs.glyph import Glyph
from hanbeol.typeface.curves import Polygons, fit_outlines
from hanbeol.typeface.design import cell_to_em
from hanbeol.typeface.tracing import trace


class Flattener(BasePen):
    def __init__(self, outline):
        super().__init__(None)
        self.contours = []
        outline.draw_points(PointToSegmentPen(self))

    def _moveTo(self, point):
        self.contours.append([point])

    def _lineTo(self, point):
        self.contours[-1].append(point)

    def _qCurveToOne(self, control, end):
        t = np.linspace(0, 1, 9)[1:, None]
        self.contours[-1] += list(
            (1 - t) ** 2 * self._getCurrentPoint() + 2 * t * (1 - t) * control + t**2 * end
        )


def winding(outline, points):
    """How many times the contours run clockwise around each point."""
    rings = [shapely.Polygon(contour) for contour in Flattener(outline).contours if len(contour) > 2]
    return sum((-1 if ring.exterior.is_ccw else 1) * shapely.contains_xy(ring, *points.T) for ring in rings)


@given(st.lists(st.floats(-0.12, 0.12), min_size=4, max_size=4), st.floats(60, 400))
def test_curves_follow_any_blob_in_few_points(ripples, radius):
    turn = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    points = (
        radius * np.exp(1j * turn) * (1 + sum(a * np.cos((k + 2) * turn + k) for k, a in enumerate(ripples)))
    )
    (outline,) = fit_outlines(Polygons(points, np.zeros(400, bool), np.array([400]), np.array([0])), 1.5)
    made, true = (
        shapely.LinearRing(Flattener(outline).contours[0]),
        shapely.LinearRing(np.c_[points.real, points.imag]),
    )
    assert shapely.hausdorff_distance(made, true) < 3
    assert len(outline.points) <= 75
    assert outline.bounds == pytest.approx(true.bounds, abs=0.03 * radius + 2)


def test_a_square_keeps_four_sharp_corners_and_a_disc_has_none():
    y, x = np.mgrid[:200, :200] - 99.5
    square, disc = np.maximum(abs(x), abs(y)), np.hypot(x, y)
    glyphs = [Glyph.from_ink("ㅁ", np.float32(60.3 - reach).clip(0, 1)) for reach in (square, disc)]
    traced_square, traced_disc = trace(align(glyphs))
    assert traced_square.on_curve.tolist() == [True] * 4
    assert 6 <= len(traced_disc.points) <= 15
    assert (~traced_disc.on_curve).sum() == 2 * traced_disc.on_curve.sum()


@pytest.mark.parametrize(
    ("font", "side", "least"), [(GOTHIC, 200, 0.96), (MYEONGJO, 200, 0.94), (GOTHIC, 30, 0.75)]
)
def test_tracing_gives_back_the_ink(font, side, least):
    grid = cell_to_em((np.mgrid[:300, :300].reshape(2, -1)[::-1].T + 0.5) / 3)
    glyphs = align(FontFile(font).draw("뷁꽃응", side))
    for glyph, outline in zip(glyphs, trace(glyphs), strict=True):
        made, true = winding(outline, grid), glyph.cell(300).ravel() > 0.5
        assert set(made) == {0, 1}
        assert (made & true).sum() / (made | true).sum() > least


def test_parts_run_clockwise_in_few_points_and_never_overlap_themselves(gothic_design):
    outlines = [*gothic_design.parts.values(), *gothic_design.outlines.values()]
    assert np.mean([len(outline.points) for outline in outlines]) < 50
    for outline in outlines[::7]:
        area = AreaPen()
        outline.draw_points(PointToSegmentPen(area))
        assert area.value < 0
        points = np.random.default_rng(0).uniform(outline.bounds[:2], outline.bounds[2:], (300, 2))
        assert set(winding(outline, points)) <= {0, 1}
