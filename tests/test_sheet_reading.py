"""Filled sheets, as printers, pens, scanners, phones and tablets leave them."""

import io
import random
from collections import Counter

import cv2
import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image
from sheet_simulator import (
    SCALE,
    Camera,
    handwrite,
    inked,
    is_right,
    on_paper,
    photograph,
    printed,
    score,
    trial,
)
from specimens import NANUM

import hanbeol
from hanbeol import HanbeolError
from hanbeol.glyphs.fonts import FontFile
from hanbeol.hangul import KS_X_1001
from hanbeol.intake.cuts import Page
from hanbeol.intake.pages import read_pages
from hanbeol.intake.sheet import cells, faults, layout
from hanbeol.intake.sheet.locating import locate
from hanbeol.intake.sheet.printing import Sheet

CHARS = "가늪뷔쫓홍읽왜뚫믐예값쉼과릴꽃짜AEgij7"


@pytest.fixture(scope="module")
def blank():
    return printed(Sheet(CHARS))[0]


@pytest.fixture(scope="module")
def writing(blank):
    glyphs = FontFile(NANUM / "NanumBarunGothic.ttf").draw(CHARS)
    return handwrite(blank, CHARS, glyphs, np.random.default_rng(0), size=13, wander=1)


def filled(page, ink, pen="black"):
    return inked(page, ink, pen, np.random.default_rng(0))


def shot(paper, **settings):
    return np.array(Image.open(io.BytesIO(photograph(paper, Camera(**settings)))))


def read(pixels):
    page = Page("page", pixels)
    (placement,) = locate(page)
    return cells.cut_cells(page, placement)


def right_chars(sheet, truth):
    return "".join(cut.glyph.char for cut in sheet.cuts if not cut.fault and is_right(cut.glyph, truth))


def test_99_percent_of_photographed_cells_are_right_and_none_wrong_in_silence(tmp_path):
    total = Counter()
    for seed, name in enumerate(["NanumBarunGothic", "NanumMyeongjoBold", "NanumSquareRoundR"] * 2):
        glyphs = FontFile(NANUM / f"{name}.ttf").draw(random.Random(seed).sample(KS_X_1001, layout.CELLS))
        photo, truth = trial(tmp_path, glyphs, seed, megapixels=3)
        total.update(score(hanbeol.cut(photo), truth))
    assert total["written"] > 300
    assert total["right"] >= 0.99 * total["written"]
    assert total["silent"] == 0


def test_the_measure_fails_a_lost_stroke_and_a_guide(blank, writing):
    ink, truth = writing
    glyph = read(filled(blank, ink)).cuts[0].glyph
    ruled, clipped = truth["가"].copy(), truth["가"].copy()
    ruled[40:44, 60:260], clipped[:, 210:] = 1, 0
    assert [is_right(glyph, {"가": each}) for each in (truth["가"], ruled, clipped)] == [True, False, False]


@pytest.mark.parametrize("printer", ["dark", "halftone", "copier"])
def test_strokes_across_guides_stay_whole(blank, writing, printer):
    ink, truth = writing
    rows, columns = np.ogrid[: blank.shape[0], : blank.shape[1]]
    screen = np.array([[0.1, 0.5, 0.3], [0.7, 0.9, 0.6], [0.2, 0.8, 0.4]])[rows % 3, columns % 3]
    page = {"dark": blank**2, "halftone": blank > screen, "copier": blank > 0.85}[printer].astype(np.float32)
    over_the_edge = np.roll(ink, (3 * SCALE, 3 * SCALE), (0, 1))
    paper = filled(page, over_the_edge, "black" if printer == "copier" else "pencil")
    assert right_chars(read(shot(paper, tilt=10, turn=180, megapixels=4)), truth) == CHARS


def test_size_and_height_in_the_box_are_kept_at_any_print_scale(blank, writing):
    paper = filled(blank, writing[0])
    small = np.rot90(cv2.resize(paper, None, fx=0.4, fy=0.36, interpolation=cv2.INTER_AREA)).copy()
    boxes = [[cut.glyph.box for cut in read(pixels).cuts] for pixels in (paper, small)]
    assert np.abs(np.subtract(*boxes)).max() <= 0.3 * SCALE


