"""What raters are asked."""

from dataclasses import dataclass

# Stands beside the criteria's keys, for all of them together.
OVERALL = "overall"


@dataclass(frozen=True)
class Wording:
    en: str
    ko: str


@dataclass(frozen=True)
class Criterion:
    key: str
    """Its column in a ratings file, and its key in JSON."""
    name: Wording
    question: Wording


@dataclass(frozen=True)
class Questionnaire:
    criteria: tuple[Criterion, ...]
    scale: tuple[Wording, ...]
    """The name of each point, from 1 up. There is a key for each of at most nine."""

    @property
    def keys(self) -> list[str]:
        return [criterion.key for criterion in self.criteria]


# The five criteria of Table 9 in "Few-Shot Learning for Irregular Hangeul Typeface Expansion".
TYPEFACE = Questionnaire(
    criteria=(
        Criterion(
            "consistency",
            Wording("Style consistency", "스타일 일관성"),
            Wording("Do weight and shapes keep to one style?", "굵기와 모양이 한 가지 스타일로 고릅니까?"),
        ),
        Criterion(
            "similarity",
            Wording("Similarity to the original", "원본 유사성"),
            Wording("Is it true to the style of the originals?", "원본 글자의 생김새를 잘 따릅니까?"),
        ),
        Criterion(
            "readability",
            Wording("Readability", "가독성"),
            Wording("Is it easy to read as the intended syllable?", "의도한 글자로 쉽게 읽힙니까?"),
        ),
        Criterion(
            "quality",
            Wording("Typographic quality", "조형 완성도"),
            Wording("Are its joins, balance and finish sound?", "획의 이음과 균형, 마무리가 좋습니까?"),
        ),
        Criterion(
            "atmosphere",
            Wording("Historical atmosphere", "시대적 분위기"),
            Wording(
                "Does it keep the mood of its source and time?", "원본의 시대감과 분위기가 살아 있습니까?"
            ),
        ),
    ),
    scale=(
        Wording("Very low", "매우 낮음"),
        Wording("Low", "낮음"),
        Wording("Fair", "보통"),
        Wording("High", "높음"),
        Wording("Very high", "매우 높음"),
    ),
)

# The scale of "Data-Driven Perceptual Scoring of Korean Calligraphy", which names only its ends.
CALLIGRAPHY = Questionnaire(
    criteria=(
        Criterion(
            "rating",
            Wording("Rating", "점수"),
            Wording("How good is this piece, taken as a whole?", "이 작품은 전체적으로 얼마나 좋습니까?"),
        ),
    ),
    scale=(
        Wording("Poor", "매우 부족"),
        Wording("Weak", "부족"),
        Wording("Middling", "다소 부족"),
        Wording("Fair", "보통"),
        Wording("Good", "좋음"),
        Wording("Very good", "우수"),
        Wording("Excellent", "매우 우수"),
    ),
)
