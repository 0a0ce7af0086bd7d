"""Each measure against another library's, a plain loop, or a shape whose answer is known."""

from itertools import groupby

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import ImageOps
from scipy import linalg, ndimage
from scipy.spatial import cKDTree
from skimage import metrics
from specimens import GOTHIC, MYEONGJO, PHRASE, picture

from hanbeol.evaluation import geometry, images
from hanbeol.evaluation.frechet import frechet_distance
from hanbeol.evaluation.paired import chamfer, error_map, paired_measures
from hanbeol.evaluation.pen import pen
from hanbeol.evaluation.sources import open_source
from hanbeol.hangul import KS_X_1001, SYLLABLES
from hanbeol.hangul.categories import CATEGORIES, by_category, category


@pytest.fixture(scope="module")
def pairs():
    return [open_source(font).cells(PHRASE) for font in (MYEONGJO, GOTHIC)]


def edge_points(cell):
    return np.argwhere((cell > 127) ^ ndimage.binary_erosion(cell > 127))


def fine_drawing(draw):
    """Drawn ten times as large, for exact grey edges."""
    large = np.zeros((1000, 1000), np.uint8)
    draw(large)
    return cv2.resize(large, (100, 100), interpolation=cv2.INTER_AREA)


def test_a_cell_is_the_glyph_as_pillow_draws_it_at_one_scale_and_height(pairs):
    inks = [ImageOps.invert(picture(GOTHIC, char, 200)) for char in PHRASE]
    left, top, right, bottom = np.array([ink.getbbox() for ink in inks]).T
    reach, middle = np.median(np.maximum(right - left, bottom - top)) / 1.36, np.median(top + bottom) / 2
    for cell, ink, centre in zip(pairs[1], inks, (left + right) / 2, strict=True):
        window = ink.crop((centre - reach, middle - reach, centre + reach, middle + reach))
        assert np.array_equal(cell, window.resize((100, 100), resample=4))


def test_the_image_measures_are_scikit_images(pairs):
    found = paired_measures(*pairs)
    for row, (a, b) in enumerate(zip(pairs[0] / 255, pairs[1] / 255, strict=True)):
        expected = {
            "ssim": metrics.structural_similarity(a, b, data_range=1),
            "psnr": metrics.peak_signal_noise_ratio(a, b, data_range=1),
            "l2": metrics.mean_squared_error(a, b),
            "l1": np.abs(a - b).mean(),
            "iou": (a + b - np.abs(a - b)).sum() / (a + b + np.abs(a - b)).sum(),
            "axis": abs(ndimage.center_of_mass(a)[1] - ndimage.center_of_mass(b)[1]),
        }
        assert {key: found[key][row] for key in expected} == pytest.approx(expected, rel=1e-5)
    assert error_map(*pairs) == pytest.approx(np.abs(pairs[0] / 255 - pairs[1] / 255).mean(0))


@given(arrays(np.uint8, st.tuples(st.just(2), st.integers(7, 12), st.integers(7, 12), st.just(3))))
def test_ssim_takes_any_size_in_colour_and_either_range(two):
    expected = metrics.structural_similarity(*two, channel_axis=2)
    assert images.ssim(*two) == pytest.approx(expected, abs=1e-3)
    assert images.ssim(*two / 255) == pytest.approx(expected, abs=1e-3)


def test_equal_blank_and_unlike_pictures(pairs):
    glyph, blank = pairs[0][0], np.zeros((100, 100), np.uint8)
    assert (images.psnr(glyph, glyph), images.iou(glyph, glyph), chamfer(glyph, glyph)) == (100, 1, 0)
    assert (images.iou(blank, blank), chamfer(blank, glyph)) == (0, 25)
    with pytest.raises(ValueError, match="differ in shape"):
        images.l1(glyph, glyph[1:])
    with pytest.raises(ValueError, match="at least 7 pixels"):
        images.ssim(glyph[:6], glyph[:6])


def test_chamfer_is_that_of_a_search_tree(pairs):
    to_the_border = np.roll(pairs[0][0], 40, 1), pairs[1][0]
    for a, b in [*zip(*pairs, strict=True), to_the_border]:
        ours, theirs = edge_points(a), edge_points(b)
        both_ways = cKDTree(ours).query(theirs)[0].mean(), cKDTree(theirs).query(ours)[0].mean()
        assert chamfer(a, b) == pytest.approx(np.mean(both_ways), rel=1e-5)


