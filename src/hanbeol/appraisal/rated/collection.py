"""The rated images: each row's file, found as people write its name, with all of its ratings."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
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
    index: dict[str, set[Path]] = {}
    for file in files:
        relative = file.relative_to(folder)
        for name in (*_endings(relative.as_posix()), *_endings(relative.with_suffix("").as_posix())):
            index.setdefault(name, set()).add(file)
    own = {_endings(file.relative_to(folder).as_posix())[0]: file for file in files}
    rated: dict[Path, Rated] = {}
    missing: dict[str, Dropped] = {}
    for entry in entries:
        if found := _file_of(entry, own, index):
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


def _file_of(entry: Entry, own: dict[str, Path], index: dict[str, set[Path]]) -> Path | None:
    for name in _endings(entry.image):
        if name in own:
            return own[name]
        if len(found := sorted(index.get(name, ()))) > 1:
            raise HanbeolError(
                f"{entry.place}: {entry.image} may be {found[0]} or {found[1]}: write its whole name"
            )
        if found:
            return found[0]
    return None


def _endings(path: str) -> list[str]:
    """The path, and then less of its folders each time. Windows, macOS and Excel each spell one their way."""
    parts = list(_parts(unicodedata.normalize("NFC", path).casefold().replace("\\", "/")))
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _parts(path: str) -> Iterator[str]:
    for part in path.split("/"):
        # Excel makes 7 of 007.
        yield (part.lstrip("0") or "0") if part.isdecimal() else part.strip()
