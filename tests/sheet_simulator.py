"""Fill our sheet with glyphs, print it, and photograph it, all from a seed."""

import io
from collections import Counter
from dataclasses import dataclass, replace

import cv2
import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from hanbeol.hangul import is_syllable
from hanbeol.intake.sheet import layout
from hanbeol.intake.sheet.printing import Sheet

# Pixels a millimetre of the simulated paper.
SCALE = 12
# The light that each ink lets through, in red, green and blue.
PENS = {
    "black": (0.1, 0.1, 0.12),
    "blue": (0.15, 0.25, 0.7),
    "red": (0.85, 0.15, 0.18),
    "green": (0.15, 0.6, 0.3),
    "orange": (0.98, 0.6, 0.15),
    "pencil": (0.52, 0.52, 0.54),
}


@dataclass(frozen=True)
class Camera:
    megapixels: float = 3
    tilt: float = 0  # degrees from straight down
    lean: float = 0  # degrees: the direction of the tilt
    turn: float = 0  # degrees about the lens's axis
    curl: float = 0  # millimetres that the paper's corners rise
    shadow: float = 0  # the share of the light that it takes
    blur: float = 0.05  # millimetres on the paper, as a Gaussian's deviation
    noise: float = 2
    quality: int = 90
    seed: int = 0

    @classmethod
    def random(cls, rng, **fixed):
        camera = cls(
            tilt=rng.uniform(0, 30),
            lean=rng.uniform(0, 360),
            turn=90 * rng.integers(4) + rng.uniform(-12, 12),
            curl=rng.uniform(0, 20),
            shadow=rng.uniform(0, 0.6),
            blur=rng.uniform(0.05, 0.2),
            noise=rng.uniform(1, 4),
            quality=int(rng.integers(50, 96)),
            seed=int(rng.integers(2**31)),
        )
        return replace(camera, **fixed)


def printed(sheet):
    """Each page as the light that it reflects, from 0 to 1."""
    pages = pdfium.PdfDocument(sheet.pdf())
    return [
        np.array(page.render(SCALE * 25.4 / 72, grayscale=True).to_pil()) / np.float32(255) for page in pages
    ]


def on_paper(page, rect):
    """The pixels of a printed page that a rectangle of the layout covers."""
    top = round((page.shape[0] - layout.AREA.height * SCALE) / 2 + rect.top * SCALE)
    left = round((page.shape[1] - layout.AREA.width * SCALE) / 2 + rect.left * SCALE)
    return slice(top, top + round(rect.height * SCALE)), slice(left, left + round(rect.width * SCALE))


def handwrite(page, chars, glyphs, rng, size=12.0, wander=1.5):
    """The page's ink, and each character's. Boxes with no glyph stay empty. Lengths are in mm."""
    ink, truth = np.zeros(page.shape, np.float32), {}
    usual = np.median([glyph.box.side for glyph in glyphs if is_syllable(glyph.char)])
    glyphs = {glyph.char: glyph for glyph in glyphs}
    for cell, char in enumerate(chars):
        if char not in glyphs:
            continue
        place = ink[on_paper(page, layout.box(cell).grown(5))]
        height, width = glyphs[char].pixels.shape
        # Nobody writes much larger than the box.
        zoom = rng.uniform(0.92, 1.08) * size * SCALE * glyphs[char].pitch / usual
        zoom = min(zoom, (layout.BOX_SIDE + 1 - wander) * SCALE / max(height, width))
        warp = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-4, 4), zoom)
        warp[:, 2] += (len(place) - np.array([width, height])) / 2 + rng.uniform(-wander, wander, 2) * SCALE
        truth[char] = cv2.warpAffine(glyphs[char].ink, warp, place.shape)
        np.maximum(place, truth[char], out=place)
    return ink, truth


def inked(page, ink, pen, rng):
    """The page in RGB with the ink on it."""
    if pen == "pencil":
        pressure = _smooth_noise(rng, ink.shape, 6 * SCALE, 0.1) + _smooth_noise(rng, ink.shape, 2, 0.15)
        ink = ink * (1 + pressure).clip(0, 1.5)
    channels = [cv2.convertScaleAbs(page * (1 - ink * (1 - through)), alpha=255) for through in PENS[pen]]
    return cv2.merge(channels)


