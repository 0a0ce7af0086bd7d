"""What the QR code on each page says, so that a filled page needs no text beside it."""

import struct
from binascii import crc_hqx
from dataclasses import dataclass
from typing import Self

from hanbeol.errors import HanbeolError
from hanbeol.hangul import is_syllable
from hanbeol.intake.sheet.layout import CELLS

MAGIC, VERSION = b"HB", 1
# The magic, the version, the sheet's mark, the page and the number of pages. The characters follow.
HEADER = struct.Struct(">2sBHBB")
ENCODING = "utf-16-be"


@dataclass(frozen=True)
class PageCode:
    mark: int
    """The same on all pages of a sheet, and a checksum of its characters."""
    number: int
    """From 1."""
    pages: int
    chars: str
    """One for each box, row by row."""

    def encode(self) -> bytes:
        return HEADER.pack(MAGIC, VERSION, self.mark, self.number, self.pages) + self.chars.encode(ENCODING)

    @classmethod
    def decode(cls, data: bytes, source: str) -> Self | None:
        """None for a code that is not ours."""
        if len(data) < HEADER.size or not data.startswith(MAGIC):
            return None
        _, version, mark, number, pages = HEADER.unpack_from(data)
        if version != VERSION:
            raise HanbeolError(
                f"{source} is a sheet of format {version}, and this release reads {VERSION}: upgrade hanbeol"
            )
        chars = data[HEADER.size :].decode(ENCODING, errors="replace")
        printable = all(is_syllable(char) or (char.isascii() and char.isalnum()) for char in chars)
        is_sound = printable and 0 < len(chars) <= CELLS and 0 < number <= pages
        return cls(mark, number, pages, chars) if is_sound else None


def paginate(chars: str) -> list[PageCode]:
    mark, starts = crc_hqx(chars.encode(ENCODING), 0), range(0, len(chars), CELLS)
    return [
        PageCode(mark, number, len(starts), chars[at : at + CELLS]) for number, at in enumerate(starts, 1)
    ]
