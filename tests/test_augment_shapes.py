"""Reading a source, posing it, and the check of a sample. No network runs here."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage
from specimens import GOTHIC, picture

from hanbeol.augmentation.posing import Pose
from hanbeol.augmentation.presets import QUICK
from hanbeol.augmentation.shaping import Shaper
from hanbeol.augmentation.source import Source
from hanbeol.errors import HanbeolError
from hanbeol.glyphs.ink import pen_width


def shaper_of(image):
    return Shaper(Source.of(image, QUICK.dimensions))


def strokes():
    """Light on dark: a box, a bar beside it, and a dot."""
    ink = np.zeros((64, 64), np.uint8)
    cv2.rectangle(ink, (10, 12), (30, 36), 255, 3)
    cv2.line(ink, (40, 8), (40, 56), 255, 3)
    cv2.circle(ink, (20, 50), 3, 255, -1)
    return ink


def stone(ink, seed=0):
    """Dark grooves in grainy, unevenly lit stone."""
    rng = np.random.default_rng(seed)
    light = np.linspace(-20, 20, ink.shape[1])[:, None] + rng.normal(0, 16, (*ink.shape, 1))
    return Image.fromarray(
        np.uint8((np.add((150, 135, 115), light) * (1 - ink[..., None] / 500)).clip(0, 255))
    )


@pytest.mark.parametrize(
    ("fault", "start", "end", "tone"),
    [
        ("lost", (20, 47), (20, 53), 0),
        ("lost", (40, 44), (40, 58), 0),
        ("added", (42, 30), (56, 30), 255),
        ("added", (54, 50), (54, 52), 255),
        ("joined", (30, 24), (40, 24), 255),
        ("broken", (34, 30), (46, 30), 0),
        ("loop", (4, 24), (16, 24), 0),
    ],
)
def test_each_kind_of_damage_is_named(fault, start, end, tone):
    shaper = shaper_of(Image.fromarray(strokes()))
    width = {"lost": 9, "added": 4}.get(fault, 1)
    damaged = cv2.line(strokes(), start, end, tone, width)
    if fault == "joined":
        # A bridge this short is within the leeway of the strokes on either side.
        narrow = np.delete(strokes(), [34, 35, 36], 1)
        shaper, damaged = shaper_of(Image.fromarray(narrow)), cv2.line(narrow.copy(), start, (37, 24), 255)
    assert shaper.fault(shaper.source.shade, shaper.own_shape) is None
    assert shaper.fault(np.float32(damaged / 255), shaper.own_shape) == fault


def test_a_slightly_bolder_pen_and_a_speck_are_no_fault():
    shaper, bolder = shaper_of(Image.fromarray(strokes())), cv2.dilate(strokes(), np.ones((2, 2), np.uint8))
    bolder[3, 60] = 255
    assert shaper.fault(np.float32(bolder / 255), shaper.own_shape) is None


@pytest.mark.parametrize("dress", [Image.fromarray, lambda ink: Image.fromarray(255 - ink), stone])
def test_the_ink_is_found_in_any_polarity_and_on_stone(dress):
    source = Source.of(dress(strokes()), QUICK.dimensions)
    found, true = source.solid(source.shade), strokes() > 127
    assert (found & true).sum() / (found | true).sum() > 0.8


def test_a_stretched_stroke_keeps_its_pen():
    shaper, rng = shaper_of(picture(GOTHIC, "뜰", 70)), np.random.default_rng(0)
    solids = [shaper.shape(1, rng).guide > 0.5 for _ in range(20)]
    boxes = np.log([cv2.boundingRect(each.view(np.uint8))[2:] for each in solids])
    pens = np.log([pen_width(each) / shaper.skeleton.pen for each in solids])
    assert boxes.std(0).min() > 1.5 * pens.std()
    assert abs(pens.mean()) < 0.1


def test_poses_are_more_than_affine_and_follow_the_variety():
    shaper = shaper_of(picture(GOTHIC, "뜰", 70))
    joints = shaper.skeleton.joints
    affine = np.column_stack([joints.real, joints.imag, np.ones(len(joints))])

    def strayed(variety):
        posed = np.array([shaper.poser.pose(variety, np.random.default_rng(n)).joints for n in range(20)]).T
        return np.abs(posed - affine @ np.linalg.lstsq(affine, posed)[0]).mean() / shaper.skeleton.size

    assert strayed(0) < 1e-6
    assert 0.005 < strayed(0.5) < strayed(1) < strayed(2)
    assert strayed(1) > 0.02


places = st.tuples(st.integers(0, 39), st.integers(0, 23))


@settings(max_examples=25)
@given(st.lists(st.tuples(places, places), min_size=1, max_size=3), st.integers(1, 3), st.floats(0.1, 3))
def test_any_scribble_stays_in_the_picture_and_if_passed_keeps_its_pieces(lines, pen, variety):
    ink = np.zeros((24, 40), np.uint8)
    for start, end in lines:
        cv2.line(ink, start, end, 255, pen)
    shaper, rng = shaper_of(Image.fromarray(ink)), np.random.default_rng(0)

    def pieces(shade, least):
        labels, _ = ndimage.label(shade > 0.5, np.ones((3, 3)))
        return (np.bincount(labels.ravel())[1:] >= least).sum()

    for shape in (shaper.shape(variety, rng) for _ in range(3)):
        rim = shaper.poser.rim.at(shape.pose)
        assert np.isfinite(shape.guide).all()
        assert -1 < rim.real.min() <= rim.real.max() < 40 and -1 < rim.imag.min() <= rim.imag.max() < 24
        if not shaper.fault(shape.guide, shape):
            assert pieces(shaper.source.shade, 25) <= pieces(shape.guide, 1)
            assert pieces(shape.guide, 25) <= pieces(shaper.source.shade, 1)


@pytest.mark.parametrize(
    ("pixels", "message"),
    [
        (np.full((40, 40), 200), "blank"),
        (np.random.default_rng(0).normal(128, 20, (64, 64)), "blank"),
        (np.eye(5) * 255, "5 by 5 pixels"),
        (np.eye(10, 5000) * 255, "5,000 by 10 pixels"),
        (np.tile(np.pad(np.full((2, 2), 255), 1), (30, 30)), "too many marks"),
    ],
)
def test_what_is_no_character_is_refused(pixels, message):
    with pytest.raises(HanbeolError, match=message):
        shaper_of(Image.fromarray(np.uint8(pixels)))


def test_strokes_that_are_posed_on_top_of_each_other_are_joined():
    shaper = shaper_of(Image.fromarray(strokes()))
    still = shaper.own_shape
    onto_the_box = still.pose.joints - 10 * (still.pose.joints.real > 36)
    assert shaper.fault(still.guide, still._replace(pose=Pose(onto_the_box, still.pose.turns))) == "joined"


def test_a_tight_box_is_ink_although_it_is_all_border():
    box = np.pad(np.full((32, 32), 255, np.uint8), 4)
    source = Source.of(Image.fromarray(box), QUICK.dimensions)
    assert np.array_equal(source.solid(source.shade), box == 0)


@pytest.mark.parametrize("margin", [1, 2, 4])
@pytest.mark.parametrize("has_dot", [False, True])
def test_a_tight_bar_is_ink_although_its_margin_is_thinner(margin, has_dot):
    bar = np.ones((14, 60), bool)
    bar[:, 12:16] = not has_dot
    bar = np.pad(bar, margin)
    for ink in bar, bar.T.copy():
        for is_white in ink, ~ink:
            source = Source.of(Image.fromarray(np.uint8(255 * is_white)), QUICK.dimensions)
            assert np.array_equal(source.solid(source.shade), ink)
