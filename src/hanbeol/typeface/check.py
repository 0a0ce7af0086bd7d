"""Every way in which a font would fail a Korean user."""

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import uharfbuzz as hb
from fontTools.ttLib import TTFont

from hanbeol.files import StrPath
from hanbeol.glyphs.fonts import FontFile
from hanbeol.hangul import KS_X_1001, LONE_JAMO, SYLLABLES, is_korean_text, is_syllable
from hanbeol.typeface import names
from hanbeol.typeface.metrics import SYLLABLES_RANGE, WANSUNG_PAGE

JOHAB_PAGE = 21
RESTRICTED, BITMAPS_ONLY = 0x0002, 0x0200
# Printable ASCII but for the space and PostScript's ten delimiters, as the OpenType `name` table requires.
POSTSCRIPT_NAME = re.compile(r"(?:(?![\[\](){}<>/%])[!-~]){1,63}")
USUAL_CHARACTERS = {
    "letters and digits": string.ascii_letters + string.digits,
    "punctuation": string.punctuation + "·…“”‘’「」₩",
    "lone jamo": LONE_JAMO,
}


@dataclass(frozen=True)
class Finding:
    code: str
    message: str


@dataclass(frozen=True)
class Report:
    font: str
    syllables: int
    """How many of the 11,172 have ink."""
    errors: list[Finding]
    notes: list[Finding]

    @property
    def ok(self) -> bool:
        return not self.errors


class _Error(Finding):
    pass


def check(font: StrPath) -> Report:
    """Examine a TTF, OTF, TTC, WOFF, WOFF2 or UFO."""
    file = FontFile(Path(font))
    tables, findings = file.tables(), list[Finding]()
    for examine in _coverage, _line, _bits, _names, _shaping:
        try:
            findings += examine(file, tables)
        except Exception as error:  # noqa: BLE001 (fontTools raises whatever its parser meets)
            findings.append(_Error("damaged", f"a table is missing or damaged: {error}"))
    findings = list(dict.fromkeys(findings))
    errors: list[Finding] = [finding for finding in findings if isinstance(finding, _Error)]
    notes = [finding for finding in findings if not isinstance(finding, _Error)]
    return Report(str(font), sum(map(is_syllable, file.inked)), errors, notes)


def _coverage(file: FontFile, _: TTFont) -> Iterator[Finding]:
    missing = [char for char in SYLLABLES if char not in file.glyph_ids]
    if missing:
        common = len(set(missing) & set(KS_X_1001))
        yield _Error("missing", f"missing syllables, {common:,} of them common (KS X 1001): {_some(missing)}")
    if blank := [char for char in SYLLABLES if char in file.glyph_ids and char not in file.inked]:
        yield _Error("blank", f"syllables that are mapped, but blank or a placeholder: {_some(blank)}")
    if stuck := [char for char in file.inked if is_syllable(char) and file.advance(char) <= 0]:
        yield _Error("no-advance", f"syllables with no width, which print over the next: {_some(stuck)}")
    for kind, chars in USUAL_CHARACTERS.items():
        if lacking := [char for char in chars if char not in file.inked]:
            yield Finding(
                "lacks-characters", f"{kind} that will come from another font or be blank: {_some(lacking)}"
            )
    for char, title in (" ", "space"), ("\xa0", "no-break space"):
        if char not in file.glyph_ids:
            yield Finding("lacks-space", f"there is no {title}")
    if not file.has_notdef:
        yield Finding("blank-notdef", ".notdef is blank, so a missing character leaves no mark")


