"""`cut`: the job as a whole, and the folder that it writes."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageColor, ImageDraw
from sheet_simulator import handwrite, inked, printed
from typer.testing import CliRunner

import hanbeol
from hanbeol import HanbeolError
from hanbeol.cli import app
from hanbeol.glyphs.folder import glyph_files, read_glyphs
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.frame import align
from hanbeol.glyphs.glyph import Box, Glyph
from hanbeol.glyphs.names import parse_name
from hanbeol.intake import contact
from hanbeol.intake.cuts import Cut
from hanbeol.intake.saving import file_names, pictures
from hanbeol.intake.sheet.printing import Sheet
from hanbeol.lettering import LABEL_FONT, label_font
from hanbeol.planning import plan

SHEET = Sheet(plan(count=120).syllables + "Aa")


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    """Pages 1 and 3 of SHEET, with the last ten boxes of each written."""
    folder, rng, pages = tmp_path_factory.mktemp("scans"), np.random.default_rng(0), printed(SHEET)
    for index in 0, 2:
        chars = SHEET.pages[index].chars
        ink, _ = handwrite(pages[index], chars, FontFile(LABEL_FONT).draw(chars[-10:]), rng)
        Image.fromarray(inked(pages[index], ink, "blue", rng)).reduce(2).save(folder / f"{index + 1}.jpg")
    return folder


@pytest.fixture(scope="module")
def cutting(scans):
    return hanbeol.cut(scans / "3.jpg")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def square(char, frame="a", side=40, **reasons):
    glyph = Glyph(char, np.pad(np.full((side, side), 255, np.uint8), 3), (0, 0), 1, frame, "here")
    return Cut(glyph, "page", Box(0, 0, 1, 1), **reasons)


def test_missing_and_doubled_pages_are_named(scans, tmp_path, caplog):
    Image.open(scans / "3.jpg").rotate(180).save(tmp_path / "again.jpg")
    Image.new("L", (600, 850), 250).save(tmp_path / "back.png")
    sources = [
        str(path)
        for path in (scans / "3.jpg", tmp_path / "back.png", scans / "1.jpg", tmp_path / "again.jpg")
    ]
    result = CliRunner().invoke(app, ["cut", *sources, "-o", str(tmp_path / "out"), "--json"])
    report, mark = json.loads(result.stdout), f"{SHEET.pages[0].mark:04X}"
    assert report["missing_pages"] == [f"page 2 of 3 of sheet {mark}"]
    assert report["doubled_pages"] == [f"page 3 of 3 of sheet {mark} is given twice (3.jpg; again.jpg)"]
    assert all(words in caplog.text for words in ("page 2 of 3", "given twice", "back.png"))
    assert report["empty"] == list(SHEET.chars[:46])
    assert {entry["char"] for entry in report["kept"]} == set(SHEET.chars[46:56] + SHEET.chars[112:])
    assert all((tmp_path / "out" / entry["file"]).is_file() for entry in report["kept"] + report["dropped"])


def test_the_folder_reads_back_as_the_same_references(cutting, tmp_path):
    cutting.save(tmp_path / "out")
    glyphs, dropped = read_glyphs(glyph_files(tmp_path / "out"))
    saved, direct = ({g.char: g.cell(100) for g in align(each)} for each in (glyphs, cutting.references))
    assert (dropped, set(saved)) == ([], set(SHEET.chars[112:]))
    assert all(np.abs(saved[char] - direct[char]).mean() < 0.01 for char in direct)
    assert Image.open(tmp_path / "out" / "0041.png").mode == "L"


def test_an_untouched_folder_is_cut_again_to_the_same_bytes(cutting, scans, tmp_path):
    cutting.save(tmp_path)
    first = contents(tmp_path)
    (tmp_path / ".DS_Store").touch()
    hanbeol.cut(scans / "3.jpg").save(tmp_path)
    assert contents(tmp_path) == first


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: (folder / "0041.png").write_bytes(b"retouched"),
        lambda folder: (folder / "0041.png").unlink(),
        lambda folder: (folder / ".notes").write_text("mine"),
        lambda folder: (folder / "cut.json").write_text("[]"),
        lambda folder: (folder / "cut.json").unlink(),
    ],
)
def test_a_folder_with_the_users_work_is_left_alone(cutting, tmp_path, change):
    cutting.save(tmp_path)
    change(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(HanbeolError, match="left as it is"):
        cutting.save(tmp_path)
    assert contents(tmp_path) == before


def test_other_pages_a_file_and_the_working_folder_are_not_replaced(cutting, scans, tmp_path, monkeypatch):
    cutting.save(tmp_path / "out")
    shutil.copy(scans / "1.jpg", tmp_path / "3.jpg")
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    for output, cause in ("../out", "other pages"), ("../3.jpg", "is a file"), (".", "working folder"):
        assert cause in str(CliRunner().invoke(app, ["cut", "../3.jpg", "-o", output]).exception)


def test_an_unfilled_sheet_is_an_error(tmp_path):
    Sheet("가나").save(tmp_path / "sheet.pdf")
    with pytest.raises(HanbeolError, match="no writing found"):
        hanbeol.cut(tmp_path / "sheet.pdf")


def test_a_page_without_text_gives_numbered_images(tmp_path):
    page = Image.new("L", (900, 300), 255)
    ImageDraw.Draw(page).text((60, 100), "한  글  을  봄", 0, label_font(90))
    page.save(tmp_path / "line.png")
    cutting = hanbeol.cut(tmp_path / "line.png")
    cutting.save(tmp_path / "out")
    assert cutting.references == []
    assert [path.name for path in glyph_files(tmp_path / "out")] == [
        f"glyph-000{n}.png" for n in (1, 2, 3, 4)
    ]


@given(
    st.lists(st.tuples(st.sampled_from(["가", "A", "a", "/", "ㅋ", "字", "ᄒᆞᆫ", ""]), st.sampled_from("kad")))
)
def test_names_never_collide_and_only_references_are_read_back(kinds):
    reasons = {"k": {}, "a": {"aside": "a note"}, "d": {"fault": "dirt"}}
    cuts = [square(char, **reasons[kind]) for char, kind in kinds if len(char) < 2 or kind != "k"]
    paths = [Path(name) for name in file_names(cuts)]
    assert len({str(path).lower() for path in paths}) == len(cuts)
    read_back = [name[0] for path in paths if len(path.parts) == 1 and (name := parse_name(path.stem))]
    assert read_back == [char for char, kind in kinds if kind == "k" and len(char) == 1]


def test_each_frame_has_its_own_size_of_picture_and_small_glyphs_are_enlarged():
    a, b, c, small = pictures([square("가"), square("나", side=30), square("다", "b"), square("라", "c", 14)])
    assert a.size == b.size != c.size
    assert small.width > 48


def test_the_contact_sheet_shows_each_kind_in_its_colour():
    def colours(*cuts):
        return {colour for _, colour in contact.contact_sheet(cuts, [], {}).getcolors(2**24)}

    marks = {ImageColor.getrgb(colour) for colour in (contact.ASIDE, contact.DROPPED)}
    assert not marks & colours(square("가"))
    assert marks <= colours(square("字", aside="Hanja"), square("나", fault="a long reason " * 20))


def test_the_wrong_syllable_in_a_box_is_named_and_kept_out_of_the_folder(tmp_path):
    rng, (page,) = np.random.default_rng(0), printed(Sheet("봄날햇빛귀여운꽃"))
    ink, _ = handwrite(page, "봄날햇빛술여운꽃", FontFile(LABEL_FONT).draw("봄날햇빛술여운꽃"), rng)
    Image.fromarray(inked(page, ink, "black", rng)).reduce(2).save(tmp_path / "scan.jpg")
    cutting = hanbeol.cut(tmp_path / "scan.jpg", text="봄날")
    cutting.save(tmp_path / "out")
    assert [dropped.file for dropped in cutting.dropped] == ["귀 (scan.jpg, row 1, box 5)"]
    assert [path.parent.name for path in (tmp_path / "out").rglob("귀.png")] == ["dropped"]
