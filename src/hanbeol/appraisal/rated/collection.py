"""The rated images: each row's file, found as people write its name, with all of its ratings."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from hanbeol.appraisal.rated.table import Entry
from hanbeol.errors import HanbeolError
from hanbeol.glyphs.glyph import Dropped
from hanbeol.intake.pages import pictures_below

MOST_IMAGES = 100_000


@dataclass(frozen=True, eq=False)
class Rated:
    file: Path
    named: dict[str, float] = field(default_factory=dict)
    """By rater."""
    unnamed: list[float] = field(default_factory=list)
    traits: dict[str, str] = field(default_factory=dict)

    @property
    def ratings(self) -> list[float]:
        return sorted([*self.named.values(), *self.unnamed])

    @property
    def mean(self) -> float:
        return fmean(self.ratings)

    def add(self, entry: Entry) -> None:
        for rater, value in entry.ratings:
            if not rater:
                self.unnamed.append(value)
            elif self.named.setdefault(rater, value) != value:
                raise HanbeolError(
                    f"{entry.place}: {rater.strip()} has rated {entry.image} before, otherwise: keep one"
                )
        for trait, name in entry.traits.items():
            if self.traits.setdefault(trait, name) != name:
                raise HanbeolError(
                    f"{entry.place}: {entry.image} has another {trait} in an earlier row: keep one"
                )


def collect(entries: Sequence[Entry], folder: Path) -> tuple[list[Rated], list[Dropped]]:
    """In the order of the files, whatever that of the rows; and the names that came to nothing."""
    files = pictures_below(folder)
    finder = _Finder(folder, files)
    rated: dict[Path, Rated] = {}
    missing: dict[str, Dropped] = {}
    for entry in entries:
        if found := finder.file_of(entry):
            rated.setdefault(found, Rated(found)).add(entry)
        else:
            missing.setdefault(
                entry.image, Dropped(entry.image, f"{entry.place}: {folder} has no image {entry.image}")
            )
    if len(missing) > len(rated):
        first = next(iter(missing.values())).reason
        raise HanbeolError(f"{first}, nor {len(missing) - 1:,} more: give the folder of the rated images")
    if len(rated) > MOST_IMAGES:
        raise HanbeolError(f"there are {len(rated):,} rated images, and the limit is {MOST_IMAGES:,}")
    unrated = [
        Dropped(str(file), f"{file} has no rating") for file, each in rated.items() if not each.ratings
    ]
    return [rated[file] for file in files if file in rated and rated[file].ratings], [
        *missing.values(),
        *unrated,
    ]


class _Finder:
    """A name may have more folders than its file has below `folder`, or fewer, but never other ones."""

    def __init__(self, folder: Path, files: Sequence[Path]) -> None:
        self.exact = {file.relative_to(folder).as_posix(): file for file in files}
        self.by_whole: dict[str, set[Path]] = {}
        self.by_ending: dict[str, set[Path]] = {}
        for relative, file in self.exact.items():
            for endings in _endings(relative), _endings(relative.removesuffix(file.suffix)):
                self.by_whole.setdefault(endings[0], set()).add(file)
                for name in endings:
                    self.by_ending.setdefault(name, set()).add(file)
        self.subfolders = {name.split("/")[0] for name in self.by_whole if "/" in name}
        self.subfolders.discard(_endings(folder.resolve().name)[0])
        # For each file, the first name that had more folders, and the innermost of those.
        self.longer: dict[Path, tuple[str, str]] = {}

    def file_of(self, entry: Entry) -> Path | None:
        if entry.image in self.exact:
            return self.exact[entry.image]
        endings = _endings(entry.image)
        if found := self.by_whole.get(endings[0]) or self.by_ending.get(endings[0]):
            return _only(found, entry)
        for longer, name in pairwise(endings):
            outer = longer.split("/")[0]
            if name in self.by_whole and outer not in self.subfolders:
                file = _only(self.by_whole[name], entry)
                first, its_outer = self.longer.setdefault(file, (entry.image, outer))
                if outer != its_outer:
                    raise HanbeolError(
                        f"{entry.place}: {entry.image} and {first} would both be {file}: "
                        "give the folder that holds both, or write one name"
                    )
                return file
        return None


def _only(files: set[Path], entry: Entry) -> Path:
    first, *others = sorted(files)
    if others:
        raise HanbeolError(
            f"{entry.place}: {entry.image} may be {first} or {others[0]}: write its whole name"
        )
    return first


def _endings(path: str) -> list[str]:
    """The path, and then less of its folders each time. Windows, macOS and Excel each spell one their way."""
    parts = list(_parts(unicodedata.normalize("NFC", path).casefold().replace("\\", "/")))
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _parts(path: str) -> Iterator[str]:
    for part in path.split("/"):
        # Excel makes 7 of 007.
        yield (part.lstrip("0") or "0") if part.isdecimal() else part.strip()
