"""A partial font keeps all that it had."""

import io

import numpy as np
import pytest
import ufoLib2
import uharfbuzz as hb
from fontTools.feaLib.builder import addOpenTypeFeaturesFromString
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.ttLib import TTCollection, TTFont, newTable
from fontTools.ttLib.scaleUpem import scale_upem
from fontTools.ttLib.tables._g_l_y_f import Glyph
from fontTools.ttLib.tables.ttProgram import Program
from specimens import GOTHIC, NANUM, PHRASE, assert_sanitises, distance, partial_font, picture, shape

import hanbeol
from hanbeol.glyphs.fonts import FontFile
from hanbeol.hangul import KS_X_1001
from hanbeol.typeface.names import Credits
from hanbeol.typeface.typeface import Typeface

OWN = PHRASE + KS_X_1001[::60] + "AVfi★"


@pytest.fixture(scope="module")
def partial(tmp_path_factory):
    """With a 2,048-unit em, kerning, a ligature, a blank syllable, and hints that cannot run."""
    font = partial_font(GOTHIC, OWN + "똠 ")
    name = {chr(code): name for code, name in font.getBestCmap().items()}
    scale_upem(font, 2048)
    font["glyf"][name["똠"]] = Glyph()
    features = "feature kern { pos A V -150; } kern; feature liga { sub f i by %s; } liga;"
    addOpenTypeFeaturesFromString(font, features % name["★"])
    font["name"].setName("Keep this licence.", 13, 3, 1, 0x409)
    font["fpgm"] = newTable("fpgm")
    font["fpgm"].program = Program()
    font["fpgm"].program.fromBytecode(b"\xb0\x63\x2b")
    font.save(path := tmp_path_factory.mktemp("partial") / "partial.ttf")
    return path


@pytest.fixture(scope="module")
def completed(partial):
    hanbeol.expand(partial, licence="And this.").save(path := partial.with_name("whole.ttf"))
    return path


def outline(font, char):
    pen = DecomposingRecordingPen(font.getGlyphSet())
    font.getGlyphSet()[font.getBestCmap()[ord(char)]].draw(pen)
    return pen.value


def advances(path, text):
    font, buffer = FontFile(path).shaper, hb.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    hb.shape(font, buffer)
    return [position.x_advance for position in buffer.glyph_positions]


def assert_keeps(made, source):
    report = hanbeol.check(made)
    assert report.errors == []
    before, after = FontFile(source), FontFile(made)
    for char in OWN:
        assert after.inked[char] == pytest.approx(before.inked[char], abs=12)
    assert advances(made, OWN) == advances(source, OWN)
    assert len(advances(made, "fi")) == 1
    assert advances(made, "AV")[0] == advances(made, "A")[0] - 150
    assert after.tables()["name"].getName(13, 3, 1, 0x409).toUnicode().startswith("Keep this licence.")


def test_it_keeps_its_outlines_features_and_licence(partial, completed):
    assert_keeps(completed, partial)
    assert_sanitises(completed)
    before, after = TTFont(partial), TTFont(completed)
    assert all(outline(after, char) == outline(before, char) for char in OWN)
    assert after["name"].getName(13, 3, 1, 0x409).toUnicode().endswith("And this.")
    assert after["name"].getDebugName(0) == before["name"].getDebugName(0)
    assert after["name"].getDebugName(6) != before["name"].getDebugName(6)


def test_new_syllables_match_its_size_and_position(completed):
    chars, made, true = KS_X_1001[7::20] + "똠", FontFile(completed), FontFile(GOTHIC)
    errors = np.array([np.array(made.inked[char]) / 2.048 - true.inked[char] for char in chars])
    assert abs(np.median(errors, axis=0)).max() < 15
    assert {made.advance(char) for char in chars} == {made.advance("봄")}
    assert distance(shape(picture(completed, "똠")), shape(picture(GOTHIC, "똠"))) < 1.5


def test_from_truetype_to_cff_and_back(partial, gothic_design, tmp_path):
    Typeface(gothic_design, Credits(), FontFile(partial)).save(whole := tmp_path / "whole.otf")
    assert_keeps(whole, partial)
    assert_sanitises(whole)
    partial_font(whole, OWN + " ").save(cubic := tmp_path / "cubic.otf")
    typeface = Typeface(gothic_design, Credits(), FontFile(cubic))
    for suffix in "ttf", "otf":
        typeface.save(again := tmp_path / f"again.{suffix}")
        assert_keeps(again, partial)
        assert_sanitises(again)
    assert all(outline(TTFont(again), char) == outline(TTFont(cubic), char) for char in OWN)


