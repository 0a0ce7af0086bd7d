"""Which syllables a font was made from. They are in it as drawn, so a fair score leaves them out.

The record is JSON under a private tag of the OpenType `meta` table. A UFO has that table in its lib.
"""

import json
from collections.abc import Iterable

from fontTools.ttLib import TTFont, newTable

from hanbeol.errors import HanbeolError
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import is_syllable

TAG, VERSION = "HNBL", 1
UFO_META = "public.openTypeMeta"


def record_of(references: Iterable[Glyph], base: FontFile | None) -> str:
    """Of a completed font that is itself ours, only what it was made from counts."""
    earlier = recorded_references(base) if base else ""
    chars = {glyph.char for glyph in references if not (base and earlier and glyph.source == str(base.path))}
    syllables = "".join(sorted(filter(is_syllable, chars | set(earlier))))
    return json.dumps({"version": VERSION, "references": syllables}, ensure_ascii=False)


def write_record(font: TTFont, record: str) -> None:
    if "meta" not in font:
        font["meta"] = newTable("meta")
    font["meta"].data[TAG] = record.encode()


def recorded_references(font: FontFile) -> str:
    """Empty for a font that is not ours."""
    tables = font.tables()
    try:
        if "meta" not in tables or TAG not in tables["meta"].data:
            return ""
        record = json.loads(tables["meta"].data[TAG])
        if record["version"] == VERSION:
            return "".join(filter(is_syllable, record["references"]))
    except Exception as error:  # fontTools raises whatever its parser meets.
        raise HanbeolError(f"{font.path} has a damaged meta table: {error!r}") from error
    raise HanbeolError(
        f"{font.path} records its references in format {record['version']}, "
        f"and this hanbeol reads {VERSION}: upgrade it"
    )
