import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanbeol import HanbeolError
from hanbeol.hangul import SYLLABLES
from hanbeol.intake.transcription import MOST_CHARACTERS, Kind, tokens_of


def chars(text):
    return [token.char for token in tokens_of(text)]


@given(
    st.text(SYLLABLES, min_size=1), st.sampled_from([" ", "\t", "\r\n", "\r", "\u3000", "\u200b", "\ufeff"])
)
def test_spacing_and_decomposition_change_nothing(syllables, space):
    assert chars(unicodedata.normalize("NFD", space.join(syllables))) == list(syllables)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_an_archaic_syllable_is_one_token_however_far_it_is_composed(form):
    tokens = tokens_of(unicodedata.normalize(form, "正\u110c\u1167\u11f0\u302e\u1112\u119e\u11ab소"))
    assert [(token.char, token.kind) for token in tokens] == [
        ("正", Kind.HANJA),
        ("\u110c\u1167\u11f0", Kind.ARCHAIC),
        ("\u1112\u119e\u11ab", Kind.ARCHAIC),
        ("소", Kind.SYLLABLE),
    ]


def test_places_count_lines_and_letters_only():
    assert tokens_of("가나\r\n\r\n“다, 라”")[-2].place == "line 3, syllable 2"


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "no letters"), ("…!", "no letters"), ("가" * (MOST_CHARACTERS + 1), "over 20,000")],
    ids=["blank", "marks", "long"],
)
def test_unusable_text_is_refused(text, cause):
    with pytest.raises(HanbeolError, match=cause):
        tokens_of(text)
