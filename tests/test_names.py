import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanbeol import HanbeolError
from hanbeol.typeface.names import ENGLISH, FAMILY, POSTSCRIPT, Credits, family_names, name_records

names = st.text(st.sampled_from("가뷁꽃 Az9(/%é漢♥-"), min_size=1, max_size=31).filter(str.strip)


@given(names)
def test_any_name_gives_legal_records(name):
    records = name_records(Credits(name), b"\0" * 32, None)
    assert re.fullmatch(r"[A-Za-z0-9]{1,55}-Regular", records[POSTSCRIPT, ENGLISH])
    assert re.fullmatch(r"[!-~]([ -~]{0,29}[!-~])?", records[FAMILY, ENGLISH])


def test_names_that_are_spelled_alike_stay_apart():
    assert len({family_names(name, b"")[2] for name in ("낫", "낮", "낯", "Nat", "Nat!")}) == 5


def test_a_decomposed_name_is_the_same_name():
    assert family_names(unicodedata.normalize("NFD", "내 글씨"), b"") == family_names("내 글씨", b"")


@pytest.mark.parametrize(
    "credits",
    [{"name": " "}, {"name": "가" * 32}, {"author": "a\0b"}, {"version": "1.2.3"}, {"licence": "x" * 40_000}],
)
def test_what_a_font_cannot_hold_is_refused(credits):
    with pytest.raises(HanbeolError, match=next(iter(credits))):
        Credits(**credits)
