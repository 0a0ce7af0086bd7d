"""The page that shows why: each match's specimen, with its elements under the query's."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanbeol.anatomy.boxes import Boxes
from hanbeol.anatomy.kinds import KINDS
from hanbeol.anatomy.specimen import PROBES
from hanbeol.errors import HanbeolError
from hanbeol.files import StrPath
from hanbeol.glyphs.faces import read_faces
from hanbeol.glyphs.frame import align
from hanbeol.glyphs.glyph import CELL, Glyph
from hanbeol.hangul import KS_X_1001
from hanbeol.reporting.pages import png_uri, render, write_page
from hanbeol.sampling import evenly
from hanbeol.similarity.description import ELEMENT_SHARES
from hanbeol.similarity.network import WINDOW
from hanbeol.threads import workers

if TYPE_CHECKING:
    from hanbeol.similarity.search import Match, Search

# A specimen has at most this many syllables. Only this many matches are pictured.
SPECIMEN, MOST_PICTURED = 12, 50
# Between them these show every element.
ALL_EIGHT = "가마아하"
# In pixels, for screens of twice the usual density: a syllable's cell, and an element's window.
CELL_SIDE, CROP_SIDE = 128, 112
# In pixels of that cell: the paper beside each syllable of a specimen.
BEARING = 5


class Crop(NamedTuple):
    char: str
    picture: str


class Row(NamedTuple):
    specimen: str
    crops: dict[str, Crop]


def write_report(search: "Search", path: StrPath) -> None:
    describer, own = search.index.describer, search.syllables
    # Many fonts have only the common syllables.
    common = [glyph for glyph in own if glyph.char in KS_X_1001]
    line = evenly(common if len(common) > SPECIMEN else own, SPECIMEN)
    query = Row(_specimen(line), _crops(own, describer.elements(own), {}))
    spelled = "".join(glyph.char for glyph in line) or PROBES[:SPECIMEN]
    chars = "".join(
        dict.fromkeys([*spelled, *"".join(crop.char for crop in query.crops.values()), *ALL_EIGHT])
    )

    def row(match: "Match") -> Row:
        faces = read_faces(match.path, chars)
        if not faces:
            raise HanbeolError(f"{match.path} has changed since the search: search again")
        glyphs = align(next((face for face in faces if face.name == match.name), faces[0]).glyphs)
        by_char = {glyph.char: glyph for glyph in glyphs}
        shown = [by_char[char] for char in spelled if char in by_char] or glyphs[:SPECIMEN]
        return Row(_specimen(shown), _crops(glyphs, describer.elements(glyphs), query.crops))

    with workers() as pool:
        rows = list(pool.map(row, search.matches[:MOST_PICTURED]))
    share = ELEMENT_SHARES[search.features]
    write_page(
        path,
        render(__package__, "report.html", search=search, query=query, rows=rows, kinds=KINDS, share=share),
    )


def _specimen(glyphs: Sequence[Glyph]) -> str:
    cells = []
    for glyph in glyphs:
        left, right = (round(at * CELL_SIDE / CELL) for at in (glyph.box.left, glyph.box.right))
        cells.append(glyph.cell(CELL_SIDE)[:, max(left - BEARING, 0) : right + BEARING])
    return _shown(np.hstack(cells))


def _crops(glyphs: Sequence[Glyph], boxes: Sequence[Boxes], like: dict[str, Crop]) -> dict[str, Crop]:
    """One of each kind that was found: from the same syllable as in `like`, or else the surest."""
    crops = {}
    for number, kind in enumerate(KINDS):
        found = [
            (kind.name in like and glyph.char == like[kind.name].char, round(float(score), 1), glyph, corners)
            for glyph, own in zip(glyphs, boxes, strict=True)
            for corners, _, score in zip(*own.rows(own.kinds == number), strict=True)
        ]
        if found:
            *_, glyph, corners = max(found, key=lambda each: (each[:2], -each[3][0]))
            (x, y), zoom = ((corners[:2] + corners[2:]) / 2).tolist(), CELL / WINDOW
            close = glyph.moved(zoom, CELL / 2 - x * zoom, CELL / 2 - y * zoom)
            crops[kind.name] = Crop(glyph.char, _shown(close.cell(CROP_SIDE)))
    return crops


def _shown(ink: NDArray[np.float32]) -> str:
    return png_uri((255.5 - 255 * ink).astype(np.uint8))