def photograph(paper, camera):
    """JPEG bytes of the paper on a table."""
    rng = np.random.default_rng(camera.seed)
    height = round((camera.megapixels * 1e6 * 4 / 3) ** 0.5)
    shape = (height * 3 // 4, height) if round(camera.turn / 90) % 2 else (height, height * 3 // 4)
    where = _paper_under_pixels(paper.shape, shape, camera, rng)
    # A photo is never sharper than its pixels.
    pixel = paper.shape[0] / height * 1.2
    soft = cv2.GaussianBlur(paper, (0, 0), np.hypot(camera.blur * SCALE, 0.4 * pixel))
    table = cv2.add(_smooth_noise(rng, shape, (60, 4), 14), float(rng.uniform(40, 200)))
    photo = cv2.merge([cv2.convertScaleAbs(table, alpha=share) for share in (1, 0.8, 0.6)])
    cv2.remap(soft, where, None, cv2.INTER_LINEAR, photo, cv2.BORDER_TRANSPARENT)
    light, grain = _light(shape, camera, rng), rng.standard_normal(shape, np.float32) * camera.noise
    tints = 0.92, rng.uniform(0.84, 0.92), rng.uniform(0.7, 0.92)
    lit = [
        cv2.convertScaleAbs(c * light * tint + grain) for c, tint in zip(cv2.split(photo), tints, strict=True)
    ]
    file = io.BytesIO()
    Image.fromarray(cv2.merge(lit)).save(file, "JPEG", quality=camera.quality)
    return file.getvalue()


def _paper_under_pixels(paper_shape, shape, camera, rng):
    """For each pixel of the photo, the pixel of the paper that it sees: a pinhole over a bent sheet."""
    half = np.array(paper_shape[1::-1]) / SCALE / 2
    bow, ripple = rng.uniform(0, np.pi), rng.uniform(0, 2 * np.pi)

    def rise(points):
        along = points.clip(-1.1 * half, 1.1 * half) @ (np.cos(bow), np.sin(bow))
        along /= half @ np.abs((np.cos(bow), np.sin(bow)))
        return camera.curl * (along**2 + 0.1 * np.sin(6 * along + ripple))

    lean = np.radians(camera.lean)
    tilt = cv2.Rodrigues(np.radians(camera.tilt) * np.array([np.cos(lean), np.sin(lean), 0]))[0]
    rotation = cv2.Rodrigues(np.array([0, 0, np.radians(camera.turn)]))[0] @ tilt
    eye = rotation.T @ (0, 0, -350)
    corners = half * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    seen = (np.column_stack([corners, -rise(corners)]) - eye) @ rotation.T
    seen = seen[:, :2] / seen[:, 2:]
    focal = rng.uniform(0.85, 0.98) * min(shape[::-1] / np.ptp(seen, axis=0))
    step = 8
    xs, ys = ((np.arange(-(-side // step)) + 0.5) * step - side / 2 for side in shape[::-1])
    view = np.stack(np.meshgrid(xs, ys), -1) / focal + (seen.min(0) + seen.max(0)) / 2
    rays = np.dstack([view, np.ones(view.shape[:2])]) @ rotation
    heights = np.zeros(rays.shape[:2])
    for _ in range(6):
        points = eye[:2] + rays[..., :2] * ((-heights - eye[2]) / rays[..., 2])[..., None]
        heights = rise(points)
    where = cv2.resize(((points + half) * SCALE).astype(np.float32), None, fx=step, fy=step)
    return where[: shape[0], : shape[1]]


def _light(shape, camera, rng):
    """Uneven light, and the shadow of a phone with a fairly sharp edge."""
    small = np.zeros((shape[0] // 8, shape[1] // 8), np.float32)
    centre, axes = rng.uniform(0.1, 0.9, 2) * small.shape[::-1], rng.uniform(0.3, 0.9, 2) * len(small)
    cv2.ellipse(small, (centre.tolist(), axes.tolist(), rng.uniform(0, 180)), camera.shadow, -1)
    small = cv2.GaussianBlur(small, (0, 0), rng.uniform(0.003, 0.03) * len(small))
    return cv2.resize(
        (1 - small) * (0.95 + _smooth_noise(rng, small.shape, len(small) // 2, 0.05)), shape[::-1]
    )


def _smooth_noise(rng, shape, grain, deviation):
    coarse = rng.standard_normal(np.array(shape) // grain + 2, np.float32) * deviation
    return cv2.resize(coarse, shape[::-1])


def difference(glyph, truth, tolerance=0.35):
    """The shares of the true ink that is lost, and of the cut ink that is extra, beyond `tolerance` mm."""
    reach = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(tolerance * SCALE) + 1,) * 2)
    got = cv2.resize(glyph.ink, None, fx=glyph.pitch, fy=glyph.pitch)
    canvas = np.pad(truth, max(got.shape))
    _, _, _, (left, top) = cv2.minMaxLoc(cv2.matchTemplate(canvas, got, cv2.TM_CCORR))
    placed = np.zeros_like(canvas)
    placed[top : top + got.shape[0], left : left + got.shape[1]] = got
    want, have = (canvas > 0.5).view(np.uint8), (placed > 0.5).view(np.uint8)
    lost, extra = want > cv2.dilate(have, reach), have > cv2.dilate(want, reach)
    return float(lost.sum() / want.sum()), float(extra.sum() / max(1, have.sum()))


def is_right(glyph, truth):
    return glyph.char in truth and max(difference(glyph, truth[glyph.char])) < 0.02


def trial(folder, glyphs, seed, megapixels):
    """Fill a page with some of the glyphs and photograph it. Gives the file and the true ink."""
    rng = np.random.default_rng(seed)
    chosen = [glyphs[at] for at in rng.permutation(len(glyphs))[: layout.CELLS]]
    sheet = Sheet("".join(glyph.char for glyph in chosen), list(layout.PAPERS)[seed % 2])
    (page,) = printed(sheet)
    written = [glyph for glyph in chosen if rng.random() > 0.05]
    ink, truth = handwrite(page, sheet.chars, written, rng, size=rng.uniform(9, 15), wander=1.8)
    paper = inked(page, ink, list(PENS)[(seed + seed // len(PENS)) % len(PENS)], rng)
    photo = folder / f"photo-{seed}.jpg"
    photo.write_bytes(photograph(paper, Camera.random(rng, megapixels=megapixels)))
    return photo, truth


def score(cutting, truth):
    """Of the written boxes: how many are right, dropped by name, and wrong or lost in silence."""
    right = sum(is_right(glyph, truth) for glyph in cutting.references)
    named = sum(cut.glyph.char in truth for cut in cutting.cuts if cut.fault)
    invented = sum(glyph.char not in truth for glyph in cutting.references)
    return Counter(written=len(truth), right=right, named=named, silent=len(truth) - right - named + invented)
