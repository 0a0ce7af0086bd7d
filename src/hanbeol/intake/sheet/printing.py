"""`sheet`: choose the characters, and draw the pages as a PDF."""

import re
import string
from binascii import crc32
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import zxingcpp
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import FILL_NON_ZERO, Canvas

from hanbeol.errors import HanbeolError
from hanbeol.files import StrPath, replacing
from hanbeol.intake.sheet import layout
from hanbeol.intake.sheet.code import VERSION, PageCode, paginate
from hanbeol.intake.sheet.layout import PAPERS, Paper, Rect
from hanbeol.lettering import LABEL_FONT
from hanbeol.planning import DEFAULT_COUNT, plan

FONT = LABEL_FONT.stem
# Only greys, so that every printer gives the same sheet. 1 is white.
TEXT_GREY, NOTE_GREY, GUIDE_GREY = 0.1, 0.38, 0.68
GUIDE_WIDTH = 0.2
# At this size and depth, the tallest syllable and the lowest g stay in the prompt's square.
PROMPT_SIZE, PROMPT_BASELINE = 4.6, 3.67
TEXT_LEFT = 16.0

TITLE = "한 벌 손글씨 용지", "hanbeol handwriting sheet"
INSTRUCTIONS = [
    (
        "칸 위의 글자를 평소 글씨로 칸 안에 쓰세요. 펜은 한 가지만 쓰세요.",
        "Write each character in the box below it, in your usual hand, with one pen.",
    ),
    (
        "빈칸은 그대로 두어도 됩니다. 틀린 칸은 까맣게 칠하면 빠집니다.",
        "Boxes may stay empty. Black out a mistake, and it is left out.",
    ),
    (
        "네 모서리의 표식이 모두 나오게 찍거나 스캔하세요.",
        "Photograph or scan the page with all four corner marks in view.",
    ),
]
NEXT_STEP = "hanbeol expand photo.jpg -o my.ttf"


@dataclass(frozen=True)
class Sheet:
    chars: str
    paper: Paper = "a4"

    @property
    def pages(self) -> list[PageCode]:
        return paginate(self.chars)

    def save(self, path: StrPath) -> None:
        """Write the PDF. Only a blank sheet is replaced: a tablet saves its writing into the same file."""
        path = Path(path)
        if path.suffix.lower() != ".pdf":
            raise HanbeolError(f"{path}: a sheet is a PDF, so end its name with .pdf")
        with replacing(path) as draft:
            if path.exists() and not _is_blank_sheet(path.read_bytes()):
                raise HanbeolError(
                    f"{path} exists, and is not a blank sheet: remove it, or give another name"
                )
            draft.write_bytes(self.pdf())

    def pdf(self) -> bytes:
        pdfmetrics.registerFont(TTFont(FONT, LABEL_FONT))
        width, height = PAPERS[self.paper]
        canvas = Canvas(None, (width * mm, height * mm), invariant=True, initialFontName=FONT, lang="ko")
        canvas.setTitle(TITLE[1])
        canvas.setCreator("hanbeol")
        canvas.setViewerPreference("Duplex", "Simplex")
        for page in self.pages:
            # The layout's frame: millimetres, down from the top left of the printed area.
            canvas.translate((width - layout.AREA.width) / 2 * mm, (height + layout.AREA.height) / 2 * mm)
            canvas.scale(mm, -mm)
            _draw_marks(canvas, page)
            _draw_words(canvas, page)
            _draw_cells(canvas, page.chars)
            canvas.showPage()
        return _sealed(canvas.getpdfdata())


def sheet(
    text: StrPath | None = None,
    count: int | None = None,
    paper: Paper = "a4",
    latin: bool = False,
    digits: bool = False,
) -> Sheet:
    """A sheet for the syllables of `text`, or `count` that `plan` picks: by default, whole pages."""
    if paper not in PAPERS:
        raise HanbeolError(f"no paper is called {paper!r}: choose {' or '.join(PAPERS)}")
    extras = (string.ascii_uppercase + string.ascii_lowercase) * latin + string.digits * digits
    if text is None and count is None:
        count = DEFAULT_COUNT + -(DEFAULT_COUNT + len(extras)) % layout.CELLS
    return Sheet(plan(text, count).syllables + extras, paper)


