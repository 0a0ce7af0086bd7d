"""Follow the middle of each line of writing, as a ridge of the blurred ink."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import find_objects, gaussian_filter1d

from hanbeol.intake.ink import Grey, resized
from hanbeol.intake.writing.blots import blots_of, grown

# A line's height in pixels, on the small copy in which ridges are sought.
LETTER = 8
BLUR_ALONG = 1.6 * LETTER
BLUR_ACROSS = 0.3 * LETTER
# Lines are never nearer than this, from middle to middle.
NEAREST = 0.65 * LETTER
# A ridge lower than this share of a typical one is a speck.
LOWEST_RIDGE = 0.12

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Track:
    x: Floats
    y: Floats

    def at(self, x: NDArray[np.floating | np.integer]) -> Floats:
        return np.interp(x, self.x, self.y)


def likely_height(ink: Grey, size: float) -> float:
    """The height of line, from a letter's size upwards, whose blur gives the strongest ridges."""
    smeared = gaussian_filter1d(
        resized(ink, LETTER / size).astype(np.float32), BLUR_ALONG, 1, mode="constant"
    )
    factors = np.geomspace(0.85, 2.6, 6)
    strengths = [np.square(np.maximum(_ridges(smeared, f * BLUR_ACROSS), 0)).sum() for f in factors]
    return size * max(1.1, 1.15 * float(factors[np.argmax(strengths)]))


def find_tracks(ink: Grey, height: float) -> list[Track]:
    """The lines of about this height, from top to bottom."""
    small = resized(ink, LETTER / height)
    tracks = _joined(_crests(small))
    tracks += _overshadowed(small, tracks) if tracks else []
    zoom_y, zoom_x = np.divide(ink.shape, small.shape)
    smooth = [gaussian_filter1d(track.y, LETTER, mode="nearest") for track in tracks]
    tracks = [Track((t.x + 0.5) * zoom_x, (y + 0.5) * zoom_y) for t, y in zip(tracks, smooth, strict=True)]
    return sorted(tracks, key=lambda track: track.y.mean())


def _ridges(smeared: NDArray[np.float32], blur: float) -> NDArray[np.float32]:
    narrow, wide = (gaussian_filter1d(smeared, each, 0, mode="constant") for each in (blur, 2 * blur))
    return narrow - wide


def _overshadowed(small: Grey, tracks: list[Track]) -> list[Track]:
    """A last line of one or two letters makes no ridge of its own beside a full line."""
    rest = small.copy()
    for track in tracks:
        cv2.polylines(rest, [np.c_[track.x, track.y].astype(np.int32)], False, 0, round(1.3 * LETTER))
    strong = cv2.blur(rest, (LETTER, LETTER)) > 0.5 * np.median(cv2.blur(small, (LETTER, LETTER))[small > 15])
    found = _joined(_crests(rest * grown(strong, LETTER)))
    return [each for each in found if all(_distance(track, each) > LETTER for track in tracks)]


def _crests(small: Grey) -> list[Track]:
    """Each unbroken crest, the heaviest first."""
    # The root brings a fine pen nearer to a broad one.
    smeared = gaussian_filter1d(np.sqrt(small, dtype=np.float32), BLUR_ALONG, 1, mode="constant")
    ridges = _ridges(smeared, BLUR_ACROSS)
    inked = cv2.dilate(small, np.ones((LETTER // 2 + 1, LETTER + 1), np.uint8)) > 15
    crest = inked & (ridges > 0) & (ridges >= cv2.dilate(ridges, np.ones((3, 1), np.uint8)))
    if not crest.any():
        return []
    typical = np.quantile(ridges[crest], 0.5, weights=ridges[crest], method="inverted_cdf")
    labels = blots_of(crest & (ridges > LOWEST_RIDGE * typical)).labels
    found = []
    for label, (rows, columns) in enumerate(find_objects(labels), 1):
        heights = ridges[rows, columns] * (labels[rows, columns] == label)
        x = np.arange(columns.start, columns.stop, dtype=float)
        found.append((heights.sum(), Track(x, heights.argmax(0) + float(rows.start))))
    return [track for _, track in sorted(found, key=lambda pair: -pair[0])]


def _joined(crests: list[Track]) -> list[Track]:
    """Join the crests that continue one another, and drop those that only flank a heavier one."""
    tracks: list[Track] = []
    for crest in crests:
        distances = [_distance(track, crest) for track in tracks]
        if min(distances, default=np.inf) > NEAREST:
            tracks.append(crest)
            continue
        nearest = int(np.argmin(distances))
        track = tracks[nearest]
        beyond = (crest.x < track.x[0]) | (crest.x > track.x[-1])
        x, y = np.r_[track.x, crest.x[beyond]], np.r_[track.y, crest.y[beyond]]
        every = np.arange(x.min(), x.max() + 1)
        tracks[nearest] = Track(every, np.interp(every, np.sort(x), y[np.argsort(x)]))
    # A crest that was too far from a track may meet it, now that a lighter one has bridged the gap.
    return tracks if len(tracks) == len(crests) else _joined(tracks)


def _distance(track: Track, crest: Track) -> float:
    """How far apart two lie across the line: where they overlap, or else at their nearest ends."""
    outside = np.maximum(np.maximum(track.x[0] - crest.x, crest.x - track.x[-1]), 0)
    near = outside <= outside.min() + LETTER
    return float(np.abs(track.at(crest.x[near]) - crest.y[near]).mean())
