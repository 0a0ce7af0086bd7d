"""Smooth curves through points, as matrices, so that one product interpolates many curves."""

import numpy as np
from numpy.typing import NDArray


def spline_matrix(knots: NDArray[np.floating], at: NDArray[np.floating]) -> NDArray[np.float64]:
    """[len(at), len(knots)]: values at the knots to those of their natural cubic spline at `at`."""

    def terms(t: NDArray[np.floating]) -> NDArray[np.float64]:
        return np.column_stack([np.abs(t[:, None] - knots) ** 3, np.ones_like(t), t])

    system = np.vstack([terms(knots), np.pad(terms(knots)[:, -2:].T, ((0, 0), (0, 2)))])
    return (terms(at) @ np.linalg.inv(system))[:, : len(knots)]


def ring_matrix(count: int, at: NDArray[np.floating], harmonics: int = 3) -> NDArray[np.floating]:
    """[len(at), count]: points around a ring, the last on the first, to their lowest harmonics.

    `at` counts turns. So few harmonics can make an egg or a rounded square, but never a dent.
    """
    apart = 2 * np.pi * (at[:, None] - np.linspace(0, 1, count))
    matrix = (1 + 2 * sum(np.cos(k * apart) for k in range(1, harmonics + 1))) / (count - 1)
    return matrix * (np.arange(count) < count - 1)
