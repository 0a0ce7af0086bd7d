"""A font of ours records what it was made from."""

import json
from dataclasses import replace

import pytest
from specimens import GOTHIC, MYEONGJO, PHRASE, partial_font

import hanbeol
from hanbeol.glyphs.fonts import FontFile
from hanbeol.typeface.provenance import record_of, recorded_references, write_record


def recording(record, path):
    font = partial_font(GOTHIC, "가나다")
    write_record(font, record)
    font.save(path)
    return FontFile(path)


def test_expand_records_its_references_and_evaluate_leaves_them_out(gothic_ttf):
    options = {"truth": GOTHIC, "only": PHRASE + "가나다", "neural": False, "tesseract": False}
    fair = hanbeol.evaluate(gothic_ttf, **options).as_dict()
    assert (fair["count"], fair["references"], fair["warnings"]) == (3, sorted(PHRASE), [])
    flattered = hanbeol.evaluate(gothic_ttf, keep_references=True, **options).as_dict()
    assert (flattered["count"], flattered["references"]) == (13, [])
    assert flattered["chamfer"] < fair["chamfer"]
    assert "10 references are scored too" in flattered["warnings"][0]
    with pytest.raises(hanbeol.HanbeolError, match="--keep-references"):
        hanbeol.evaluate(gothic_ttf, **options | {"only": PHRASE})


def test_the_syllables_of_a_completed_font_are_references_too(tmp_path):
    partial_font(GOTHIC, "가나A").save(tmp_path / "partial.ttf")
    base = FontFile(tmp_path / "partial.ttf")
    record = record_of([*base.draw("가나A"), *FontFile(MYEONGJO).draw("다")], base)
    assert (recorded_references(base), json.loads(record)["references"]) == ("", "가나다")


def test_completing_a_font_of_ours_does_not_turn_its_made_glyphs_into_references(tmp_path):
    base = recording('{"version": 1, "references": "가"}', tmp_path / "ours.ttf")
    own = base.draw("가나다")
    record = record_of([*own, replace(own[0], char="라", source="라.png")], base)
    assert json.loads(record) == {"version": 1, "references": "가라"}


@pytest.mark.parametrize(("record", "message"), [('{"version": 2}', "format 2"), ("[", "damaged meta table")])
def test_a_record_that_cannot_be_read_is_not_taken_for_none(record, message, tmp_path):
    with pytest.raises(hanbeol.HanbeolError, match=message):
        recorded_references(recording(record, tmp_path / "odd.ttf"))
