"""What a reader of the figures should be told."""

from collections.abc import Iterable, Iterator, Sequence

from hanbeol.evaluation.selection import Selection
from hanbeol.evaluation.sources import Source

# FID fits a covariance to this many features, so with fewer glyphs it is singular.
FID_FEATURES = 2048
# Of the files that were left out, and of the syllables that are lacking, so many are named.
MOST_NAMED = 5


def dropped(sources: Iterable[Source]) -> Iterator[str]:
    for source in sources:
        for item in source.dropped[:MOST_NAMED]:
            yield f"left out {item.file}: {item.reason}"
        if len(source.dropped) > MOST_NAMED:
            yield f"left out {len(source.dropped) - MOST_NAMED:,} more files of {source.path}"


def gaps(
    made: Sequence[Source], truths: Sequence[Source], left_out: Iterable[str], only: str = ""
) -> Iterator[str]:
    """A syllable that a font lacks is not judged, which would flatter that font if it went unsaid."""
    if only:
        expected = set(only)
    elif truths:
        expected = set.intersection(*(set(truth.syllables) for truth in truths))
    else:
        expected = set().union(*(source.syllables for source in made))
    expected.difference_update(left_out)
    for source in dict.fromkeys([*made, *truths]):
        if lacking := sorted(expected - set(source.syllables)):
            named = " ".join(lacking[:MOST_NAMED]) + " …" * (len(lacking) > MOST_NAMED)
            share = f"{len(lacking):,} of {len(expected):,}"
            yield f"{source.path} lacks {share} syllables, which are left out: {named}"


def flattery(sources: Sequence[Source], selection: Selection) -> Iterator[str]:
    if kept := set(selection.syllables) & {char for source in sources for char in source.references}:
        yield f"{len(kept):,} references are scored too: they were copied, not made, and flatter the figures"


def small_sample(selection: Selection) -> Iterator[str]:
    if len(selection.sample) < FID_FEATURES:
        yield (
            f"a sample of {len(selection.sample):,} is too small for FID, which wants {FID_FEATURES:,}: "
            "it comes out too high, so compare it only with FIDs of as many glyphs"
        )
