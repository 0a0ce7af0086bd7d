"""One self-contained HTML file from a Jinja template.

A template lies in the `templates` folder of its own package. It may extend `page.html`, which has the
blocks `title`, `style` and `body`, and a policy that lets the browser fetch nothing.
"""

import base64
import io

import jinja2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hanbeol.files import StrPath, replacing


def render(package: str, template: str, /, **values: object) -> str:
    """Every value is escaped. Hand data to a script with the `tojson` filter."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (package, __package__)]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(values)


def write_page(path: StrPath, html: str) -> None:
    with replacing(path) as draft:
        # A file name may hold bytes that are no text.
        draft.write_bytes(html.encode(errors="replace"))


def png_uri(pixels: NDArray[np.uint8]) -> str:
    """A grey [height, width] or RGB [height, width, 3] picture, for the `src` of an `img`."""
    return _uri(pixels, "png")


def jpeg_uri(pixels: NDArray[np.uint8]) -> str:
    """The same for a photo, which is many times smaller so."""
    return _uri(pixels, "jpeg", quality=85, subsampling=0)


def _uri(pixels: NDArray[np.uint8], kind: str, **options: int) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
