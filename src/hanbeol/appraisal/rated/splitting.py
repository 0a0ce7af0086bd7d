"""Divide rated images among training, validation and test, so that no writer or piece is in two."""

import logging
import random
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from scipy.cluster.hierarchy import DisjointSet

from hanbeol.appraisal.rated.collection import Rated
from hanbeol.errors import HanbeolError

log = logging.getLogger(__name__)

PARTS = ("train", "valid", "test")
# The paper's share for validation and for test, and the fewest images that each part has.
HELD_OUT, FEWEST = 0.1, 3
# A small collection holds out up to this many of each, as long as that leaves the second share to train on.
WANTED, LEAST_TRAINED = 20, 0.6


@dataclass(frozen=True)
class Split:
    by: str
    """`writer`, `piece`, `image`, or `column` where the ratings say."""
    train: list[int]
    valid: list[int]
    test: list[int]


def split(images: Sequence[Rated], looks: Sequence[Hashable], seed: int) -> Split:
    """Images with equal `looks` are exact copies of one, and stay together too, unless a column says."""
    if any("split" in image.traits for image in images):
        return _as_given(images, looks)
    traits = [trait for trait in ("writer", "piece") if any(trait in image.traits for image in images)]
    for first, by in enumerate([*traits, "image"]):
        if parts := _dealt(_groups(images, looks, traits[first:]), seed):
            return Split(by, *parts)
        if by != "image":
            log.warning(
                "there are too few %ss to hold any out, so the figures do not show how it does on a new one",
                by,
            )
    raise HanbeolError(
        f"{len(images)} rated images are too few to train and test on: a useful model takes hundreds"
    )


def _groups(images: Sequence[Rated], looks: Sequence[Hashable], traits: list[str]) -> list[list[int]]:
    joined, firsts = DisjointSet(range(len(images))), dict[Hashable, int]()
    for number, (image, look) in enumerate(zip(images, looks, strict=True)):
        # Many writers copy one piece, or number theirs from 1, so a writer alone says where an image goes.
        own = [(trait, image.traits[trait]) for trait in traits if trait in image.traits][:1]
        for key in [("look", look), *own]:
            joined.merge(number, firsts.setdefault(key, number))
    return sorted(sorted(group) for group in joined.subsets())


def _dealt(groups: list[list[int]], seed: int) -> list[list[int]] | None:
    count = sum(map(len, groups))
    wanted = max(FEWEST, HELD_OUT * count, min(WANTED, (1 - LEAST_TRAINED) / 2 * count))
    groups = random.Random(seed).sample(groups, len(groups))
    # The largest group always trains: held out, it could leave next to nothing.
    largest, train, valid, test = max(groups, key=len, default=[]), list[int](), list[int](), list[int]()
    for group in groups:
        short = [part for part in (test, valid) if len(part) < wanted and group is not largest]
        min(short, key=len, default=train).extend(group)
    parts = [sorted(part) for part in (train, valid, test)]
    return parts if min(map(len, parts)) >= FEWEST else None


def _as_given(images: Sequence[Rated], looks: Sequence[Hashable]) -> Split:
    if unsaid := next((image for image in images if "split" not in image.traits), None):
        raise HanbeolError(
            f"{unsaid.file} has no split, and other images have: fill the column, or remove it"
        )
    parts = [
        [number for number, image in enumerate(images) if image.traits["split"] == part] for part in PARTS
    ]
    if min(map(len, parts)) < FEWEST:
        raise HanbeolError(
            f"the split column must give {FEWEST} images or more to each of {', '.join(PARTS)}"
        )
    kin: dict[str, Sequence[Hashable]] = {
        "one writer": [image.traits.get("writer") for image in images],
        # Writers may copy one piece, or each number theirs from 1.
        "one piece": [
            (image.traits.get("writer"), image.traits["piece"]) if "piece" in image.traits else None
            for image in images
        ],
        "copies of one image": looks,
    }
    for what, keys in kin.items():
        homes: dict[Hashable, Rated] = {}
        for key, image in zip(keys, images, strict=True):
            if key is not None and homes.setdefault(key, image).traits["split"] != image.traits["split"]:
                log.warning(
                    "the split column puts %s in two parts, which flatters the figures: %s and %s",
                    what,
                    homes[key].file,
                    image.file,
                )
                break
    return Split("column", *parts)
