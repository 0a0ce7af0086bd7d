import json

import pytest
from fontTools.ttLib import TTFont
from specimens import GOTHIC, PHRASE, partial_font, run

import hanbeol


def blank_a_syllable(font):
    for table in font["cmap"].tables:
        table.cmap[ord("똠")] = "space"


def box_some_syllables(font):
    for char in "똠뷁쀍":
        font["glyf"][f"uni{ord(char):04X}"] = font["glyf"]["uni0023"]
        font["hmtx"][f"uni{ord(char):04X}"] = font["hmtx"]["uni0023"]


DAMAGE = {
    "missing": lambda font: [table.cmap.pop(ord("똠"), None) for table in font["cmap"].tables],
    "blank": blank_a_syllable,
    "blank box": box_some_syllables,
    "no-advance": lambda font: font["hmtx"].metrics.update(uniAC00=(0, 0)),
    "clipped": lambda font: setattr(font["OS/2"], "usWinAscent", 600),
    "code-page": lambda font: font["OS/2"].setCodePageRanges({0}),
    "unicode-range": lambda font: font["OS/2"].setUnicodeRanges({0}),
    "name-missing": lambda font: font["name"].removeNames(nameID=4),
    "postscript-name": lambda font: font["name"].setName("내 글꼴", 6, 3, 1, 0x409),
    "damaged": lambda font: font.__delitem__("OS/2"),
}


@pytest.mark.parametrize("fault", DAMAGE)
def test_each_fault_is_the_only_error(fault, gothic_ttf, tmp_path):
    font = TTFont(gothic_ttf, recalcBBoxes=False)
    DAMAGE[fault](font)
    font.save(tmp_path / "faulty.ttf")
    assert [error.code for error in hanbeol.check(tmp_path / "faulty.ttf").errors] == [fault.split()[0]]


def test_a_lesser_fault_is_a_note(gothic_ttf, tmp_path):
    font = TTFont(gothic_ttf, recalcBBoxes=False)
    font["OS/2"].fsType = 2
    font.save(tmp_path / "locked.ttf")
    done = run("check", tmp_path / "locked.ttf")
    assert done.returncode == 0
    assert "note: its embedding flags" in done.stdout


def test_the_command_lists_errors_and_fails(tmp_path):
    partial_font(GOTHIC, PHRASE).save(tmp_path / "partial.ttf")
    done = run("check", tmp_path / "partial.ttf", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], report["syllables"]) == (1, False, 10)
    assert "2,340 of them common" in report["errors"][0]["message"]


@pytest.mark.parametrize("size", [0, 100, 50_000])
def test_a_cut_off_file_is_refused(size, gothic_ttf, tmp_path):
    (tmp_path / "cut.ttf").write_bytes(gothic_ttf.read_bytes()[:size])
    with pytest.raises(hanbeol.HanbeolError, match="damaged, or is not a font"):
        hanbeol.check(tmp_path / "cut.ttf")
