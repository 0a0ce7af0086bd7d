"""What goes into a way of cutting pages, and what comes out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hanbeol.glyphs.glyph import Box, Glyph


@dataclass(frozen=True, eq=False)
class Page:
    name: str
    """As a message should give it: `scan.pdf, page 2`."""
    pixels: NDArray[np.uint8]
    """[height, width, 3] RGB, opaque, and turned as its EXIF says."""


@dataclass(frozen=True, eq=False)
class Cut:
    glyph: Glyph
    """Its `char` is empty where there is no text, and its `source` says where on which page it was.

    The glyphs of one job share a frame, with one scale and one baseline over all rows and pages.
    """
    page: str
    box: Box
    """Where it lies on the page, in pixels."""
    fault: str | None = None
    """Why it is left out altogether."""
    aside: str | None = None
    """Why it is kept in a glyph folder but is no reference, as a small note or a Hanja is."""
