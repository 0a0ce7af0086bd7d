"""Undo tilt and perspective from the ink alone, by the view in which it falls into the sharpest lines."""

from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

MOST_POINTS = 12_000
# A fan is how much further apart the lines are at one end of the writing than in its middle.
WIDEST_FAN = 0.3
# In a line shorter than this many letters, a slope says nothing of how the page lies.
SHORTEST_LINE = 6
# The lines across the writing are believed where they are this sharp beside the lines along it.
CLEAR_GRID = 0.35
# A view must sharpen the lines by this factor to be worth the change.
WORTHWHILE = 1.04


def levelling(points: NDArray[np.floating], size: float, squared: bool) -> NDArray[np.float64]:
    """The homography that levels the lines and columns of these ink points [n, 2], about their middle.

    Where the paper's edges have been `squared` already, sloping lines do not tip the upright over.
    """
    points = points[np.random.default_rng(0).permutation(len(points))[:MOST_POINTS]]
    middle = points.mean(0)
    reach = float(np.percentile(np.hypot(*(points - middle).T), 95))
    if 2 * reach < SHORTEST_LINE * size:
        return np.eye(3)
    x, y = (points - middle).T / reach
    views = _View(x, y, size / reach), _View(y, -x, size / reach)
    # A slanted hand leans its strokes but not its lines, so only the clearer axis is searched widely.
    angles = np.radians(np.arange(-44, 45, 1.0))
    rough = np.array([[view.sharpness(angle, 0, 3) for angle in angles] for view in views])
    # A grid of letters lines up along its diagonals too, and pages are seldom turned that far.
    main, best = np.unravel_index((rough * np.cos(angles) ** 3).argmax(), rough.shape)
    angle, fan, sharpness = views[main].refined(angles[best], np.radians(4))
    cross_angle, cross_fan, cross_sharpness = views[1 - main].refined(angle, np.radians(12))
    if cross_sharpness < CLEAR_GRID * sharpness:
        cross_angle, cross_fan = 0.0 if squared and main == 0 else angle, 0.0
    (a, row_fan), (b, column_fan) = [(angle, fan), (cross_angle, cross_fan)][:: 1 - 2 * int(main)]
    rows, columns = np.array([np.cos(a), np.sin(a)]), np.array([-np.sin(b), np.cos(b)])
    level = np.eye(3)
    level[:2, :2] = [[np.cos(b), np.sin(b)], [-np.sin(a), np.cos(a)]]
    # The horizon passes through the points at which the rows meet and the columns meet.
    level[2, :2] = np.linalg.solve([rows, columns], [row_fan, column_fan]) / reach
    return level @ np.array([[1, 0, -middle[0]], [0, 1, -middle[1]], [0, 0, 1]])


class _View:
    """Points within about 1 of the origin, whose lines run roughly along x."""

    def __init__(self, x: NDArray[np.floating], y: NDArray[np.floating], size: float) -> None:
        self.x, self.y, self.size = x, y, size

    def sharpness(self, angle: float, fan: float, stride: int = 1) -> float:
        """The energy of the ink's profile across the lines, at the scale of a letter."""
        x, y = self.x[::stride], self.y[::stride]
        along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        across = across / np.maximum(1 + fan * along, 0.3) * (8 / self.size)
        profile = np.bincount((across - across.min()).astype(np.intp) + 32).astype(float)
        profile = np.pad(profile, (0, 32)) / len(x)
        return float(np.square(gaussian_filter1d(profile, 1) - gaussian_filter1d(profile, 8)).sum())

    def refined(self, start: float, play: float) -> tuple[float, float, float]:
        """The best angle within `play` of `start`, the best fan, and their sharpness."""
        # A line or two cannot show whether lines converge.
        breadth = np.ptp(np.percentile(self.y * np.cos(start) - self.x * np.sin(start), (2, 98)))
        angle, fan, fan_play = start, 0.0, WIDEST_FAN * bool(breadth > SHORTEST_LINE * self.size)
        for count, stride in (9, 3), (5, 1), (5, 1):
            steps = np.linspace(-1, 1, count)
            trials = product(angle + play * steps, fan + fan_play * steps)
            angle, fan = max(trials, key=lambda trial: self.sharpness(trial[0], trial[1], stride))
            play, fan_play = (1.5 * each / (count - 1) for each in (play, fan_play))
        for plainer in (0.0, 0.0), (angle, 0.0):
            if abs(plainer[0] - start) < 0.1 and WORTHWHILE * self.sharpness(*plainer) > self.sharpness(
                angle, fan
            ):
                angle, fan = plainer
                break
        return angle, fan, self.sharpness(angle, fan)
