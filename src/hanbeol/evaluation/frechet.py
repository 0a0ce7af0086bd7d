"""The Fréchet distance between Gaussians fitted to two sets of features: the last step of FID."""

import numpy as np
from numpy.typing import NDArray


def frechet_distance(a: NDArray[np.floating], b: NDArray[np.floating]) -> float:
    """Of two arrays [samples, features]. NaN where one has under two samples.

    With covariances AᵀA and BᵀB, the trace of the root of their product is the sum of the singular
    values of ABᵀ. That is exact and quick with fewer samples than features, where a matrix root is neither.
    """
    if min(len(a), len(b)) < 2:
        return np.nan
    (mean_a, root_a), (mean_b, root_b) = _gaussian(a), _gaussian(b)
    squares = sum(np.square(part).sum() for part in (mean_a - mean_b, root_a, root_b))
    return max(float(squares - 2 * np.linalg.norm(root_a @ root_b.T, "nuc")), 0.0)


def _gaussian(features: NDArray[np.floating]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    mean = features.mean(0, dtype=np.float64)
    root = (features - mean) / (len(features) - 1) ** 0.5
    return mean, np.asarray(np.linalg.qr(root, "r")) if len(root) > root.shape[1] else root