def test_a_ufo_made_from_a_binary_font_keeps_its_features(partial, gothic_design, tmp_path):
    Typeface(gothic_design, Credits(), FontFile(partial)).save(tmp_path / "whole.ufo")
    (tmp_path / "whole.ttf").write_bytes(FontFile(tmp_path / "whole.ufo").data)
    assert_keeps(tmp_path / "whole.ttf", partial)


def test_a_ufo_keeps_its_sources(partial, gothic_design, tmp_path):
    font, ufo = TTFont(partial), ufoLib2.Font()
    ufo.info.unitsPerEm, ufo.info.familyName, ufo.info.openTypeNameLicense = (
        2048,
        "Draft",
        "Keep this licence.",
    )
    for code, name in font.getBestCmap().items():
        glyph, drawn = ufo.newGlyph(name), DecomposingRecordingPen(font.getGlyphSet())
        glyph.unicodes, glyph.width = [code], font["hmtx"][name][0]
        font.getGlyphSet()[name].draw(drawn)
        drawn.replay(glyph.getPen())
    ufo.kerning["A", "V"], ufo.lib["my.note"] = -150, "mine"
    ufo.features.text = f"feature liga {{ sub f i by {font.getBestCmap()[ord('★')]}; }} liga;"
    ufo["uniD7A3"], ufo.lib["public.skipExportGlyphs"] = ufo["A"].copy(), ["uniD7A3"]
    ufo["uniD7A3"].unicodes = []
    ufo.save(tmp_path / "draft.ufo")
    typeface = Typeface(gothic_design, Credits(), FontFile(tmp_path / "draft.ufo"))
    typeface.save(tmp_path / "whole.ttf")
    assert_keeps(tmp_path / "whole.ttf", partial)
    typeface.save(tmp_path / "whole.ufo")
    whole = ufoLib2.Font.open(tmp_path / "whole.ufo")
    assert (whole["A"], whole.kerning, whole.lib["my.note"]) == (ufo["A"], ufo.kerning, "mine")
    assert whole["uniD7A3"].contours == ufo["A"].contours
    assert whole.features.text.startswith(ufo.features.text)
    assert len(whole[font.getBestCmap()[ord("똠")]].components) == 3


@pytest.mark.parametrize("wrapping", ["woff", "woff2", "ttc"])
def test_wrapped_fonts_open(wrapping, partial, tmp_path):
    font = TTFont(partial)
    if wrapping == "ttc":
        font, members = TTCollection(), [partial_font(GOTHIC, "abc"), font]
        font.fonts = members
    else:
        font.flavor = wrapping
    font.save(tmp_path / f"font.{wrapping}")
    assert FontFile(tmp_path / f"font.{wrapping}").inked == FontFile(partial).inked


def test_a_variable_font_is_completed_at_its_default(partial, gothic_design, tmp_path):
    builder = FontBuilder(font=TTFont(partial))
    builder.setupFvar([("wght", 100, 400, 900, "Weight")], [])
    builder.setupGvar({})
    builder.save(tmp_path / "variable.ttf")
    data = Typeface(gothic_design, Credits(), FontFile(tmp_path / "variable.ttf")).compiled()
    assert "fvar" not in TTFont(io.BytesIO(data))
    (tmp_path / "whole.ttf").write_bytes(data)
    assert_keeps(tmp_path / "whole.ttf", partial)


def test_a_monospaced_font_stays_monospaced(gothic_design, tmp_path):
    partial_font(NANUM / "NanumGothicCoding.ttf", "abc").save(tmp_path / "mono.ttf")
    Typeface(gothic_design, Credits(), FontFile(tmp_path / "mono.ttf")).save(tmp_path / "whole.ttf")
    assert advances(tmp_path / "whole.ttf", "aiW 가ㅋ") == [500, 500, 500, 500, 1000, 1000]
    assert FontFile(tmp_path / "whole.ttf").inked["W"].width < 500
