"""Pieces of writing with known faults, drawn by Pillow alone."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from specimens import EXAMPLE, GOTHIC, face

SIZE = 90
LINE = "바람이분다언덕"


def written(text=LINE, sizes=None, drops=None, turns=None, font=GOTHIC, vertical=False):
    """Black on white. `sizes`, `drops` (in syllables) and `turns` change single syllables."""
    pitch = round(1.25 * SIZE)
    shape = (pitch * len(text) + 2 * SIZE, 3 * SIZE)
    page = Image.new("L", shape[:: -1 if vertical else 1], 255)
    for place, char in enumerate(text):
        cell = Image.new("L", (2 * SIZE, 2 * SIZE))
        own = face(font, round(SIZE * (sizes or {}).get(place, 1)))
        ImageDraw.Draw(cell).text((SIZE, SIZE), char, 255, own, "mm")
        corner = pitch * place + SIZE // 2, round(SIZE * (0.5 + (drops or {}).get(place, 0)))
        turned = cell.rotate(-(turns or {}).get(place, 0), Image.Resampling.BICUBIC)
        page.paste(0, corner[:: -1 if vertical else 1], turned)
    return page


def middle_of(place):
    return round(1.25 * SIZE) * place + 1.5 * SIZE, 1.5 * SIZE


def handwritten():
    """A block of the example glyphs, whose font the shipped model has never seen."""
    cells = [np.asarray(Image.open(file).convert("L")) for file in sorted(EXAMPLE.glob("*.png"))]
    return Image.fromarray(np.vstack([np.hstack(cells[:5]), np.hstack(cells[5:])]))


def shaken(image, pixels, seed=0):
    rng = np.random.default_rng(seed)
    flow = ndimage.gaussian_filter(rng.standard_normal((2, image.height, image.width)), (0, 4, 4))
    places = np.indices((image.height, image.width)) + flow * pixels / flow.std()
    return Image.fromarray(ndimage.map_coordinates(np.asarray(image), places, order=1, mode="nearest"))


def blotted(image, *centres, radius=20):
    image = image.copy()
    for centre in centres:
        ImageDraw.Draw(image).circle(centre, radius, 0)
    return image


def holds(box, point):
    return box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3]
