"""The one picture of a character: its own pixels, and the shade that tells its ink from its paper."""

from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hanbeol.augmentation.presets import Dimensions
from hanbeol.errors import HanbeolError
from hanbeol.glyphs.ink import pen_width
from hanbeol.glyphs.picture import Mask, Picture

# From 0 to 1 for colours. OpenCV's stubs do not keep the element type.
Values = NDArray[Any]

LEAST_SIDE, MOST_SIDE = 8, 4096
# Transparent pixels have any colour, so the channels are multiplied by alpha while they are worked on.
PREMULTIPLIED = {"LA": "La", "RGBA": "RGBa"}
# Blurs to try on grainy paper, in pixels of a picture 128 across, until its noise is this share of the ink.
GRAINS, QUIET = (0, 0.8, 1.3, 2.0, 3.0), 0.1
# A thinner pen than this, in pixels, may take a picture to twice the networks' usual size.
THINNEST_PEN = 2.5
# What a frame holds is a bar, and not the hole of a ㅁ, if it is this many times as long as it is wide.
BAR = 2.5


@dataclass(frozen=True, eq=False)
class Source:
    mode: str
    """Pillow's: 1, L, LA, RGB, RGBA or I;16."""
    pixels: Values
    """[height, width, channels], from 0 to 1."""
    shade: Values
    """At the networks' size, with paper at 0 and ink at 1, whatever their colours."""
    ink_colour: Values
    """What a shade of 1 adds to each channel."""
    grain: float
    """The blur, in the shade's pixels, that keeps the paper's texture from passing for ink."""
    tones: tuple[Values, Values]
    """The least and the greatest value of each channel."""
    is_two_tone: bool

    @classmethod
    def of(cls, image: Image.Image, dimensions: Dimensions) -> Self:
        refuse_size(image)
        return cls.from_pixels(*_values(image), dimensions)

    @classmethod
    def from_pixels(cls, mode: str, pixels: Values, dimensions: Dimensions) -> Self:
        shape = pixels.shape[:2]
        fitting = dimensions.largest / max(shape)
        near = rescaled(pixels, _zoomed(shape, min(2 * fitting, 1)))
        is_ink, grain = _ink(near, mode)
        legible = THINNEST_PEN / pen_width(is_ink) * len(near) / len(pixels)
        enlarged = min(dimensions.smallest / min(shape), fitting)
        shade, ink_colour = _shade(near, is_ink, grain)
        shade = rescaled(shade, _zoomed(shape, max(min(fitting, 1), min(legible, 2 * fitting, 1), enlarged)))
        low, high = pixels.min((0, 1)), pixels.max((0, 1))
        is_two_tone = pixels.shape[2] == 1 and bool(((pixels == low) | (pixels == high)).all())
        source = cls(
            mode, pixels, shade, ink_colour, grain * len(shade) / len(near), (low, high), is_two_tone
        )
        if not source.solid(shade).any():
            raise HanbeolError("its strokes are too fine for its size: crop it to the character")
        return source

    def solid(self, shade: Values) -> Mask:
        """Where a shade of this source, or of a sample of it, is ink."""
        return np.asarray(_blurred(shade, self.grain) > 0.5)

    def image(self, pixels: Values) -> Image.Image:
        """In the source's own mode, and within its own range of tones."""
        low, high = self.tones
        pixels = np.where(2 * pixels > low + high, high, low) if self.is_two_tone else pixels.clip(low, high)
        return image_of(self.mode, pixels)


def refuse_size(image: Image.Image) -> None:
    if min(image.size) < LEAST_SIDE or max(image.size) > MOST_SIDE:
        raise HanbeolError(
            f"it is {image.width:,} by {image.height:,} pixels: "
            f"give one character, from {LEAST_SIDE} to {MOST_SIDE:,} pixels a side"
        )


def _values(image: Image.Image) -> tuple[str, Values]:
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image.convert("F")), posinf=0).clip(0)
        # Only 16 bits say what their range is.
        highest = 65535 if image.mode.startswith("I;16") else max(float(values.max()), 1)
        return "I;16", values[..., None] / np.float32(highest)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    values = np.asarray(image.convert(mode).convert(PREMULTIPLIED.get(mode, mode)), np.float32)
    return "1" if (image.mode, mode) == ("1", "L") else mode, np.atleast_3d(values / 255)


