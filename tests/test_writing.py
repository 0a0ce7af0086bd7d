"""Free writing with its text: every kind of paper, and every way in which the two can disagree."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from writing_simulator import PROSE, Hand, nanum, photographed, syllables, write

from hanbeol import HanbeolError
from hanbeol.intake.cuts import Page
from hanbeol.intake.writing import cut_writing

TEXT = PROSE[:58]
PAPER = (128, 80)


@pytest.fixture(scope="module")
def written():
    return write(TEXT, nanum(), Hand(size=7), PAPER)


@pytest.fixture(scope="module")
def page(written):
    return written.page(zoom=0.5)


def labelled(cuts):
    return [cut for cut in cuts if not cut.fault]


def spelled(cuts):
    return "".join(cut.glyph.char for cut in labelled(cuts))


def check(written, text, page=None, damaged=0):
    page = page or written.page(zoom=0.5)
    cuts = cut_writing([page], text)
    verdicts = written.judge(cuts, page)
    assert spelled(cuts) == syllables(text)
    assert "wrong" not in verdicts
    assert verdicts.count("damaged") <= damaged
    return cuts


@pytest.mark.parametrize(
    "hand",
    [
        Hand(size=7, drift=0.35),
        Hand(size=7, ruling="lined", leading=1.4, pen="blue"),
        Hand(size=7, ruling="squared", rule=0.25, pen="pencil"),
    ],
    ids=["plain", "lined", "squared"],
)
def test_a_photo_on_a_table(hand):
    photo = photographed(write(TEXT, nanum(), hand, PAPER), tilt=25, lean=40, turn=8, shadow=0.5, seed=1)
    check(photo, TEXT, damaged=2)


def test_touching_syllables_are_parted_and_gaps_inside_them_are_not():
    text = "이미 따라가니 아이는 어머니께 이야기했다"
    check(write(text, nanum(), Hand(size=7, gap=-0.01, wobble=0.01), PAPER), text, damaged=2)


@pytest.mark.parametrize(("ruling", "rule"), [("prompts", 0.9), ("corners", 0.9), ("prompts", 0)])
def test_printed_prompts_are_not_taken_for_the_writing(ruling, rule):
    text = syllables(PROSE)[:20]
    hand = Hand(size=8, leading=2.5, ruling=ruling, rule=rule, drift=0)
    check(write(text, nanum("NanumMyeongjoBold"), hand, (128, 108)), text)


def test_line_breaks_spaces_and_punctuation_need_not_match(written, page):
    check(written, "\n".join(syllables(TEXT)), page, damaged=1)
    check(written, "“" + ", ".join(TEXT.split()) + "!”", page, damaged=1)


def test_punctuation_that_the_text_lacks_stays_out_of_the_glyphs(caplog):
    text = '"괜찮아?" 묻던 일, 떠올랐죠! (웃음)'
    written = write(text, nanum(), Hand(size=7, gap=0.08), PAPER)
    check(written, "괜찮아 묻던 일 떠올랐죠 웃음")
    check(written, text)
    assert not caplog.messages


def test_manuscript_paper_with_bands_between_its_rows():
    text, hand = syllables(PROSE)[:27], Hand(size=7.5, leading=1.45, ruling="boxes", rule=0, drift=0)
    written = write(text, nanum(), hand, PAPER)
    paper = written.paper.copy()
    for _, (x, y), _ in written.letters:
        left, top = (144 + (at - 144) // 130.5 * 130.5 for at in (x, y))
        cv2.rectangle(
            paper, (round(left), round(top + 10)), (round(left + 130.5), round(top + 120)), (200, 50, 50), 2
        )
    check(replace(written, paper=paper), text)


def test_in_a_copybook_the_handwriting_is_taken(caplog):
    model = "어제는 비가 많이 와서\n집에서 책을 읽었다\n창밖으로 보이는 나무"
    printed = write(model, nanum(), Hand(size=7, leading=1.5, wobble=0, drift=0), (128, 100))
    copy = write("\n" * 3 + model, nanum(), Hand(size=7, wobble=0.12, gap=0.35), (128, 100))
    check(replace(copy, paper=np.minimum(printed.paper, copy.paper)), model, damaged=2)
    assert "passed over 3 of its lines as print" in caplog.text


def test_a_line_written_twice_is_not_taken_for_print(caplog):
    line = "어제는 비가 많이 와서"
    cut_writing([write(f"{line}\n{line}", nanum(), Hand(size=7), PAPER).page(zoom=0.5)], line)
    [message] = caplog.messages
    assert "is not in the text" in message


def test_one_syllable_upside_down():
    pixels = write("봄", nanum(), Hand(size=20), (70, 70)).page(zoom=0.4).pixels
    assert spelled(cut_writing([Page("turned", np.ascontiguousarray(pixels[::-1, ::-1]))], "봄")) == "봄"


def test_stray_marks_are_ignored(written):
    paper = written.paper.copy()
    cv2.circle(paper, (60, 230), 22, (30, 30, 30), -1)
    cv2.putText(paper, "- 6 -", (700, 900), cv2.FONT_HERSHEY_SIMPLEX, 2, (30, 30, 30), 4)
    assert len(check(replace(written, paper=paper), TEXT)) == len(syllables(TEXT))


def test_a_last_line_of_one_syllable_is_found():
    text = "어제는비가많이와서집에서\n책"
    check(write(text, nanum(), Hand(size=7, leading=1.3), PAPER), text)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_page_any_way_up(page, quarters):
    turned = Page("turned", np.ascontiguousarray(np.rot90(page.pixels, quarters)))
    assert spelled(cut_writing([turned], TEXT)) == syllables(TEXT)


def test_light_writing_on_a_dark_ground(written, page):
    check(written, TEXT, Page("board", 255 - page.pixels))


def test_a_syllable_that_the_page_lacks_is_named(written, page, caplog):
    cuts = cut_writing([page], TEXT.replace("책을", "책들을"))
    assert spelled(cuts) == syllables(TEXT)
    assert "wrong" not in written.judge(cuts, page)
    assert caplog.messages == ["line 1, syllable 14: 들 is in the text, but was not found in the writing"]


def test_a_syllable_that_swallowed_its_neighbour_is_left_out():
    written = write("어제는 비가 많 와서 집에서", nanum(), Hand(size=7, gap=0.4), PAPER)
    _, (x, y), _ = written.letters[5]
    paper = written.paper.copy()
    cv2.line(paper, (round(x + 15), round(y - 20)), (round(x + 75), round(y - 20)), (25, 25, 25), 9)
    cuts = cut_writing([replace(written, paper=paper).page(zoom=0.5)], "어제는 비가 많이 와서 집에서")
    assert spelled(cuts) == "어제는비가와서집에서"


def test_a_syllable_that_the_text_lacks_is_named(written, page):
    cuts = cut_writing([page], TEXT.replace("책을", "책"))
    [extra] = [cut for cut in cuts if cut.fault]
    assert "not in the text, after line 1, syllable 13 (책)" in extra.fault
    assert set(written.judge(labelled(cuts), page)) == {"right"}


def test_a_line_that_the_text_lacks_is_named(caplog):
    lines = ["어제는 비가 많이 와서", "집에서 책을 읽었다", "창밖으로 보이는 나무"]
    page = write("\n".join(lines), nanum(), Hand(size=7), PAPER).page(zoom=0.5)
    assert spelled(cut_writing([page], f"{lines[0]}\n{lines[2]}")) == syllables(lines[0] + lines[2])
    assert caplog.messages == [
        "page.jpg: writing like 집에서책을읽었다 is not in the text, after line 1, syllable 9 (서)"
    ]


def test_a_changed_syllable_keeps_its_place_for_the_quality_control(written, page):
    cuts = cut_writing([page], TEXT.replace("책을", "공을"))
    wrong = [cut for cut, verdict in zip(cuts, written.judge(cuts, page), strict=True) if verdict == "wrong"]
    assert [cut.glyph.source for cut in wrong] == ["page.jpg, line 1, syllable 13"]


def test_a_changed_phrase_gives_no_wrong_label(written, page):
    cuts = labelled(cut_writing([page], TEXT.replace("창밖으로 보이는 나무들이", "학교 운동장 끝 철봉 옆")))
    assert "wrong" not in written.judge(cuts, page)
    assert len(cuts) >= len(syllables(TEXT)) - 12


@pytest.mark.parametrize("text", [PROSE[100:160], "안녕하세요", "hello world"])
def test_another_text_is_an_error(page, text):
    with pytest.raises(HanbeolError, match=r"page\.jpg does not match the text.*begin 어제는비가"):
        cut_writing([page], text)


def test_a_page_is_found_in_a_long_text(written, page):
    cuts = cut_writing([page], PROSE[70:] * 20 + TEXT + PROSE[70:] * 20)
    assert spelled(cuts) == syllables(TEXT)


def test_pages_in_any_order_share_a_size_and_a_baseline(page, caplog):
    more = PROSE[58:110]
    smaller = write(more, nanum(), Hand(size=5, drift=0.4), PAPER).page("second", zoom=0.6)
    blank = Page("back", np.full_like(page.pixels, 250))
    cuts = cut_writing([smaller, blank, page], TEXT + more)
    assert spelled(cuts) == syllables(more + TEXT)
    assert [message.split(":")[0] for message in caplog.messages] == ["back shows no writing"]
    assert len({cut.glyph.frame for cut in cuts}) == 1
    sides = [np.median([c.glyph.box.side for c in cuts if c.page == name]) for name in ("second", page.name)]
    assert sides[0] == pytest.approx(sides[1], rel=0.04)
    assert np.std([cut.glyph.box.centre[1] for cut in cuts]) < 0.07 * sides[0]


def test_letters_and_digits_are_aligned_and_set_aside():
    text = "오늘은 25일 TV를 보았다"
    written = write(text, nanum(), Hand(size=7, gap=0.15), PAPER)
    cuts = cut_writing([page := written.page(zoom=0.5)], text)
    assert [cut.glyph.char for cut in cuts if cut.aside] == list("25TV")
    assert set(written.judge(cuts, page)) == {"right"}


@pytest.mark.parametrize(
    ("text", "hand"),
    [
        (syllables(TEXT), Hand(size=7)),
        ("ΑΒΓΔΕΖΗΘΚΛΜΝΞΠΡΣΤΦΧΨΩ", Hand(size=7, gap=0.25)),
        ("國之語音異乎中國與文字不相流通故愚民有所欲言", Hand(size=7, gap=0.2, vertical=True)),
    ],
    ids=["hangul", "greek", "hanja"],
)
def test_without_text_any_script_is_cut_in_reading_order(text, hand):
    written = write(text, nanum("NanumGothic"), hand, PAPER)
    cuts = cut_writing([written.page(zoom=0.5)], None)
    assert {cut.glyph.char for cut in cuts} == {""}
    centres = np.array([centre for _, centre, _ in written.letters]) / 2
    assert np.array([cut.box.centre for cut in cuts]) == pytest.approx(centres, abs=4)


def test_low_resolution_works_with_a_warning(written, caplog):
    check(written, TEXT, written.page(zoom=1 / 6), damaged=3)
    assert "low resolution, about 14 pixels" in caplog.text


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda pixels: pixels // 9, "too dark"),
        (lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 5), "too blurred"),
        (lambda pixels: np.full_like(pixels, 240), "no writing"),
        (
            lambda pixels: cv2.resize(pixels, None, fx=0.15, fy=0.15, interpolation=cv2.INTER_AREA),
            "resolution",
        ),
    ],
    ids=["dark", "blurred", "blank", "tiny"],
)
def test_unusable_pages_are_refused(page, spoil, message):
    with pytest.raises(HanbeolError, match=message):
        cut_writing([Page("spoiled", spoil(page.pixels))], TEXT)


def test_the_same_page_gives_the_same_glyphs(page):
    first, second = (
        [(c.glyph.pixels.tobytes(), c.glyph.origin) for c in cut_writing([page], TEXT)] for _ in "12"
    )
    assert first == second


@settings(max_examples=25)
@given(st.integers(0, 2**32 - 1), st.integers(1, 200), st.integers(1, 200), st.sampled_from([None, "가나다"]))
def test_scribbles_give_inked_cuts_or_a_clear_error(seed, height, width, text):
    rng, pixels = np.random.default_rng(seed), np.full((height, width, 3), 255, np.uint8)
    for ends in rng.integers(0, (width, height), (rng.integers(12), 2, 2)).tolist():
        cv2.line(pixels, *ends, (0, 0, 0), int(rng.integers(1, 9)))
    try:
        cuts = cut_writing([Page("scribbles", pixels)], text)
    except HanbeolError as error:
        assert "scribbles" in str(error)
    else:
        assert all(cut.glyph.pixels.any() and np.isfinite(cut.glyph.box).all() for cut in cuts)
