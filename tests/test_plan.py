import json
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from hanbeol import HanbeolError, plan
from hanbeol.cli import app
from hanbeol.hangul import FINALS, INITIALS, KS_X_1001, SYLLABLES, VOWELS
from hanbeol.hangul.coverage import TYPES, coverage, forms_of
from hanbeol.hangul.everyday import EVERYDAY
from hanbeol.planning import most_varied, suggest


def test_each_jamo_has_exactly_one_type():
    assert [len(types) for types in TYPES] == [8, 4, 3]
    for types, inventory in zip(TYPES, (INITIALS, VOWELS, FINALS), strict=True):
        assert sorted(letter for letters in types for letter in letters) == sorted(inventory)


def test_the_index_is_the_mean_of_three_shares():
    assert coverage("가").jci == pytest.approx((1 / 8 + 1 / 4 + 1 / 3) / 3)
    assert coverage("가카").jci == coverage("가").jci
    # The paper's pangram row: 8 initial types, 4 vowel types and 2 final types.
    assert round(coverage("가내로뫄산자아까").jci, 2) == 0.89


def test_all_syllables_cover_everything_and_need_no_more():
    whole = coverage(SYLLABLES)
    shares = whole.initials, whole.vowels, whole.finals, whole.layouts, whole.forms
    assert whole.jci == 1
    assert [(share.covered, share.total) for share in shares] == [(n, n) for n in (19, 21, 27, 6, 237)]
    assert suggest(SYLLABLES) == ""


def test_ten_show_every_type_and_layout_and_forty_every_jamo():
    ten, forty = plan(count=10).coverage, plan().coverage
    assert (ten.jci, ten.layouts.missing) == (1, "")
    assert forty.initials.missing + forty.vowels.missing + forty.finals.missing == ""


def test_ten_show_the_jamo_that_most_syllables_use():
    shown = {form[:2] for char in plan(count=10).syllables for form in forms_of(char)}
    uses = Counter(form[:2] for char in KS_X_1001 for form in forms_of(char))
    assert shown >= {(1, vowel) for vowel in "ㅏㅓㅗㅜㅡㅣ"}
    assert sum(uses[letter] for letter in shown) > 2 / 3 * uses.total()


def test_the_most_varied_of_some_syllables_keep_their_order():
    assert most_varied("곽가아나굴", 3) == "곽아굴"
    assert most_varied("나가", 3) == "나가"


def test_everyday_syllables_come_before_the_rest_of_the_common_set():
    chosen = plan(count=len(KS_X_1001)).syllables
    assert sorted(chosen) == sorted(KS_X_1001)
    assert set(chosen[: len(EVERYDAY)]) == set(EVERYDAY)
    assert chosen.startswith(plan(count=28).syllables)


def test_a_text_is_rated_by_its_syllables_and_can_be_added_to():
    assert plan("봄날, 봄 A ㅋ 漢").syllables == "봄날"
    added = plan("봄날", count=7).syllables
    assert added == "봄날" + plan("봄날").suggestions


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.text(SYLLABLES, max_size=60))
def test_each_suggestion_shows_a_new_form(written):
    suggestions = suggest(written)
    covered = [coverage(written + suggestions[:n]).forms.covered for n in range(6)]
    assert covered == sorted(set(covered))
    assert suggest(written[::-1]) == suggestions


@pytest.mark.parametrize(
    ("text", "count", "cause"),
    [("abc", None, "no Hangul"), ("", 5, "no Hangul"), (None, 2351, "1 to 2,350"), ("가나다", 2, "has 3")],
)
def test_bad_requests_name_their_cause(text, count, cause):
    with pytest.raises(HanbeolError, match=cause):
        plan(text, count)


def test_the_command_prints_words_or_json():
    words = CliRunner().invoke(app, ["plan", "--text", "가"]).stdout
    assert "Jamo Coverage Index: 0.24" in words
    assert "Layouts: 1 of 6, missing 고 과 각 곡 곽" in words
    made = json.loads(CliRunner().invoke(app, ["plan", "--count", "12", "--json"]).stdout)
    assert made["syllables"] == list(plan(count=12).syllables)
    assert (made["jci"], made["layouts"]["covered"]) == (1, 6)


def test_planning_loads_no_heavy_library():
    code = "import sys, hanbeol.cli; hanbeol.plan(); sys.exit(bool({'numpy', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@settings(max_examples=6)
@given(st.text(st.sampled_from(SYLLABLES), max_size=30))
def test_any_text_is_completed_to_all_183_shapes(text):
    made = plan(text or None, shapes=True)
    assert made.coverage.shapes.covered == made.coverage.shapes.total == 183
    assert made.syllables.startswith("".join(dict.fromkeys(text)))
    assert len(made.syllables) == 114 if not text else len(made.syllables) < 124 + len(text)