def _line(file: FontFile, tables: TTFont) -> Iterator[Finding]:
    def beyond(above: int, below: int) -> list[str]:
        return [c for c, e in file.inked.items() if e.y_bearing > above or e.y_bearing + e.height < -below]

    os2, line = tables["OS/2"], tables["hhea"]
    clipped, limits = (
        beyond(os2.usWinAscent, os2.usWinDescent),
        f"{os2.usWinAscent} up, {os2.usWinDescent} down",
    )
    if syllables := [char for char in clipped if is_syllable(char)]:
        yield _Error("clipped", f"syllables that Windows clips (usWin metrics: {limits}): {_some(syllables)}")
    if others := [char for char in clipped if not is_syllable(char) and char.isprintable()]:
        yield Finding("clipped-others", f"other characters that Windows clips: {_some(others)}")
    if tall := [char for char in beyond(line.ascent, -line.descent) if is_korean_text(char)]:
        yield Finding(
            "outside-line", f"characters that reach out of the hhea line, which macOS uses: {_some(tall)}"
        )


def _bits(_: FontFile, tables: TTFont) -> Iterator[Finding]:
    os2, effect = tables["OS/2"], "so Word and 한글 will not use the font for Korean"
    if not (os2.version and os2.getCodePageRanges() & {WANSUNG_PAGE, JOHAB_PAGE}):
        yield _Error("code-page", f"no Korean code-page bit (OS/2 bit {WANSUNG_PAGE}), {effect}")
    if SYLLABLES_RANGE not in os2.getUnicodeRanges():
        yield _Error(
            "unicode-range", f"no Hangul Syllables Unicode-range bit (OS/2 bit {SYLLABLES_RANGE}), {effect}"
        )
    if os2.fsType & 0xF == RESTRICTED or os2.fsType & BITMAPS_ONLY:
        yield Finding("embedding", "its embedding flags (fsType) forbid putting it in a PDF")


def _names(_: FontFile, tables: TTFont) -> Iterator[Finding]:
    records = [record for record in tables["name"].names if record.platformID == names.WINDOWS]

    def texts(name_id: int) -> list[str]:
        return [text for r in records if r.nameID == name_id and (text := r.toUnicode("replace").strip())]

    needed = {
        names.FAMILY: "family",
        names.STYLE: "style",
        names.FULL_NAME: "full",
        names.POSTSCRIPT: "PostScript",
    }
    for name_id, title in needed.items():
        if not texts(name_id):
            yield _Error("name-missing", f"there is no {title} name (name ID {name_id}) for Windows")
    for text in texts(names.POSTSCRIPT):
        if not POSTSCRIPT_NAME.fullmatch(text):
            yield _Error(
                "postscript-name",
                f"the PostScript name {text!r} must be at most 63 ASCII characters, "
                "with no space or []{}()<>/%",
            )
    for text in texts(names.FAMILY):
        if len(text) > names.LONGEST_FAMILY:
            yield Finding(
                "long-name",
                f"the family name {text!r} is over {names.LONGEST_FAMILY} characters, which Word cuts short",
            )
    for language, title in (names.ENGLISH, "English"), (names.KOREAN, "Korean"):
        if not any(record.nameID == names.FAMILY and record.langID == language for record in records):
            yield Finding("name-language", f"there is no {title} family name")
    if tables["name"].getDebugName(names.LICENCE) is None:
        yield Finding("no-licence", "it does not state a licence")


def _shaping(file: FontFile, _: TTFont) -> Iterator[Finding]:
    def shaped(text: str) -> list[int]:
        buffer = hb.Buffer()
        buffer.add_str(text)
        buffer.guess_segment_properties()
        hb.shape(file.shaper, buffer)
        return [glyph.codepoint for glyph in buffer.glyph_infos]

    present = [char for char in file.inked if is_syllable(char)]
    if apart := [char for char in present if shaped(unicodedata.normalize("NFD", char)) != shaped(char)]:
        yield Finding("decomposed", f"syllables that look different in decomposed text: {_some(apart)}")


def _some(chars: Iterable[str], count: int = 8) -> str:
    chars = list(chars)
    return " ".join(chars[:count]) + (f" and {len(chars) - count:,} more" if len(chars) > count else "")
