"""The four kinds of error, each made on purpose in a sound font."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage
from specimens import GOTHIC

from hanbeol.evaluation.errors import find_errors
from hanbeol.evaluation.peers import RIDGE, Peers, _terms
from hanbeol.glyphs.fonts import FontFile
from hanbeol.hangul import KS_X_1001

SOUND = KS_X_1001[1::5]


def stem_cut(glyph):
    pixels = glyph.pixels.copy()
    pixels[-30:-24, -25:] = 0
    return replace(glyph, pixels=pixels)


def vowel_moved(glyph):
    labels, _ = ndimage.label(glyph.pixels > 0)
    vowel = labels == labels[:, -8].max()
    wider = np.pad(glyph.pixels * ~vowel, ((0, 0), (0, 25))) + np.pad(glyph.pixels * vowel, ((0, 0), (25, 0)))
    return replace(glyph, pixels=wider)


@pytest.fixture(scope="module")
def font():
    return FontFile(GOTHIC)


@pytest.fixture(scope="module")
def spoiled(font):
    shown = {glyph.char: glyph for glyph in font.draw(SOUND + "건친밥이미")}
    return [
        replace(shown["건"], char="견"),
        replace(shown["친"], char="진"),
        replace(shown["밥"], char="상"),
        stem_cut(shown["이"]),
        vowel_moved(shown["미"]),
        *(shown[char] for char in SOUND),
    ]


def test_each_kind_is_found_and_named_and_sound_glyphs_pass(spoiled):
    errors = find_errors(spoiled)
    assert [(error.kind, error.reason) for error in errors[:4]] == [
        ("stroke", "its vowel ㅕ reads as ㅓ, with a stroke too few"),
        ("stroke", "its initial ㅈ reads as ㅊ, with a stroke too many"),
        ("component", "it reads as 밥"),
        ("connection", "a stroke looks broken"),
    ]
    assert (errors[4].kind, "too far apart" in errors[4].reason) == ("spacing", True)
    assert np.mean([error is not None for error in errors[5:]]) < 0.07


def test_a_few_glyphs_are_judged_by_the_reader_alone(spoiled):
    assert [error and error.kind for error in find_errors(spoiled[1:4])] == ["stroke", "component", None]
    assert find_errors([]) == []


def test_what_is_no_syllable_has_no_error(font, spoiled):
    assert [error and error.kind for error in find_errors([*font.draw("A"), spoiled[2]])] == [
        None,
        "component",
    ]


def test_a_departure_is_the_miss_of_a_fit_without_that_glyph():
    chars, rng = SOUND[:40], np.random.default_rng(0)
    values, sound = rng.normal(size=(40, 2)), np.arange(40) != 7
    terms = [_terms(char, in_pairs=True) for char in chars]
    design = np.array(
        [[term in own for term in dict.fromkeys(t for ts in terms for t in ts)] for own in terms], float
    )
    centred, found = values - values[sound].mean(0), Peers(chars).departures(values, sound)
    for row in 0, 7, 39:
        others = sound & (np.arange(40) != row)
        rows = np.vstack([design[others], RIDGE**0.5 * np.eye(design.shape[1])])
        fit = np.linalg.lstsq(rows, np.pad(centred[others], ((0, design.shape[1]), (0, 0))))[0]
        assert found[row] == pytest.approx(centred[row] - design[row] @ fit)
