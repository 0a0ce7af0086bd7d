from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from specimens import GOTHIC, NANUM, PHRASE

from hanbeol.glyphs.fonts import FontFile
from hanbeol.intake.quality import verify
from hanbeol.intake.quality.labels import Reading, label_findings

opened = cache(FontFile)


def glyphs_of(text=PHRASE, font=GOTHIC):
    drawn = opened(font).draw(text, 96)
    return [replace(g, pixels=np.pad(g.pixels, 50), source=f"{n}.png") for n, g in enumerate(drawn)]


def faults(glyphs):
    return {place: verdict.fault for place, verdict in enumerate(verify(glyphs)) if verdict.fault}


def holed(pixels):
    noise = cv2.GaussianBlur(np.random.default_rng(0).random(pixels.shape), (0, 0), 1.2)
    return pixels * (noise > np.quantile(noise, 0.35))


@pytest.mark.parametrize("name", ["NanumGothic", "NanumMyeongjo", "NanumSquareB"])
def test_sound_glyphs_pass_untouched_and_in_silence(name, caplog):
    glyphs = glyphs_of(PHRASE + "응잉ㅋiAgXx8#*:…", NANUM / f"{name}.ttf")
    assert [(v.glyph, v.fault, v.doubt) for v in verify(glyphs)] == [(g, None, None) for g in glyphs]
    assert not caplog.records


def test_swapped_labels_are_named():
    first, second, *rest = glyphs_of()
    assert faults([replace(first, char="날"), replace(second, char="봄"), *rest]) == {
        0: "wrong label: it reads as 봄, not 날",
        1: "wrong label: it reads as 날, not 봄",
    }


def test_labels_off_by_one_are_all_caught_even_between_neighbours():
    glyphs = glyphs_of("가각간갇갈감갑갓강")
    shifted = [replace(glyph, char=glyphs[place - 1].char) for place, glyph in enumerate(glyphs)]
    assert len(faults(shifted)) == len(glyphs)


@pytest.mark.parametrize(("shown", "label"), [("물", "불"), ("정", "A"), ("A", "가")])
def test_a_lone_glyph_with_a_wrong_label_is_caught(shown, label):
    assert "wrong label" in faults([replace(glyphs_of(shown)[0], char=label)])[0]


def test_lost_strokes_are_caught():
    glyphs = glyphs_of()
    glyphs[0].pixels[118:] = 0
    glyphs[2].pixels[:, :98] = 0
    assert {place: fault[:12] for place, fault in faults(glyphs).items()} == dict.fromkeys(
        (0, 2), "lost strokes"
    )


def test_broken_contours_are_a_fault_in_one_glyph_and_a_style_in_all():
    sound = glyphs_of(font=NANUM / "NanumGothicBold.ttf")
    worn = [replace(glyph, pixels=holed(glyph.pixels)) for glyph in sound]
    assert "broken contours" in faults(worn[:1] + sound[1:])[0]
    assert not faults(worn)


def test_dirt_is_caught():
    glyphs = glyphs_of()
    cv2.circle(glyphs[0].pixels, (90, 100), 27, 255, -1)
    cv2.polylines(
        glyphs[1].pixels, [np.random.default_rng(0).integers(50, 150, (9, 2), np.int32)], False, 255, 6
    )
    glyphs[2].pixels[100:104] = 255
    found = faults(glyphs)
    assert sorted(found) == [0, 1, 2]
    assert all("background dirt" in fault for fault in found.values())


def test_a_crossed_out_letter_is_caught():
    glyphs = glyphs_of("C" + PHRASE)
    height, width = glyphs[0].pixels.shape
    cv2.line(glyphs[0].pixels, (25, 35), (width - 25, height - 35), 255, 5)
    cv2.line(glyphs[0].pixels, (25, height - 35), (width - 25, 35), 255, 5)
    assert faults(glyphs) == {0: "background dirt: a blot, a line or a scribble lies over it"}


def test_specks_go_and_dots_stay():
    (glyph,) = glyphs_of("이")
    cv2.circle(glyph.pixels, (155, 100), 5, 255, -1)
    specked = glyph.pixels.copy()
    specked[60:62, 110:112] = 255
    cv2.circle(specked, (15, 15), 5, 255, -1)
    (verdict,) = verify([replace(glyph, char="아", pixels=specked)])
    assert np.array_equal(verdict.glyph.pixels > 127, glyph.pixels > 127)
    assert verdict.fault is None


def test_good_duplicates_stay_and_a_worse_one_goes():
    glyphs = [*glyphs_of(), replace(glyphs_of()[0], source="10.png")]
    assert not faults(glyphs)
    blurred = replace(glyphs[0], pixels=cv2.GaussianBlur(glyphs[0].pixels, (0, 0), 2.5))
    assert faults([blurred, *glyphs[1:]]) == {
        0: "the worse duplicate: it is more blurred than the others; 10.png is better"
    }


def test_a_doubtful_glyph_with_no_better_sample_stays_with_a_warning(caplog):
    first, *rest = glyphs_of()
    assert not faults([replace(first, pixels=cv2.GaussianBlur(first.pixels, (0, 0), 2.5)), *rest])
    assert caplog.messages == ["kept 봄 (0.png), but look at it: it is more blurred than the others"]


def test_a_misreading_is_forgiven_as_a_habit_or_in_a_hard_hand():
    def severity(*readings):
        return label_findings(readings)[0].severity

    misread = Reading("라", "다", 0, (14, 0, 0), 0)
    assert severity(misread) > 1
    assert severity(misread, Reading("로", "도", 0, (14, 0, 0), 0)) < 1
    assert severity(misread, Reading("고", "고", 1.5, (1.5, 0, 0), 0)) < 1


@settings(derandomize=True, max_examples=30, deadline=None)
@given(
    st.lists(
        st.tuples(
            arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=40)),
            st.sampled_from(["가", "뷁", "A", "漢", "\u1112\u119e\u11ab", ""]),
        ),
        max_size=4,
    )
)
def test_any_pictures_get_verdicts_and_what_passes_passes_again(pictures):
    sound = glyphs_of("한글")
    glyphs = [replace(sound[0], pixels=pixels, char=char) for pixels, char in pictures] + sound
    verdicts = verify(glyphs)
    assert [verdict.glyph.char for verdict in verdicts] == [glyph.char for glyph in glyphs]
    passed = [verdict.glyph for verdict in verdicts if not verdict.fault]
    assert [(v.glyph, v.fault) for v in verify(passed)] == [(glyph, None) for glyph in passed]
