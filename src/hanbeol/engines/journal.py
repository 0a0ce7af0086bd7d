"""The folder in which a slow engine keeps its work, so that an interrupted run can go on."""

import hashlib
from contextlib import suppress
from pathlib import Path

PREFIX = "hanbeol-"


def entry(journal: Path, *inputs: str | bytes) -> Path:
    """The file for a piece of work. It is named for all that went into it, so no other run can take it up."""
    digest = hashlib.sha256()
    for each in inputs:
        digest.update(hashlib.sha256(each.encode() if isinstance(each, str) else each).digest())
    return journal / f"{PREFIX}{digest.hexdigest()[:24]}"


def clear(journal: Path) -> None:
    """Remove the entries, and then the folder unless it has other things in it."""
    for path in journal.glob(PREFIX + 24 * "[0-9a-f]" + "*"):
        path.unlink()
    with suppress(OSError):
        journal.rmdir()
