"""The descriptions of fonts that have been seen before, in one SQLite file. It can always be made again."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import platformdirs

log = logging.getLogger(__name__)

VERSION = 1
# Another search may be writing.
PATIENCE_SECONDS = 30
TABLE = """CREATE TABLE IF NOT EXISTS fonts
    (path BLOB, models TEXT, stamp TEXT, faces TEXT, PRIMARY KEY (path, models))"""


class Cache:
    def __init__(self, database: sqlite3.Connection, models: str) -> None:
        """`models` names all that a description depends on but the font."""
        self._database, self._models = database, models

    def get(self, path: Path, stamp: str) -> str | None:
        query = "SELECT faces FROM fonts WHERE path = ? AND models = ? AND stamp = ?"
        row = self._run(query, bytes(path), self._models, stamp)
        return row[0][0] if row else None

    def put(self, path: Path, stamp: str, faces: str) -> None:
        self._run("REPLACE INTO fonts VALUES (?, ?, ?, ?)", bytes(path), self._models, stamp, faces)

    def forget_missing(self) -> None:
        for (path,) in self._run("SELECT DISTINCT path FROM fonts"):
            if not os.path.exists(path):  # noqa: PTH110 (takes bytes, and raises nothing)
                self._run("DELETE FROM fonts WHERE path = ?", path)

    def _run(self, statement: str, *values: object) -> list[Any]:
        """A disk that fills up, or a page that is damaged, costs time and never the search."""
        try:
            return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            log.warning("the font index is not kept: %s", error)
            self._database = _connected(":memory:")
            return []


@contextmanager
def opened(folder: Path | None, models: str) -> Iterator[Cache]:
    """By default, in the user's cache folder."""
    path = (folder or platformdirs.user_cache_path("hanbeol", False)) / f"fonts-{VERSION}.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        database = _mended(path)
    except (OSError, sqlite3.Error) as error:
        log.warning("cannot keep the font index in %s: %s. Give another folder with --cache", path, error)
        database = _connected(":memory:")
    with closing(database):
        yield Cache(database, models)


def _mended(path: Path) -> sqlite3.Connection:
    try:
        return _connected(path)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
    path.unlink()
    return _connected(path)


def _connected(path: Path | str) -> sqlite3.Connection:
    """Each font is committed by itself, so an interrupted run keeps what it has done."""
    database = sqlite3.connect(path, PATIENCE_SECONDS, isolation_level=None)
    try:
        database.execute("PRAGMA synchronous = OFF")
        database.execute(TABLE)
        # Reads every row, so that damage shows now.
        database.execute("SELECT count(stamp), sum(length(faces)) FROM fonts")
    except sqlite3.Error:
        database.close()
        raise
    return database
