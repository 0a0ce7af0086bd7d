"""A character as a chain of joints along its strokes, with its ink hung on them.

Places are complex numbers, x + iy, in the pixels of the source's shade.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import Delaunay, KDTree
from skimage.morphology import skeletonize

from hanbeol.augmentation.source import rescaled
from hanbeol.errors import HanbeolError
from hanbeol.glyphs.ink import SPECK, pen_width
from hanbeol.glyphs.picture import Mask

Places = NDArray[np.complex128]
Pairs = NDArray[np.intp]

# Strokes are traced on a picture enlarged to about this pen, in pixels, but to no more than this side.
TRACING_PEN, TRACING_SIDE = 8, 320
# No place on a stroke is farther from a joint than this share of the pen, or else of the character's size.
JOINT_PENS, JOINT_SHARE = 0.7, 1 / 24
# The most intricate hanja have about a third of this.
MOST_JOINTS = 500
# The outline is held by about this many points at most.
RIM_POINTS = 200


@dataclass(frozen=True, eq=False)
class Skeleton:
    joints: Places
    bones: Pairs
    """[n, 2]: the joints that a stroke links."""
    rim: Places
    """Points on the outline of the ink."""
    pen: float
    size: float
    """The longer side of the ink's box."""

    @classmethod
    def of(cls, solid: Mask) -> Self:
        pen = pen_width(solid)
        strokes = _without_specks(solid, pen)
        size = max(cv2.boundingRect(strokes.view(np.uint8))[2:])
        zoom = max(min(round(TRACING_PEN / pen), TRACING_SIDE // max(solid.shape)), 1)
        # Below a half, so that pixels which touch at their corners stay joined.
        fine = rescaled(strokes.astype(np.float32), (zoom * solid.shape[0], zoom * solid.shape[1])) > 0.4
        joints, bones = _chain(skeletonize(fine), zoom * max(JOINT_PENS * pen, JOINT_SHARE * size))
        joints, rim = ((each - (1 + 1j) * (zoom - 1) / 2) / zoom for each in (joints, _rim(fine, zoom * pen)))
        return cls(joints, bones, rim, pen, size)

    @cached_property
    def along(self) -> NDArray[np.float64]:
        """[joints, joints]: the distances along the strokes, which are infinite between separate pieces."""
        lengths = np.abs(spans(self.joints, self.bones))
        return np.asarray(dijkstra(_graph(self.bones, lengths, len(self.joints)), directed=False))

    @cached_property
    def gaps(self) -> Pairs:
        """[n, 2]: the joints that face each other across paper."""
        # Far corners keep joints that are in line, or fewer than three, from failing the triangulation.
        corners = self.joints.mean() + 10 * self.size * np.array([1, 1j, -1, -1j])
        triangles = Delaunay(plane(np.r_[self.joints, corners])).simplices
        pairs = np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
        pairs = pairs[pairs[:, 1] < len(self.joints)]
        return pairs[self.along[*pairs.T] > 1.3 * np.abs(spans(self.joints, pairs))]

    def holds(self, places: Places) -> NDArray[np.float64]:
        """[places, joints]: how far each place follows each joint. Only joints of its own stroke count."""
        distances = np.abs(places[:, None] - self.joints)
        nearest = distances.argmin(1)
        reach = max(JOINT_PENS * self.pen, JOINT_SHARE * self.size)
        weights = np.exp((distances.min(1, keepdims=True) ** 2 - distances**2) / (1.5 * reach**2))
        weights *= self.along[nearest] < 4 * reach
        return np.asarray(weights / weights.sum(1, keepdims=True))


def spans(places: NDArray[Any], pairs: Pairs) -> NDArray[Any]:
    """From the first of each pair to the second."""
    return places[pairs[:, 1]] - places[pairs[:, 0]]


def plane(places: Places) -> NDArray[np.float64]:
    """[n, 2]: x and y."""
    return np.column_stack([places.real, places.imag])


def places_of(mask: Mask) -> Places:
    return np.argwhere(mask) @ np.array([1j, 1])


def _without_specks(solid: Mask, pen: float) -> Mask:
    """Specks have no joints: they drift with the paper around them."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(solid.view(np.uint8))
    areas = np.r_[0, stats[1:, cv2.CC_STAT_AREA]]
    return np.asarray((areas >= min(SPECK * pen**2, areas.max()))[np.asarray(labels, np.intp)])


def _graph(pairs: Pairs, lengths: NDArray[np.float64], count: int) -> csr_array:
    return csr_array((lengths, tuple(pairs.T.astype(np.int32))), (count, count))


def _chain(middle: Mask, reach: float) -> tuple[Places, Pairs]:
    """Each new joint is the pixel of the middle line that is farthest from all the joints so far."""
    pixels = places_of(middle)
    steps = KDTree(plane(pixels)).query_pairs(1.5, output_type="ndarray")
    graph = _graph(steps, np.abs(spans(pixels, steps)), len(pixels))
    distances, owners = np.full(len(pixels), np.inf), np.zeros(len(pixels), np.intp)
    joints: list[int] = []
    while distances.max() > reach:
        if len(joints) == MOST_JOINTS:
            raise HanbeolError("it has too many marks for one character: crop it to one, or clean it")
        start = int(distances.argmax())
        if np.isinf(distances[start]):
            start = int(np.nan_to_num(dijkstra(graph, False, start), posinf=-1).argmax())
        own = dijkstra(graph, False, start)
        owners[own < distances] = len(joints)
        distances = np.minimum(distances, own)
        joints.append(start)
    bones = np.unique(np.sort(owners[steps]), axis=0)
    return pixels[joints], bones[bones[:, 0] != bones[:, 1]]


def _rim(solid: Mask, pen: float) -> Places:
    contours = cv2.findContours(solid.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    step = max(0.7 * pen, sum(map(len, contours)) / RIM_POINTS)
    # Three points hold a dot or an eye. A pinhole needs none.
    counts = [max(round(len(each) / step), 3 * (len(each) > pen)) for each in contours]
    picked = [
        contour[np.linspace(0, len(contour), count, endpoint=False, dtype=int), 0]
        for contour, count in zip(contours, counts if any(counts) else [1] * len(counts), strict=True)
    ]
    return np.unique(np.concatenate(picked) @ np.array([1, 1j]))
