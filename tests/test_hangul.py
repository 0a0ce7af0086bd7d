import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanbeol import hangul
from hanbeol.hangul.romanisation import romanise
from hanbeol.typeface.composition import CONJOINING

syllables = st.sampled_from(hangul.SYLLABLES)


def test_inventories():
    assert (len(hangul.SYLLABLES), len(hangul.KS_X_1001), len(hangul.LONE_JAMO)) == (11_172, 2_350, 51)
    assert "똠" not in hangul.KS_X_1001
    assert [hangul.layout(char) for char in "가고과각곡곽"] == [0, 1, 2, 3, 4, 5]


@given(syllables)
def test_arithmetic_agrees_with_unicode(char):
    assert hangul.syllable(*hangul.indices(char)) == char
    parts = unicodedata.normalize("NFD", char)
    assert [CONJOINING[part] for part in parts] == [jamo for jamo in hangul.jamo(char) if jamo]
    for part in parts:
        assert unicodedata.name(part).split()[-1] == unicodedata.name(CONJOINING[part]).split()[-1]


@pytest.mark.parametrize("text", ["", "a", "ㄱ", "가나"])
def test_only_a_syllable_has_jamo(text):
    with pytest.raises(ValueError, match="not a modern Hangul syllable"):
        hangul.jamo(text)


def test_romanisation():
    assert romanise("한글 손글씨 2") == "hangeul songeulssi 2"
    assert romanise("닭 삶 값 꽃 강 앞 부엌") == "dak sam gap kkot gang ap bueok"
