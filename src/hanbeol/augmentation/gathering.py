"""Find the images and saved models to multiply, and name what each will make."""

import os
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import file_digest
from itertools import count, islice
from pathlib import Path, PurePosixPath

from PIL import Image

from hanbeol.errors import HanbeolError
from hanbeol.glyphs.images import reading_image
from hanbeol.glyphs.names import is_passed_over, natural_order

MODEL_SUFFIX = ".safetensors"
MOST_SOURCES = 10_000
# File systems allow 255 bytes, and a sample's name adds to its source's.
LONGEST_STEM = 200


@dataclass(frozen=True)
class SourceFile:
    path: Path
    name: str
    """Its path below the folder that was given, with forward slashes."""
    stem: str
    """The start of the paths of what it makes. No other source has it, even in another case."""

    @property
    def is_model(self) -> bool:
        return self.path.suffix.lower() == MODEL_SUFFIX

    @property
    def label(self) -> str | None:
        """Its class, as torchvision's ImageFolder reads it: the topmost subfolder."""
        return self.name.partition("/")[0] if "/" in self.name else None

    @cached_property
    def sha256(self) -> str:
        with reading_image(self.path), self.path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()


def gather(source: Path) -> list[SourceFile]:
    """A file, or those in and below a folder. Files that are not named as pictures are passed over."""
    if not (source.is_file() or source.is_dir()):
        raise HanbeolError(f"{source} " + ("is no file or folder" if source.exists() else "does not exist"))
    paths = list(islice(_files(source), MOST_SOURCES + 1)) if source.is_dir() else [source]
    if not paths:
        raise HanbeolError(
            f"{source} has no images: give an image, or a folder with a subfolder for each class"
        )
    if len(paths) > MOST_SOURCES:
        raise HanbeolError(f"{source} has over {MOST_SOURCES:,} images: give a part of it at a time")
    found, taken = [], set[str]()
    for path in paths:
        name = PurePosixPath(path.relative_to(source if source.is_dir() else source.parent).as_posix())
        short = name.stem.encode(errors="replace")[:LONGEST_STEM].decode(errors="ignore").replace("?", "_")
        stems = (str(name.parent / (f"{short}-{n}" if n > 1 else short)) for n in count(1))
        stem = next(each for each in stems if _folded(each) not in taken)
        taken.add(_folded(stem))
        found.append(SourceFile(path, str(name), stem))
    return found


def _folded(stem: str) -> str:
    return unicodedata.normalize("NFC", stem).casefold()


def _files(folder: Path) -> Iterator[Path]:
    # Formats that are not read are gathered too, so that each is named when it is left out.
    suffixes = {*Image.registered_extensions(), ".heic", ".heif", MODEL_SUFFIX}

    def refuse(error: OSError) -> None:
        raise HanbeolError(f"cannot read {error.filename}: {error.strerror}") from error

    for place, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(place)
        # A link back to a folder above would be walked for ever.
        above = {each.resolve() for each in (here, *here.parents)}
        below = (here / name for name in folders if not name.startswith((".", "__MACOSX")))
        folders[:] = [each.name for each in sorted(below, key=natural_order) if each.resolve() not in above]
        for path in sorted((here / name for name in files), key=natural_order):
            if path.suffix.lower() in suffixes and path.is_file() and not is_passed_over(path):
                yield path
