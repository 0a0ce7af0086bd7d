"""Carry the source's pixels to a pose, and put what the generator drew back into its colours and size."""

import cv2
import numpy as np

from hanbeol.augmentation.skeleton import Places, Skeleton, plane
from hanbeol.augmentation.source import Source, Values, paper_under, rescaled
from hanbeol.glyphs.picture import Mask

# The warp is worked out at so many places along the longer side at most, and interpolated between them.
MOST_KNOTS = 56
# It may miss a point of the outline a little, so that points which disagree cannot make it ripple.
SLACK = 0.15
# Paper is added around the picture, by this share of its longer side.
SURROUND = 0.3
# A generator that is held to its guide moves an edge by no more than this many pixels.
REACH = 1


class Warper:
    """A warp is [height, width, 2]: for each pixel of a shade, the way in x and y to where it comes from."""

    def __init__(self, source: Source, skeleton: Skeleton) -> None:
        self.source, self.rim, self.softness = source, skeleton.rim, skeleton.pen / 2
        shape = source.shade.shape
        self.knots_shape = [max(round(side * min(MOST_KNOTS / max(shape), 1)), 2) for side in shape]
        ys, xs = (
            (np.arange(n) + 0.5) * side / n - 0.5 for n, side in zip(self.knots_shape, shape, strict=True)
        )
        self.knots = (xs + 1j * ys[:, None]).ravel()
        self.shade, self.pixels = (_surrounded(each, source) for each in (source.shade, source.pixels))

    def warp(self, rim: Places) -> Values:
        """The smooth one that brings the outline to these places: a multiquadric spline, with a plane."""
        count, affine = len(rim), np.column_stack([plane(rim), np.ones(len(rim))])
        system = np.block([[self._kernel(rim, rim) - SLACK * np.eye(count), affine], [affine.T, np.eye(3)]])
        # In place of zeros: a rim of fewer than three points, or all in line, leaves the plane open.
        system[count:, count:] *= 1e-3
        weights = np.linalg.solve(system, np.r_[plane(self.rim - rim), np.zeros((3, 2))])
        ways = self._kernel(self.knots, rim) @ weights[:count].astype(np.float32)
        ways += plane(self.knots) @ weights[count:-1] + weights[-1]
        return rescaled(ways.reshape(*self.knots_shape, 2), self.source.shade.shape)

    def guide(self, warp: Values) -> Values:
        return _carried(self.shade, warp).clip(self.source.shade.min(), self.source.shade.max())

    def developed(self, warp: Values, guide: Values, drawn: Values, is_held: bool = True) -> Values:
        """The source's own pixels, carried by the warp, with what the generator changed in the guide."""
        source, shape = self.source, self.source.pixels.shape[:2]
        zooms = np.divide(shape, guide.shape, dtype=np.float32)[::-1]
        if is_held and shape[0] > len(guide):
            # Enlarged, a moved edge would be a blur beside the sharp one. So the sharp one is moved.
            return _carried(self.pixels, rescaled((warp + _movement(guide, drawn)) * zooms, shape))
        pixels = _carried(self.pixels, rescaled(warp * zooms, shape)).clip(*source.tones)
        return pixels + rescaled(drawn - guide, shape)[..., None] * source.ink_colour

    def coloured(self, drawn: Values) -> Values:
        """What was drawn with no guide, in the mean colours of the source's paper and ink."""
        source = self.source
        paper = source.pixels.mean((0, 1)) - source.shade.mean() * source.ink_colour
        return paper + rescaled(drawn, source.pixels.shape)[..., None] * source.ink_colour

    def _kernel(self, these: Places, those: Places) -> Values:
        a, b = plane(these).astype(np.float32), plane(those).astype(np.float32)
        squares = a @ (-2 * b.T)
        squares += (a * a).sum(1, keepdims=True) + np.float32(self.softness**2)
        squares += (b * b).sum(1)
        return np.sqrt(squares, out=squares)


def near(drawn: Values, guide: Values) -> Values:
    """Held to the tones that the guide has close by, so that clean paper stays clean and has no halos."""
    window = np.ones((2 * REACH + 1,) * 2, np.uint8)
    return drawn.clip(cv2.erode(guide, window), cv2.dilate(guide, window))


def folds(warp: Values) -> Mask:
    """Where it turns the picture over."""
    across, down = (cv2.Sobel(warp, -1, *order, ksize=1, scale=0.5) for order in ((1, 0), (0, 1)))
    return np.asarray((1 + across[..., 0]) * (1 + down[..., 1]) < across[..., 1] * down[..., 0])


def _movement(guide: Values, drawn: Values) -> Values:
    """The small warp that best turns one into the other, across their edges."""
    slopes = np.dstack(np.gradient((guide + drawn) / 2)[::-1])
    pull = cv2.GaussianBlur(slopes * (drawn - guide)[..., None], (0, 0), 1)
    steepness = cv2.GaussianBlur(np.square(slopes).sum(2, keepdims=True), (0, 0), 1)
    return np.clip(pull / (np.atleast_3d(steepness) + 0.005), -REACH, REACH)


def _surrounded(values: Values, source: Source) -> Values:
    """With more paper all round: its own, mirrored, with the ink painted out."""
    solid, window = source.solid(source.shade), np.ones((3, 3), np.uint8)
    with_edges = cv2.dilate(solid.astype(np.float32), window, iterations=2 + round(source.grain))
    covered = rescaled(with_edges, values.shape) > 0.1
    filling = paper_under(rescaled(values, solid.shape), solid, max(solid.shape) / 10)
    paper = values.copy()
    paper[covered] = rescaled(filling, values.shape)[covered]
    border = round(SURROUND * max(values.shape[:2]))
    padded = np.pad(paper, [(border, border)] * 2 + [(0, 0)] * (values.ndim - 2), "symmetric")
    padded[border:-border, border:-border] = values
    return padded


def _carried(surrounded: Values, warp: Values) -> Values:
    height, width = warp.shape[:2]
    border = (len(surrounded) - height) // 2
    xs = warp[..., 0] + np.arange(border, border + width, dtype=np.float32)
    ys = warp[..., 1] + np.arange(border, border + height, dtype=np.float32)[:, None]
    carried = cv2.remap(surrounded, xs, ys, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return carried.reshape((height, width, *surrounded.shape[2:]))