def _sealed(pdf: bytes) -> bytes:
    """With a checksum that any later change breaks, as a comment where it moves no object."""
    body, keyword, end = pdf.rpartition(b"startxref")
    return body + b"%%blank %08x\n" % crc32(pdf) + keyword + end


def _is_blank_sheet(data: bytes) -> bool:
    return data == _sealed(re.sub(rb"%blank \w{8}\n", b"", data))


def _draw_marks(canvas: Canvas, page: PageCode) -> None:
    canvas.setFillGray(0)
    for place, pattern in zip(layout.MARKERS, layout.MARKER_PATTERNS, strict=True):
        edge = "#" * (len(pattern) + 2)
        _draw_squares(canvas, place, [edge, *(f"#{row}#" for row in pattern), edge])
    code = zxingcpp.create_barcode(page.encode(), zxingcpp.BarcodeFormat.QRCode, ec_level="M")
    image = zxingcpp.write_barcode_to_image(code, add_quiet_zones=False)
    shades: Any = memoryview(image).tolist()  # type: ignore[arg-type]
    _draw_squares(canvas, layout.CODE, ["".join(".#"[not shade] for shade in row) for row in shades])
    for x, y in layout.DOTS:
        canvas.circle(x, y, layout.DOT_RADIUS, stroke=0, fill=1)


def _draw_squares(canvas: Canvas, place: Rect, rows: list[str]) -> None:
    # One path, as separate fills leave hairlines between them.
    path, side = canvas.beginPath(), place.width / len(rows)
    for y, row in enumerate(rows):
        for run in re.finditer("#+", row):
            path.rect(place.left + run.start() * side, place.top + y * side, len(run[0]) * side, side)
    canvas.drawPath(path, stroke=0, fill=1, fillMode=FILL_NON_ZERO)


def _draw_words(canvas: Canvas, page: PageCode) -> None:
    _write(canvas, TITLE[0], TEXT_LEFT, 5.9, 7, TEXT_GREY)
    _write(canvas, TITLE[1], TEXT_LEFT + 0.2, 10.2, 3, NOTE_GREY)
    _write(canvas, f"{page.number} / {page.pages}", layout.CODE.left - 6, 5.9, 5, TEXT_GREY, anchor=1)
    for index, (korean, english) in enumerate(INSTRUCTIONS):
        y = 17 + 7.1 * index
        _write(canvas, str(index + 1), TEXT_LEFT + 0.2, y, 3, NOTE_GREY)
        _write(canvas, korean, TEXT_LEFT + 4, y, 3, TEXT_GREY)
        _write(canvas, english, TEXT_LEFT + 4, y + 3.1, 2.4, NOTE_GREY)
    y = layout.AREA.height - 4.3
    _write(canvas, NEXT_STEP, TEXT_LEFT, y, 2.8, NOTE_GREY)
    imprint = f"sheet {page.mark:04X} · page {page.number} of {page.pages} · format {VERSION}"
    _write(canvas, imprint, layout.AREA.width - TEXT_LEFT, y, 2.8, NOTE_GREY, anchor=1)


def _draw_cells(canvas: Canvas, chars: str) -> None:
    canvas.setStrokeGray(GUIDE_GREY)
    canvas.setLineWidth(GUIDE_WIDTH)
    canvas.setLineCap(1)
    for cell, char in enumerate(chars):
        canvas.lines([(line.left, line.top, line.right, line.bottom) for line in layout.guides(cell, char)])
        place = layout.prompt(cell)
        x, y = place.left + place.width / 2, place.top + PROMPT_BASELINE
        _write(canvas, char, x, y, PROMPT_SIZE, TEXT_GREY, anchor=0.5)


def _write(
    canvas: Canvas, text: str, x: float, y: float, size: float, grey: float, anchor: float = 0
) -> None:
    """`y` is the baseline, and `anchor` is the share of the text that lies left of `x`."""
    line = canvas.beginText()
    line.setTextTransform(1, 0, 0, -1, x - anchor * pdfmetrics.stringWidth(text, FONT, size), y)
    line.setFont(FONT, size)
    line.setFillGray(grey)
    line.textOut(text)
    canvas.drawText(line)
