"""The key of a round: what each item really is. Raters never get it.

Nothing here is particular to fonts. An item is a picture from some source.
"""

import hashlib
import json
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter, ValidationError

from hanbeol.errors import HanbeolError
from hanbeol.panel.questionnaire import Questionnaire

VERSION = 1
KEY_SUFFIX = ".key.json"
MOST_ITEMS = 5_000
LARGEST_KEY = 256 * 2**20
# With no vowel or digit, a code is nothing that a spreadsheet would turn into a date or a number.
CODE_LETTERS, CODE_LENGTH = "bcdfghjkmnpqrstv", 6


@dataclass(frozen=True)
class Item:
    source: str
    """What the rater must not know: the font."""
    label: str
    """What the picture is meant to show. Items of different sources are paired by it."""
    category: str
    picture: str
    """A data URI."""
    measures: dict[str, float] = field(default_factory=dict)
    id: str = ""
    file: str = ""
    """In a round of images: its path in their folder."""

    @property
    def name(self) -> str:
        """For those who have the key."""
        return self.label or self.file


@dataclass(frozen=True)
class Key:
    version: int
    round: str
    """A code that changes with any picture, so that ratings never meet another round's key."""
    questionnaire: Questionnaire
    items: tuple[Item, ...]
    """Source by source. Their ids are numbered in a shuffled order."""
    unmeasured: dict[str, str]
    """Why each measure that is absent could not be taken."""

    @property
    def is_of_images(self) -> bool:
        return any(item.file for item in self.items)

    @classmethod
    def blinding(
        cls, items: Sequence[Item], questionnaire: Questionnaire, seed: int, unmeasured: dict[str, str]
    ) -> Self:
        shown = [seed, asdict(questionnaire), [(item.label, item.picture) for item in items]]
        digest = hashlib.sha256(json.dumps(shown).encode()).digest()
        code = "".join(CODE_LETTERS[byte % len(CODE_LETTERS)] for byte in digest[:CODE_LENGTH])
        # Shuffled by the pictures, as the seed alone would let a rater work the order out.
        numbers = random.Random(digest).sample(range(1, len(items) + 1), len(items))
        named = (replace(item, id=f"{code}-{n:04}") for item, n in zip(items, numbers, strict=True))
        return cls(VERSION, code, questionnaire, tuple(named), unmeasured)

    @classmethod
    def load(cls, path: Path) -> "Key":
        try:
            if path.stat().st_size > LARGEST_KEY:
                raise HanbeolError(f"{path} is over {LARGEST_KEY >> 20} MB, so it is not a panel's key")
            stored = json.loads(path.read_bytes())
            if stored["version"] > VERSION:
                raise HanbeolError(f"{path} is a key of version {stored['version']}: update hanbeol")
            return TypeAdapter(Key).validate_python(stored)
        except OSError as error:
            raise HanbeolError(f"cannot read the key {path}: {error.strerror}") from error
        except (ValidationError, ValueError, LookupError, TypeError, RecursionError) as error:
            raise HanbeolError(f"{path} is damaged, or is not a key from `hanbeol panel make`") from error

    def dumps(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, indent=1, allow_nan=False) + "\n"


def key_beside(folder: Path) -> Path:
    """Outside the folder, so that the whole folder can go to the raters."""
    folder = folder.resolve() if folder.name in ("", "..") else folder
    return folder.parent / f"{folder.name}{KEY_SUFFIX}"