def test_spoilt_boxes_are_named_and_the_rest_kept(blank, writing):
    ink, truth = writing
    ink = ink.copy()
    ink[on_paper(blank, layout.box(1).grown(2))] = 0
    ink[on_paper(blank, layout.box(2).grown(-2))] = 1
    ink[on_paper(blank, layout.Rect(layout.box(4).left + 8, layout.box(4).top + 8, 22, 0.6))] = 1
    ink[on_paper(blank, layout.Rect(layout.box(7).left + 3, layout.box(7).top - 4, 0.6, 12))] = 1
    paper = filled(blank, ink, "blue")
    thumb = layout.Rect(-12, layout.box(8).top + 1, 28, 15)
    paper[on_paper(blank, thumb)] = (215, 160, 130)
    paper[on_paper(blank, layout.MARKERS[3].grown(2))] = 200
    sheet = read(shot(paper, tilt=20, curl=15))
    assert sheet.empty == "늪"
    assert {cut.glyph.char: cut.fault for cut in sheet.cuts if cut.fault} == {
        "뷔": faults.BLACKED_OUT,
        "홍": faults.CROSSED,
        "읽": faults.CROSSED,
        "뚫": faults.CLIPPED,
        "믐": faults.HIDDEN,
    }
    assert right_chars(sheet, truth) == "가쫓왜" + CHARS[9:]


def test_a_blank_sheet_in_deep_shadow_gives_no_glyph(blank):
    sheet = read(shot(filled(blank, 0 * blank), shadow=0.7, noise=5))
    assert (sheet.cuts, sheet.empty) == ([], CHARS)


def test_a_dark_or_blurred_photo_is_refused(blank, writing):
    paper = filled(blank, writing[0], "pencil")
    with pytest.raises(HanbeolError, match="too dark"):
        read(shot(paper // 9, noise=3))
    with pytest.raises(HanbeolError, match="too blurred"):
        read(shot(paper, blur=0.6, megapixels=1))


def test_two_sheets_in_a_picture_are_both_found_and_one_underneath_is_not(blank):
    paper = filled(blank, 0 * blank)[::2, ::2]
    assert [len(found.dots) for found in locate(Page("", np.hstack([paper, paper])))] == [72, 72]
    pile = np.pad(paper, ((0, 200), (0, 200), (0, 0)))
    pile[200:, 200:] = paper
    assert [len(found.dots) for found in locate(Page("", pile))] == [72]


def test_ink_annotations_from_a_tablet(tmp_path):
    document = pdfium.PdfDocument(Sheet("가L").pdf())
    page, points = document[0], 72 / 25.4
    left, top = (210 - layout.AREA.width) / 2 + layout.box(1).left, (297 + layout.AREA.height) / 2
    top -= layout.box(1).top
    corners = [((left + x) * points, (top - y) * points) for x, y in [(5, 3), (5, 12), (12, 12)]]
    annotation = pdfium.raw.FPDFPage_CreateAnnot(page, pdfium.raw.FPDF_ANNOT_INK)
    pdfium.raw.FPDFAnnot_AddInkStroke(annotation, (pdfium.raw.FS_POINTF * 3)(*corners), 3)
    pdfium.raw.FPDFAnnot_SetRect(annotation, pdfium.raw.FS_RECTF(0, 842, 595, 0))
    pdfium.raw.FPDFPage_CloseAnnot(annotation)
    document.save(tmp_path / "tablet.pdf")
    (drawn,) = read_pages([tmp_path / "tablet.pdf"])
    sheet = read(drawn.pixels)
    ((char, box),) = [(cut.glyph.char, cut.glyph.box) for cut in sheet.cuts if not cut.fault]
    assert (char, sheet.empty) == ("L", "가")
    assert (box.right - box.left, box.bottom - box.top) == pytest.approx((7 * SCALE, 9 * SCALE), abs=5)


def test_boxes_out_of_focus_are_named(blank, writing):
    paper = filled(blank, writing[0])
    far_side = on_paper(blank, layout.Rect(layout.DOTS[6][0] - 3, layout.GRID.top - 3, 55, 100))
    paper[far_side] = cv2.GaussianBlur(paper[far_side], (0, 0), 0.65 * SCALE)
    found = [cut.fault for cut in read(paper).cuts]
    assert (found[:5], found[6:8]) == ([None] * 5, [faults.BLURRED] * 2)
