"""Pages in columns from right to left, with frames, rules, stains, Hanja and notes."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from sheet_simulator import SCALE
from writing_simulator import PROSE, Hand, aged, nanum, syllables, write

from hanbeol import HanbeolError
from hanbeol.intake.writing import cut_writing

BOOK = Hand(size=9, leading=1.45, gap=0.15, vertical=True, ruling="columns", rule=0.85, drift=0, wobble=0.01)
PAPER = (92, 130)
TEXT = syllables(PROSE)[:40]


def printed(text, hand=BOOK):
    return write(text, nanum("NanumGothicBold"), hand, PAPER)


@pytest.mark.parametrize("direction", ["auto", "vertical"])
def test_a_stained_page_in_a_frame(direction):
    written = aged(printed(TEXT))
    cuts = cut_writing([page := written.page(zoom=0.4)], TEXT, direction)
    assert "".join(cut.glyph.char for cut in cuts) == TEXT
    verdicts = written.judge(cuts, page)
    # Show-through under a narrow stain can be as dark as ink.
    assert "wrong" not in verdicts
    assert verdicts.count("right") >= 0.9 * len(TEXT)


def test_a_few_close_columns_are_not_taken_for_one():
    written = printed(TEXT[:26], replace(BOOK, ruling="plain", leading=1.15, gap=0.02))
    assert "".join(cut.glyph.char for cut in cut_writing([written.page(zoom=0.4)], TEXT[:26])) == TEXT[:26]


def test_a_given_direction_is_obeyed():
    page = printed(TEXT).page(zoom=0.4)
    with pytest.raises(HanbeolError, match="does not match"):
        cut_writing([page], TEXT, "horizontal")
    with pytest.raises(HanbeolError, match="unknown direction"):
        cut_writing([page], TEXT, "sideways")


def test_hanja_and_archaic_syllables_are_aligned_and_set_aside():
    written = printed("나라의語音이中國과달라文字와서로통하지아니흐니")
    text = "나라의 語音이 中國과 달라 文字와 서로 통하지 아니\u1112\u119e니"
    cuts = cut_writing([page := written.page(zoom=0.4)], text)
    assert [cut.glyph.char for cut in cuts if cut.aside] == [*"語音中國文字", "\u1112\u119e"]
    assert written.judge(cuts[:-2], page) == ["right"] * (len(written.letters) - 2)


def test_tone_dots_are_left_out():
    written = printed(TEXT[:20])
    paper = written.paper.copy()
    for _, (x, y), ink in written.letters[::3]:
        cv2.circle(paper, (round(x - ink.shape[1] / 2 - 10), round(y)), 6, (25, 25, 25), -1)
    cuts = cut_writing([page := replace(written, paper=paper).page(zoom=0.5)], TEXT[:20])
    assert written.judge(cuts, page) == ["right"] * 20


def test_two_row_notes_are_read_in_order_and_set_aside():
    large, note = ("어제는비가많이와", "서집을", "읽었다창밖으로보"), TEXT[20:]
    main = printed("\n".join(large))
    # Two rows of small letters, moved down the second column to follow its three large ones.
    small = Hand(size=5, leading=1.25, gap=0.15, vertical=True, drift=0, wobble=0.01)
    rows = printed(f"{note[:10]}\n{note[10:]}", small)
    left, down = round((BOOK.size * BOOK.leading + 0.3) * SCALE), 33 * SCALE
    letters = [(char, (x - left, y + down), ink) for char, (x, y), ink in rows.letters]
    paper = np.minimum(main.paper, np.roll(rows.paper, (down, -left), (0, 1)))
    written = replace(main, paper=paper, letters=main.letters + letters)
    cuts = cut_writing([page := written.page(zoom=0.6)], large[0] + large[1] + note + large[2])
    assert "".join(cut.glyph.char for cut in cuts if not cut.aside) == "".join(large)
    assert "".join(cut.glyph.char for cut in cuts if cut.aside) == note
    assert "wrong" not in written.judge(cuts, page)
