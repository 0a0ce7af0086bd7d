"""Photos, scans and PDFs to pages of pixels."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from math import ceil, sqrt
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageOps, UnidentifiedImageError

from hanbeol.errors import HanbeolError
from hanbeol.files import StrPath
from hanbeol.intake.cuts import Page

MOST_PIXELS = 220_000_000
MOST_PAGES = 500
# A larger picture is reduced by a whole factor, which leaves an A3 page 300 dpi.
WORKING_PIXELS = 30_000_000

HEIC_SUFFIXES = (".heic", ".heif")
PAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".pdf", *HEIC_SUFFIXES)

PDF_DPI = 300
# The longer side of a drawn PDF page in pixels. Apps give pages any nominal size.
PDF_SIDES = (2400, 5000)


def read_pages(paths: Iterable[StrPath]) -> Iterator[Page]:
    """Each page of each file in turn. The limits are checked before any page is decoded."""
    files = page_files(paths)
    counts = [_count_pages(file) for file in files]
    if sum(counts) > MOST_PAGES:
        raise HanbeolError(
            f"{files[0]}{' and the rest' * (len(files) > 1)}: {sum(counts):,} pages, and the limit is "
            f"{MOST_PAGES}. Give fewer pages; a few are enough for a font."
        )
    namesakes = Counter(file.name for file in set(files))
    for file, count in zip(files, counts, strict=True):
        name = file.name if namesakes[file.name] == 1 else str(file)
        for index in range(count):
            image = _draw_pdf_page(file, index) if _is_pdf(file) else _decode_frame(file, index)
            yield Page(f"{name}, page {index + 1}" if count > 1 else name, np.array(image))


def page_files(paths: Iterable[StrPath]) -> list[Path]:
    """The files that `paths` name. A folder stands for its pictures and PDFs, with 2 before 10."""
    files = []
    for path in map(Path, paths):
        if not path.exists():
            raise HanbeolError(f"{path}: no such file or folder")
        if not path.is_dir():
            files.append(path)
            continue
        inside = [file for file in path.glob("[!.]*") if file.suffix.lower() in PAGE_SUFFIXES]
        if not inside:
            raise HanbeolError(f"{path}: the folder has no picture or PDF in it")
        files += sorted(inside, key=lambda file: (re.sub(r"\d+", lambda m: m[0].zfill(20), file.name), file))
    return files


def _is_pdf(file: Path) -> bool:
    return file.suffix.lower() == ".pdf"


def _count_pages(file: Path) -> int:
    if _is_pdf(file):
        with _open_pdf(file) as document:
            return len(document)
    with _open_picture(file) as image:
        _refuse_large(file, image.size)
        return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def _refuse_large(file: Path, size: tuple[int, int]) -> None:
    if size[0] * size[1] > MOST_PIXELS:
        raise HanbeolError(f"{file}: over the limit of {MOST_PIXELS // 10**6} megapixels. Scale it down.")


@contextmanager
def _open_picture(file: Path) -> Iterator[Image.Image]:
    if file.suffix.lower() in HEIC_SUFFIXES:
        if not find_spec("pillow_heif"):
            raise HanbeolError(f'{file}: HEIC needs an extra: pip install "hanbeol[heic]", or export a JPEG')
        from pillow_heif import register_heif_opener

        register_heif_opener()
    try:
        with Image.open(file) as image:
            yield image
    except (OSError, UnidentifiedImageError, ValueError) as error:
        raise HanbeolError(f"{file}: not a readable picture ({error})") from error


def _decode_frame(file: Path, index: int) -> Image.Image:
    with _open_picture(file) as opened:
        opened.seek(index)
        image = ImageOps.exif_transpose(opened).convert("RGBA")
    image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return image.reduce(ceil(sqrt(image.width * image.height / WORKING_PIXELS)))


@contextmanager
def _open_pdf(file: Path) -> Iterator[pdfium.PdfDocument]:
    try:
        with pdfium.PdfDocument(file) as document:
            yield document
    except (pdfium.PdfiumError, OSError) as error:
        if getattr(error, "err_code", None) == pdfium.raw.FPDF_ERR_PASSWORD:
            raise HanbeolError(f"{file}: the PDF has a password. Save a copy without it.") from error
        raise HanbeolError(f"{file}: not a readable PDF. Export or download it again.") from error


def _draw_pdf_page(file: Path, index: int) -> Image.Image:
    """The page as a viewer shows it, with its annotations. Its text layer is not read."""
    with _open_pdf(file) as document:
        page = document[index]
        for picture in page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
            _refuse_large(file, picture.get_px_size())
        points = max(page.get_size())
        side = min(max(points * PDF_DPI / 72, PDF_SIDES[0]), PDF_SIDES[1])
        return page.render(scale=side / points, draw_annots=True).to_pil().convert("RGB")
