import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hanbeol import HanbeolError, text
from hanbeol.hangul.everyday import EVERYDAY
from hanbeol.text import read_text

LINES = "봄날 햇빛,\n귀여운 꽃 정원. 똠"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    path = tmp_path / "글"
    path.write_bytes(LINES.replace("\n", line_end).encode(encoding))
    assert read_text(path) == read_text(str(path)) == LINES


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.text(EVERYDAY + " ♥“”…" * 100, min_size=1, max_size=40), st.sampled_from(["utf-8", "utf-16", "cp949"])
)
@example("사랑해♥", "cp949")
def test_short_files_are_not_taken_for_another_encoding(tmp_path_factory, written, encoding):
    path = tmp_path_factory.getbasetemp() / "short.txt"
    path.write_bytes(written.encode(encoding))
    assert read_text(path) == written


def test_typed_text_is_composed_and_may_be_longer_than_a_file_name():
    assert read_text(unicodedata.normalize("NFD", LINES * 100)) == LINES * 100


@pytest.mark.parametrize("name", ["없는글.txt", "편지.hwp", "letter.docx"])
def test_a_mistyped_path_is_not_taken_for_text(name):
    with pytest.raises(HanbeolError, match=f"cannot read the text file {name}"):
        read_text(name)


def test_a_text_may_be_the_name_of_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "봄").mkdir()
    assert read_text("봄") == "봄"


def test_what_is_not_text_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "photo.png"
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4 + b"\xff")
    with pytest.raises(HanbeolError, match="not text in UTF-8"):
        read_text(path)
    with pytest.raises(HanbeolError, match="cannot read"):
        read_text(tmp_path)
    monkeypatch.setattr(text, "LARGEST_FILE", 100)
    with pytest.raises(HanbeolError, match="give a shorter text"):
        read_text(path)
