"""Output that is written whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hanbeol.errors import HanbeolError

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(target: StrPath) -> Iterator[Path]:
    """Yield a path at which to write a file or a folder, and move that to `target` on success.

    A folder replaces a folder whole, so the caller decides first whether that one may go.
    """
    target = Path(target).resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".hanbeol-", dir=target.parent) as folder:
            draft, previous = Path(folder, f"new{target.suffix}"), Path(folder, "previous")
            yield draft
            try:
                if draft.is_dir() and target.is_dir():
                    target.rename(previous)
                draft.replace(target)
            finally:
                if previous.exists() and not target.exists():
                    previous.rename(target)
    except OSError as error:
        raise HanbeolError(f"cannot write {target}: {error.strerror or error}") from error
