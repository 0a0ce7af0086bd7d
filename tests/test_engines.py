"""What every engine must do, and what the strokes engine does besides."""

import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from specimens import BOLD, EXAMPLE, GOTHIC, PHRASE

from hanbeol import HanbeolError
from hanbeol.engines import DEFAULT, ENGINES, Job, load_engine
from hanbeol.engines.strokes.axis import medial_axis
from hanbeol.engines.strokes.fitting import fit
from hanbeol.engines.strokes.ink.pen import Pen
from hanbeol.engines.strokes.misfit import _argmin, centred_on, misfit
from hanbeol.engines.strokes.network import Network
from hanbeol.glyphs.folder import glyph_files, read_glyphs
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.frame import align
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import EXTRAS, KS_X_1001, SYLLABLES, jamo

network = cache(Network.load)


def axes_of(glyphs):
    return np.stack([medial_axis(glyph) for glyph in glyphs])


def fitted(glyphs):
    shapes, is_loose = (
        network().shapes([glyph.char for glyph in glyphs]),
        torch.zeros(len(glyphs), dtype=bool),
    )
    return fit(network(), shapes, torch.from_numpy(axes_of(glyphs)), is_loose, 0)


def error(style, glyphs):
    drawn, axes = style(network().shapes([glyph.char for glyph in glyphs])), torch.from_numpy(axes_of(glyphs))
    return float(misfit(centred_on(drawn, axes), drawn, axes).mean())


@pytest.mark.parametrize("name", ENGINES)
def test_an_engine_draws_everything_from_one_reference(name):
    wanted = SYLLABLES if name == DEFAULT else SYLLABLES[::349]
    design = load_engine(name).draw(align(FontFile(BOLD).draw("한")), Job(syllables=wanted))
    assert {*design.composites, *design.outlines} == {*wanted, *EXTRAS} >= design.doubtful.keys()
    sizes = np.diff(design.bounds(wanted).reshape(-1, 2, 2), axis=1)
    assert 300 < sizes.min() < sizes.max() < 1400


def test_an_unknown_engine_is_refused():
    with pytest.raises(HanbeolError, match="choose from strokes"):
        load_engine("quill")


def test_each_syllable_is_made_of_its_own_jamo(gothic_design):
    assert 1800 < len(gothic_design.parts) < 2500
    for char, parts in gothic_design.composites.items():
        assert [chr(int(part.split(".")[0][-4:], 16)) for part, _, _ in parts] == [j for j in jamo(char) if j]


def test_more_references_bring_the_style_closer():
    others = random.Random(0).sample([char for char in KS_X_1001 if char not in PHRASE], 160)
    glyphs = align(FontFile(BOLD).draw([*PHRASE, *others]))
    one, ten, hundred = (error(fitted(glyphs[:count])[0], glyphs[-60:]) for count in (1, 10, 100))
    assert one > ten > hundred


def test_a_wrong_reference_stands_out_and_does_little_harm():
    glyphs = align(FontFile(GOTHIC).draw(PHRASE + "뷁"))
    wrong = replace(glyphs[10], char="그")
    clean, (spoiled, _, misfits) = fitted(glyphs[:10])[0], fitted([*glyphs[:10], wrong])
    probes = align(FontFile(GOTHIC).draw("그극금느드고구근" + PHRASE))[:8]
    assert misfits.argmax() == 10
    assert error(spoiled, probes) < 1.15 * error(clean, probes)


def test_references_that_are_no_hangul_do_not_pass_in_silence(caplog):
    letters = align(FontFile(GOTHIC).draw("SXWQZ"))
    load_engine().draw(
        [replace(glyph, char=char) for glyph, char in zip(letters, "봄날햇빛꽃", strict=True)], Job()
    )
    assert "may not look like them" in caplog.text


def test_the_pen_follows_the_references():
    printed, written = align(FontFile(BOLD).draw(PHRASE, 200)), align(read_glyphs(glyph_files(EXAMPLE))[0])
    assert Pen.of(printed, axes_of(printed)) == Pen(is_square=True, rules_level=True, rules_upright=True)
    assert Pen.of(written, axes_of(written)) == Pen(is_square=False, rules_level=False, rules_upright=False)


@given(st.floats(1.5, 5), st.floats(0, np.pi))
def test_the_axis_of_a_bar_has_its_radius_and_direction(radius, angle):
    y, x = (np.mgrid[:300, :300] + 0.5) / 3 - 50
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    ink = np.float32(3 * (radius - np.hypot(np.maximum(abs(along) - 30, 0), across)) + 0.5).clip(0, 1)
    axis = medial_axis(Glyph.from_ink("ㅡ", ink).moved(1 / 3, 0, 0))
    reach = (axis[:, 0] - 50) * np.cos(angle) + (axis[:, 1] - 50) * np.sin(angle)
    assert [reach.min(), reach.max()] == pytest.approx([-30, 30], abs=1.5)
    assert np.median(axis[:, 2]) == pytest.approx(radius, abs=0.15)
    assert np.median(axis[:, 3:5], axis=0) == pytest.approx([np.cos(2 * angle), np.sin(2 * angle)], abs=0.2)
    assert np.median(abs((axis[:, 1] - 50) * np.cos(angle) - (axis[:, 0] - 50) * np.sin(angle))) < 0.2


@given(st.integers(0, 1000), st.integers(1, 128))
def test_the_quick_argmin_finds_the_least(seed, count):
    values = torch.rand(5, count, generator=torch.Generator().manual_seed(seed)) * 100
    found = values.gather(1, _argmin(values.clone())[:, None])[:, 0]
    assert torch.allclose(found, values.amin(1), rtol=1e-4)
