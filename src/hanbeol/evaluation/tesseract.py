"""Legibility by an outside judge: Tesseract's Korean model, where it is installed."""

import io
import os
import subprocess
from collections.abc import Sequence

import numpy as np
from PIL import Image

from hanbeol.errors import HanbeolError
from hanbeol.evaluation.cells import Cells, Values

# Each page is one character.
COMMAND = ("tesseract", "stdin", "stdout", "-l", "kor", "--psm", "10")
PATIENCE, SECONDS_A_GLYPH = 60, 1
REMEDY = "install it with its Korean data (tesseract-ocr-kor on Debian)"


def tesseract_hits(chars: Sequence[str], cells: Cells) -> Values:
    """1 for each glyph that it reads as its own syllable, and otherwise 0."""
    first, *others = (Image.fromarray(255 - cell) for cell in cells)
    tiff = io.BytesIO()
    first.save(tiff, "TIFF", save_all=True, append_images=others)
    try:
        done = subprocess.run(
            COMMAND,
            input=tiff.getvalue(),
            capture_output=True,
            check=True,
            timeout=PATIENCE + SECONDS_A_GLYPH * len(cells),
            # Its threads only get in each other's way on pictures this small.
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        )
    except FileNotFoundError as error:
        raise HanbeolError(f"Tesseract is not installed: {REMEDY}") from error
    except (OSError, subprocess.SubprocessError) as error:
        raise HanbeolError(f"Tesseract failed ({error}): {REMEDY}") from error
    pages = done.stdout.decode(errors="replace").split("\f")
    if len(pages) < len(chars):
        raise HanbeolError(f"Tesseract read only {len(pages)} of {len(chars)} glyphs: {REMEDY}")
    return np.array([page.strip() == char for char, page in zip(chars, pages, strict=False)], float)
