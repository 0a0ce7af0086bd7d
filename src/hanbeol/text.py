"""The text that a user gives: typed on the command line, or the path of a text file."""

import os
import re
import unicodedata
from pathlib import Path

from charset_normalizer import from_bytes

from hanbeol.errors import HanbeolError
from hanbeol.files import StrPath

ENCODINGS = ["utf_8", "utf_16", "cp949"]
# By default, a short text with a symbol in it (사랑해♥) is taken for a wrong decoding.
ANY_MESS = 100
# Several long novels.
LARGEST_FILE = 16 * 2**20
# A mistyped path must not pass for the text of a page.
FILE_NAME = re.compile(r"[^\n]*\S\.(txt|text|md|csv|tsv|rtf|odt|docx?|hwpx?|pdf)", re.IGNORECASE)


def read_text(text_or_path: StrPath) -> str:
    """The text itself or that of the file it names, composed (NFC) and with `\\n` ending its lines."""
    text = os.fspath(text_or_path)
    # Unlike Path's, these take a text that is too long for a name. A pipe counts as a file.
    is_file = os.path.exists(text) and not os.path.isdir(text)  # noqa: PTH110, PTH112
    if is_file or not isinstance(text_or_path, str) or FILE_NAME.fullmatch(text):
        text = _decode(Path(text))
    return unicodedata.normalize("NFC", "\n".join(text.lstrip("\ufeff").splitlines()))


def _decode(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise HanbeolError(
            f"cannot read the text file {path}: {error.strerror}. Give a text file, or the text itself"
        ) from error
    if len(data) > LARGEST_FILE:
        raise HanbeolError(f"{path} is over {LARGEST_FILE >> 20} MB: give a shorter text")
    match = from_bytes(data, cp_isolation=ENCODINGS, threshold=ANY_MESS).best()
    if match is None:
        raise HanbeolError(f"{path} is not text in UTF-8, UTF-16 or CP949: save it as plain UTF-8 text")
    return str(match)
