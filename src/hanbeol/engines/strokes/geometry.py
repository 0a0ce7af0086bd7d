"""Measures on arrays of skeleton points [count, n, 3], in the cell."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float32]
X, Y, RADIUS = range(3)


def beside(points: Points, line: Points, axis: int) -> tuple[Points, NDArray[np.bool_]]:
    """Where along `axis` a stroke's best straight line passes each point, and whether it reaches that far."""
    middle = line.mean(1, keepdims=True)
    along, across = (line - middle)[..., 1 - axis], (line - middle)[..., axis]
    slope = (along * across).sum(1, keepdims=True) / (np.square(along).sum(1, keepdims=True) + 1e-3)
    offset = (points - middle)[..., 1 - axis]
    faces = (offset > along.min(1, keepdims=True)) & (offset < along.max(1, keepdims=True))
    return middle[..., axis] + slope * offset, faces


def used_range(values: Points, used: NDArray[np.bool_]) -> Points:
    """[count, 2]: the least and the greatest of each row's used values."""
    return np.stack(
        [values.min(1, where=used, initial=np.inf), values.max(1, where=used, initial=-np.inf)], 1
    )