def image_of(mode: str, pixels: Values) -> Image.Image:
    if mode == "I;16":
        return Image.fromarray(np.rint(pixels[..., 0] * 65535).astype(np.uint16))
    data = np.rint(pixels * 255).astype(np.uint8).tobytes()
    image = Image.frombytes("L" if mode == "1" else PREMULTIPLIED.get(mode, mode), pixels.shape[1::-1], data)
    return image.convert(mode, dither=Image.Dither.NONE)


def on_grey(image: Image.Image) -> Image.Image:
    """In RGB, to be shown or measured. Ink of any tone shows against the grey behind what is transparent."""
    mode, pixels = _values(image)
    if mode in PREMULTIPLIED:
        pixels = pixels[..., :-1] + (1 - pixels[..., -1:]) / 2
    return image_of("RGB", np.broadcast_to(pixels, (*pixels.shape[:2], 3)))


def _ink(pixels: Values, mode: str) -> tuple[Mask, float]:
    """Where the ink is, and the least blur that shows it clearly."""
    found = None
    for grain in np.multiply(GRAINS, max(*pixels.shape[:2], 64) / 128):
        picture = Picture.of(image_of("L" if mode == "1" else mode, _blurred(pixels, grain)))
        if picture is None:
            continue
        is_light = picture.dark_border > 0.5
        if is_light != (picture.dark_area > 0.5) and not _is_framed_bar(picture):
            # A tight ㅁ is all border, and a bold character is most of its picture. Ink is the thinner part.
            is_light = _thickness(~picture.is_dark) < _thickness(picture.is_dark)
        is_ink = ~picture.is_dark if is_light else picture.is_dark
        paper = picture.darkness[~is_ink]
        noise = 1.5 * np.median(np.abs(paper - np.median(paper)))
        found = is_ink, float(grain)
        if noise < QUIET * abs(np.median(picture.darkness[is_ink]) - np.median(paper)):
            break
    if found is None:
        raise HanbeolError("blank: no ink stands out from the paper")
    return found


def _is_framed_bar(picture: Picture) -> bool:
    """As a ㅡ or an i with a narrow margin is. Its paper is thinner than its ink."""
    if 0 < picture.dark_border < 1:
        return False
    inside = picture.is_dark != picture.is_dark[0, 0]
    width, length = sorted(cv2.boundingRect(inside.view(np.uint8))[2:])
    return length >= BAR * width


def _thickness(part: Mask) -> float:
    return float(cv2.distanceTransform(part.view(np.uint8), cv2.DIST_L2, 3)[part].mean())


def _shade(pixels: Values, is_ink: Mask, grain: float) -> tuple[Values, Values]:
    """Along the line from the paper's colour to the ink's, less the slope of the light."""
    smooth = _blurred(pixels, grain)
    colour = smooth[is_ink].mean(0) - smooth[~is_ink].mean(0)
    shade = pixels @ colour / max(colour @ colour, 1e-9)
    shade -= np.median(shade[~is_ink])
    if grain:
        shade -= paper_under(shade, is_ink, 0.15 * max(shade.shape))
    full = max(float(np.percentile(_blurred(shade, grain)[is_ink], 70)), 1e-3)
    return shade / full, colour * full


def paper_under(values: Values, is_ink: Mask, reach: float) -> Values:
    """The mean of the paper within about this many pixels of each place."""
    is_paper = ~cv2.dilate(is_ink.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    weights = (is_paper if is_paper.any() else ~is_ink).astype(np.float32)
    weights = weights.reshape(weights.shape + (1,) * (values.ndim - 2))
    mean = (values * weights).sum((0, 1)) / weights.sum()
    return mean + _blurred((values - mean) * weights, reach) / (_blurred(weights, reach) + 1e-3)


def _blurred(values: Values, deviation: float) -> Values:
    return cv2.GaussianBlur(values, (0, 0), deviation).reshape(values.shape) if deviation else values


def _zoomed(shape: tuple[int, ...], zoom: float) -> tuple[int, ...]:
    return tuple(max(round(side * zoom), LEAST_SIDE) for side in shape)


def rescaled(values: Values, shape: tuple[int, ...]) -> Values:
    """To this height and width."""
    way = cv2.INTER_AREA if shape[0] < len(values) else cv2.INTER_CUBIC
    return cv2.resize(values, (shape[1], shape[0]), interpolation=way).reshape(shape[:2] + values.shape[2:])
