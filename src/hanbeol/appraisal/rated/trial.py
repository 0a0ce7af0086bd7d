"""How each contender did on the test images, and whether the appraiser did better."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from hanbeol.appraisal.rated.collection import Rated
from hanbeol.appraisal.rated.contenders import Outcome, Scores
from hanbeol.appraisal.rated.splitting import PARTS, Split
from hanbeol.evaluation.comparison import compare
from hanbeol.evaluation.intervals import Estimate
from hanbeol.glyphs.glyph import Dropped
from hanbeol.panel.agreement import correlation
from hanbeol.panel.icc import NOTHING, icc
from hanbeol.panel.ratings import MOST_RATERS


@dataclass(frozen=True)
class Fit:
    """What is undefined, such as the correlation of a constant, is None."""

    mae: float
    rmse: float
    r2: float | None
    pearson: float | None

    @classmethod
    def of(cls, guesses: Scores, truths: Scores) -> Self:
        squared, found = float(np.square(guesses - truths).mean()), correlation(guesses, truths)
        r2 = 1 - squared / float(truths.var()) if truths.var() > NOTHING else None
        return cls(float(np.abs(guesses - truths).mean()), squared**0.5, r2, found.pearson if found else None)


@dataclass(frozen=True)
class Rival:
    fit: Fit
    setting: str
    difference: float
    """Its mean absolute error less the appraiser's, so above 0 where the appraiser is better."""
    t: float | None
    p: float | None

    @classmethod
    def paired(cls, fit: Fit, setting: str, errors: Scores, ours: Scores) -> Self:
        """By a t-test of the absolute errors on each image."""
        found = compare(np.stack([errors, ours]))
        t, p = (found.pairs[0].t, found.pairs[0].p) if found else (None, None)
        return cls(fit, setting, float((errors - ours).mean()), t, p)

    @classmethod
    def of(cls, outcome: Outcome, ours: Scores, truths: Scores) -> Self:
        fit = Fit.of(outcome.test, truths)
        return cls.paired(fit, outcome.setting, np.abs(outcome.test - truths), np.abs(ours - truths))

    def as_dict(self) -> dict[str, Any]:
        values = asdict(self)
        return values.pop("fit") | values


def one_rater(images: Sequence[Rated], ours: Scores) -> Rival | None:
    """Each rating as a guess at the mean of the image's others. The appraiser is paired on those means."""
    shared = [
        (np.array(image.ratings), own)
        for image, own in zip(images, ours, strict=True)
        if len(image.ratings) > 1
    ]
    if not shared:
        return None
    others = [(ratings.sum() - ratings) / (len(ratings) - 1) for ratings, _ in shared]
    fit = Fit.of(np.concatenate([ratings for ratings, _ in shared]), np.concatenate(others))
    errors = [
        [np.abs(guess - rest).mean() for guess in pair] for pair, rest in zip(shared, others, strict=True)
    ]
    return Rival.paired(fit, f"{len(shared):,} images", *np.transpose(errors))


def reliability(images: Sequence[Rated]) -> Estimate | None:
    """ICC(2,k) of the mean ratings, where the raters are named."""
    raters = sorted({rater for image in images for rater in image.named})
    if not 2 <= len(raters) <= MOST_RATERS:
        return None
    found = icc(np.array([[image.named.get(rater, np.nan) for rater in raters] for image in images]))
    return found.average if found else None


@dataclass(frozen=True)
class Trial:
    output: Path
    images: Sequence[Rated]
    split: Split
    left_out: Sequence[Dropped]
    appraiser: Outcome
    margin: float
    rivals: dict[str, Outcome]

    @property
    def truths(self) -> Scores:
        return np.array([self.images[number].mean for number in self.split.test])

    @property
    def fit(self) -> Fit:
        return Fit.of(self.appraiser.test, self.truths)

    @property
    def coverage(self) -> float:
        """The share of test images whose mean rating is in the interval."""
        return float((np.abs(self.appraiser.test - self.truths) <= self.margin).mean())

    @property
    def baselines(self) -> dict[str, Rival]:
        return {
            name: Rival.of(outcome, self.appraiser.test, self.truths) for name, outcome in self.rivals.items()
        }

    @property
    def raters(self) -> Rival | None:
        return one_rater([self.images[number] for number in self.split.test], self.appraiser.test)

    def as_dict(self) -> dict[str, Any]:
        raters, agreement = self.raters, reliability(self.images)
        tested = zip(self.split.test, self.appraiser.test.tolist(), strict=True)
        return {
            "output": str(self.output),
            "images": len(self.images),
            "ratings": sum(len(image.ratings) for image in self.images),
            "split": {"by": self.split.by} | {part: len(getattr(self.split, part)) for part in PARTS},
            **asdict(self.fit),
            "setting": self.appraiser.setting,
            "margin": self.margin,
            "coverage": self.coverage,
            "baselines": {name: rival.as_dict() for name, rival in self.baselines.items()},
            "raters": raters and raters.as_dict(),
            "icc_2_k": agreement and asdict(agreement),
            "test": [
                {"path": str(self.images[n].file), "rating": self.images[n].mean, "score": s}
                for n, s in tested
            ],
            "left_out": [asdict(each) for each in self.left_out],
        }
