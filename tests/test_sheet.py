"""The printed sheet: its PDF, its code and its command."""

import json
import subprocess
import sys

import numpy as np
import pypdfium2 as pdfium
import pytest
from fontTools.ttLib import TTFont
from hypothesis import given
from hypothesis import strategies as st
from sheet_simulator import on_paper, printed
from typer.testing import CliRunner

import hanbeol
from hanbeol import HanbeolError
from hanbeol.cli import app
from hanbeol.glyphs.fonts import FontFile
from hanbeol.hangul import SYLLABLES
from hanbeol.intake.sheet import layout
from hanbeol.intake.sheet.code import PageCode, paginate
from hanbeol.intake.sheet.guides import SPREAD
from hanbeol.intake.sheet.printing import Sheet
from hanbeol.lettering import LABEL_CHARS, LABEL_FONT, legible
from hanbeol.planning import plan


@given(st.text(SYLLABLES + "AZaz09", min_size=1, max_size=200))
def test_the_codes_of_the_pages_give_back_the_characters(chars):
    pages = paginate(chars)
    assert [PageCode.decode(page.encode(), "") for page in pages] == pages
    assert "".join(page.chars for page in pages) == chars


@given(st.binary(max_size=140))
def test_a_foreign_code_gives_nothing_or_a_sound_page(tail):
    code = PageCode.decode(b"HB\x01" + tail, "")
    assert code is None or (code.chars.isalnum() and 1 <= code.number <= code.pages)


def test_format_1_stays_readable():
    assert PageCode.decode(bytes.fromhex("4842 01 beef 02 03 ac00 0041"), "") == PageCode(0xBEEF, 2, 3, "가A")
    assert layout.box(55) == pytest.approx((163.25, 214.9, 17, 17))


def test_a_later_format_asks_for_an_upgrade():
    with pytest.raises(HanbeolError, match=r"photo\.jpg is a sheet of format 2.*upgrade"):
        PageCode.decode(bytes.fromhex("4842 02 beef 01 01 ac00"), "photo.jpg")


@pytest.mark.parametrize("latin", [False, True])
@pytest.mark.parametrize("digits", [False, True])
def test_the_default_fills_whole_pages(latin, digits):
    chars = hanbeol.sheet(latin=latin, digits=digits).chars
    assert len(chars) == layout.CELLS * (1 + latin)
    assert chars.startswith(plan().syllables)
    assert ("q" in chars, "7" in chars) == (latin, digits)


@pytest.mark.parametrize(("paper", "points"), [("a4", (595.3, 841.9)), ("letter", (612, 792))])
def test_the_command_writes_the_text_on_the_paper(tmp_path, paper, points):
    path = tmp_path / "sheet.pdf"
    arguments = ["sheet", "-o", str(path), "--text", "쀍 뷁, 쀍!", "--digits", "--paper", paper, "--json"]
    assert json.loads(CliRunner().invoke(app, arguments).stdout)["pages"] == [list("쀍뷁0123456789")]
    (page,) = pdfium.PdfDocument(path)
    assert page.get_size() == pytest.approx(points, abs=0.1)
    assert "쀍" in page.get_textpage().get_text_bounded()


def test_prompts_stay_where_they_are_erased():
    chars = "쀍훑뷁WjgQy"
    (page,) = printed(Sheet(chars))
    for cell, char in enumerate(chars):
        place = layout.prompt_ink(cell, char)
        inside, around = (np.sum(page[on_paper(page, place.grown(by))] < 0.5) for by in (SPREAD / 4, 1.8))
        assert inside == around > 0


def test_only_a_blank_sheet_is_replaced(tmp_path):
    path = tmp_path / "sheet.pdf"
    Sheet("가").save(path)
    Sheet("나").save(path)
    assert path.read_bytes() == Sheet("나").pdf()
    annotated = path.read_bytes() + b"13 0 obj\n<</Subtype/Ink>>\nendobj\nstartxref\n9\n%%EOF\n"
    path.write_bytes(annotated)
    with pytest.raises(HanbeolError, match="not a blank sheet"):
        Sheet("가").save(path)
    assert path.read_bytes() == annotated


def test_bad_requests_are_named(tmp_path):
    with pytest.raises(HanbeolError, match=r"end its name with \.pdf"):
        Sheet("가").save(tmp_path / "sheet.png")
    with pytest.raises(HanbeolError, match="a4 or letter"):
        hanbeol.sheet(paper="a5")


def test_making_a_sheet_imports_nothing_heavy(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "hanbeol", "sheet", "-o", tmp_path / "sheet.pdf"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.split("|")[-1].strip() for line in lines}
    assert "reportlab" in imported
    assert not imported & {"numpy", "cv2", "torch"}


def test_the_label_font_has_every_syllable_and_no_reserved_name():
    assert set(FontFile(LABEL_FONT).inked) == set(LABEL_CHARS) - {" "}
    assert not any("nanum" in str(name).lower() for name in TTFont(LABEL_FONT)["name"].names)
    assert legible("\u1112\u1161\u11ab 字") == "한 U+5B57"