def test_pen_is_that_of_a_search_tree(pairs):
    """Two glyphs have too few patches to be sampled."""

    def patches(cells):
        return np.array(
            [c[y - 3 : y + 4, x - 3 : x + 4].ravel() / 255 for c in cells for y, x in edge_points(c)]
        )

    def apart(a, b):
        return (cKDTree(a).query(b)[0] ** 2).mean() + (cKDTree(b).query(a)[0] ** 2).mean()

    made, true = pairs[0][:4], pairs[1][:4]
    standard = patches(true[1::2])
    expected = apart(patches(made[::2]), standard) / apart(patches(true[::2]), standard)
    assert pen(made, true) == pytest.approx(expected, rel=1e-3)
    assert expected > 2


def test_pen_minds_the_ink_and_not_where_it_lies(pairs):
    true = pairs[1]
    assert pen(np.roll(true, 5, 2), true) == pytest.approx(1, abs=1e-4)


@given(arrays(bool, (12, 12)))
def test_spacing_is_the_mean_run_of_paper_between_inks(ink):
    runs = [[(is_ink, len(list(run))) for is_ink, run in groupby(line)] for line in (*ink, *ink.T)]
    gaps = [length for line in runs for is_ink, length in line[1:-1] if not is_ink]
    expected = np.mean(gaps or [0]) if ink.any() else np.nan
    assert geometry.inner_spacing(np.uint8(255) * ink[None])[0] == pytest.approx(expected, nan_ok=True)


@given(st.floats(2, 14), st.floats(0, 180))
def test_a_bar_has_its_width_at_any_angle(width, angle):
    corners = np.rint(cv2.boxPoints(((503, 497), (700, 10 * width - 1), angle))).astype(np.int32)
    found = geometry.strokes(fine_drawing(lambda large: cv2.fillPoly(large, [corners], 255)))
    assert found.width == pytest.approx(width, abs=0.2)
    assert found.cv < 0.05


def test_junctions_and_ends_are_no_widths():
    def draw(large):
        for line in ((200, 200), (500, 200)), ((500, 200), (250, 560)), ((700, 150), (700, 600)):
            cv2.line(large, *line, 255, 30)
        cv2.line(large, (200, 380), (850, 380), 255, 30)
        cv2.circle(large, (550, 750), 110, 255, 30)

    assert geometry.strokes(fine_drawing(draw)).cv < 0.03


def test_two_widths_have_their_cv_within_a_glyph_and_between_two():
    thin, thick = np.zeros((2, 100, 100), np.uint8)
    thin[20:24, 5:95] = thick[60:68, 5:95] = 255
    assert geometry.strokes(thin | thick) == pytest.approx((6, 1 / 3), rel=0.05)
    assert geometry.pooled_cv(
        *np.array([geometry.strokes(thin), geometry.strokes(thick)]).T
    ) == pytest.approx(1 / 3, rel=0.01)


@given(arrays(float, (3, 8), elements=st.floats(1, 9)))
def test_the_pooled_cv_is_that_of_all_the_widths(widths):
    means = widths.mean(1)
    assert geometry.pooled_cv(means, widths.std(1) / means) == pytest.approx(
        widths.std() / widths.mean(), abs=1e-9
    )


@pytest.mark.parametrize("samples", [8, 200])
def test_the_frechet_distance_is_that_of_the_matrix_root(samples):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(samples, 20)) @ rng.normal(size=(20, 20)), rng.normal(1, 2, (samples + 5, 20))
    first, second = np.cov(a.T), np.cov(b.T)
    root = linalg.sqrtm(first @ second + 1e-12 * np.eye(20)).real
    expected = np.square(a.mean(0) - b.mean(0)).sum() + np.trace(first + second - 2 * root)
    assert frechet_distance(a, b) == pytest.approx(expected, rel=1e-5)
    assert frechet_distance(a, a) == pytest.approx(0, abs=1e-8)


def test_the_categories_part_the_syllables_as_the_manual_says():
    assert all(category(char) == each for each in CATEGORIES for char in each.examples)
    counts = [len(chars) for chars in by_category(SYLLABLES).values()]
    assert counts == [55, 440, 99, 72, 1470, 930, 1602, 2548, 792, 3164]
    assert min(map(len, by_category(KS_X_1001).values())) >= 50
