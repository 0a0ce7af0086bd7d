"""The inducer's geometric transformations: the same strokes, as another hand might have set them down.

Each bone is stretched and turned, much as its neighbours on the stroke are. The joints then go where the
bones, and springs across the narrow gaps, agree best. So strokes change in length, slope and curve, and
forks slide, but what was joined stays joined, and the pen is not stretched with them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from hanbeol.augmentation.skeleton import Places, Skeleton, spans


@dataclass(frozen=True)
class Freedom:
    """Standard deviations at a variety of 1: of logarithms for lengths, and in radians for angles."""

    turn: float = 0.07
    slant: float = 0.12
    aspect: float = 0.15
    size: float = 0.17
    spacing: float = 0.25
    """Of the bands, across and down, that the character is divided into."""
    bending: float = 0.025
    """Of a smooth push on the whole character, as a share of its size."""
    stroke_length: float = 0.2
    stroke_turn: float = 0.1
    part_length: float = 0.2
    part_turn: float = 0.1
    tip_length: float = 0.3
    tip_turn: float = 0.25
    levelling: float = 0.2
    """The mean share by which a stroke that is nearly level or upright becomes so."""
    straightening: float = 0.4
    """The mean share of a stroke's own wavering that is taken out."""
    drift: float = 0.04
    """Of a separate piece, as a share of the character's size."""
    shift: float = 0.04
    weight: float = 0.09
    """Of the pen's width."""
    stiffness: float = 0.1
    """Of a spring across a gap one pen wide. A bone's is 1."""


FREEDOM = Freedom()
# How far bones change together along a stroke, a part of one and its tip, as shares of the character's size.
STROKE_REACH, PART_REACH, TIP_REACH = 0.6, 0.15, 0.12
# Bones that differ in direction by more than about this sine are of different strokes.
CORNER = 0.5
BANDS = 4
# The character is pushed from these places around its centre, each so far, as shares of its size.
KNOTS, REGION_REACH = (np.linspace(-0.6, 0.6, 6) + 1j * np.linspace(-0.6, 0.6, 6)[:, None]).ravel(), 0.3
# In pens, from joint to joint: a gap is not asked to close below the first, and is free from the second up.
NARROW_GAP, WIDE_GAP = 1.8, 4.0
# No draw goes past this many standard deviations.
FARTHEST = 2.0


@dataclass(frozen=True, eq=False)
class Pose:
    joints: Places
    turns: Places
    """What each joint multiplies the offsets of its ink by."""


class Skin:
    """Places that follow the joints."""

    def __init__(self, skeleton: Skeleton, places: Places) -> None:
        self.holds = skeleton.holds(places).astype(np.complex64)
        self.offsets = (self.holds * (places[:, None] - skeleton.joints)).astype(np.complex64)

    def at(self, pose: Pose) -> Places:
        joints, turns = pose.joints.astype(np.complex64), pose.turns.astype(np.complex64)
        return np.asarray(self.holds @ joints + self.offsets @ turns, np.complex128)


class Poser:
    def __init__(self, skeleton: Skeleton, shape: tuple[int, ...], freedom: Freedom = FREEDOM) -> None:
        self.skeleton, self.freedom = skeleton, freedom
        self.rim = Skin(skeleton, skeleton.rim)
        joints, bones, gaps = skeleton.joints, skeleton.bones, skeleton.gaps
        self.bones = spans(joints, bones)

        # Each of these turns independent draws into changes that bones, or joints, have in common.
        directions = self.bones / np.abs(self.bones)
        apart = skeleton.along[bones[:, :, None, None], bones].min((1, 3), initial=np.inf) / skeleton.size
        apart = apart + np.abs(self.bones) / skeleton.size * (1 - np.eye(len(bones)))
        crossing = (directions[:, None] * directions.conj()).imag
        in_line = np.exp(-((crossing / CORNER) ** 2))
        self.strokes = _unit_rows(np.exp(-((apart / STROKE_REACH) ** 2)) * in_line)
        self.parts = _unit_rows(np.exp(-((apart / PART_REACH) ** 2)) * in_line**0.5)
        tips = np.flatnonzero(np.bincount(bones.ravel(), minlength=len(joints)) == 1)
        from_tips = skeleton.along[bones[..., None], tips].min(1) / skeleton.size
        self.tips = np.exp(-((from_tips / TIP_REACH) ** 2))
        from_knots = np.abs((joints - joints.mean())[:, None] / skeleton.size - KNOTS)
        self.regions = _unit_rows(np.exp(-((from_knots / REGION_REACH) ** 2)))

        # The writer's habits: each bone's angle from its stroke, and each stroke's from level or upright.
        # Squaring makes a direction and its opposite the same.
        self.wavering = np.angle(directions**2 * (self.strokes @ directions**2).conj()) / 2
        self.leaning = np.sin(2 * np.angle(self.strokes @ directions**2)) / 4

        # Least squares, solved once: from the wanted spans of bones and gaps to the places of the joints.
        across = np.abs(spans(joints, gaps))
        self.pieces = np.isfinite(skeleton.along).argmax(1)
        self.looseness = np.minimum(across / (WIDE_GAP * skeleton.pen), 1)
        self.narrowest = np.minimum(across, NARROW_GAP * skeleton.pen)
        widths = np.maximum(across / skeleton.pen - 1, 0.3)
        firmness = np.r_[np.ones(len(bones)), np.minimum(freedom.stiffness / widths**3, 1) + 1e-4] ** 0.5
        links = spans(np.eye(len(joints)), np.r_[bones, gaps])
        self.settling = np.linalg.pinv(links * firmness[:, None], 1e-6) * firmness
        self.touching = np.abs(links[: len(bones)]).T

        # Ink that was cut by the picture's edge may stay there. Other ink keeps clear of it.
        low, high = _box(skeleton.rim)
        self.room = np.minimum(low, 0.5), np.maximum(high, np.array(shape[1::-1]) - 1.5)

    def pose(self, variety: float, rng: Generator) -> Pose:
        skeleton, freedom = self.skeleton, self.freedom

        def normal(*shape: int) -> Any:
            return variety * rng.standard_normal(shape).clip(-FARTHEST, FARTHEST)

        def change(sharing: NDArray[np.float64], length: float, turn: float) -> Places:
            draws = (sharing @ rng.standard_normal((sharing.shape[1], 2))).clip(-FARTHEST, FARTHEST)
            return np.asarray(variety * draws @ (length, 1j * turn))

        changes = change(self.strokes, freedom.stroke_length, freedom.stroke_turn)
        changes += change(self.parts, freedom.part_length, freedom.part_turn)
        changes += change(self.tips, freedom.tip_length, freedom.tip_turn)
        for habit, share in (self.wavering, freedom.straightening), (self.leaning, freedom.levelling):
            changes -= 1j * habit * min(share * (min(variety, 1) + normal()), 1)

        joints = skeleton.joints + skeleton.size * change(self.regions, freedom.bending, freedom.bending)
        xs, ys = (_respaced(at, freedom.spacing * normal(BANDS + 1)) for at in (joints.real, joints.imag))
        aspect, turn = np.exp(freedom.aspect * normal() / 2), np.exp(1j * freedom.turn * normal())
        zoom, weight = np.exp(freedom.size * normal()), np.exp(freedom.weight * normal())
        joints = ((xs + freedom.slant * normal() * ys) * aspect + 1j * ys / aspect) * turn * zoom

        drifts = (normal(len(joints), 2) @ (1, 1j) * freedom.drift * skeleton.size)[self.pieces]
        gaps = spans(joints, skeleton.gaps) + self.looseness * spans(drifts, skeleton.gaps)
        gaps *= np.maximum(weight * self.narrowest / (np.abs(gaps) + 1e-9), 1)
        joints = self.settling @ np.r_[spans(joints, skeleton.bones) * np.exp(changes), gaps]
        return self._framed(joints, zoom, weight, normal(2) * freedom.shift * skeleton.size)

    def _framed(self, joints: Places, zoom: float, weight: float, shift: NDArray[np.float64]) -> Pose:
        """At about the source's size and place, and wholly within the picture."""
        skeleton = self.skeleton
        (low, high), (first, last) = _box(skeleton.joints), _box(skeleton.rim)
        extents = np.maximum(np.diff(_box(joints), axis=0)[0], 1e-6)
        room = self.room[1] - self.room[0]
        # The ink around the joints keeps its width, so the joints give way.
        allowed = np.maximum(room - weight * (last - first - high + low), 0)
        zooms = np.minimum(zoom * (high - low).max() / extents.max(), np.maximum(allowed / extents, 0.5))
        joints = joints.real * zooms[0] + 1j * joints.imag * zooms[1]
        turned = self.touching @ (spans(joints, skeleton.bones) * self.bones.conj())
        pose = Pose(joints, weight * np.exp(1j * np.angle(turned)))
        start, end = _box(self.rim.at(pose))
        squeeze = min((room / np.maximum(end - start, 1e-6)).min(), 1)
        start, end = squeeze * start, squeeze * end
        move = np.clip((first + last - start - end) / 2 + shift, self.room[0] - start, self.room[1] - end)
        return Pose(squeeze * joints + complex(*move), squeeze * pose.turns)


def _box(places: Places) -> NDArray[np.float64]:
    """[2, 2]: the least x and y, and the greatest."""
    return np.array([[places.real.min(), places.imag.min()], [places.real.max(), places.imag.max()]])


def _unit_rows(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(weights / np.linalg.norm(weights, axis=1, keepdims=True))


def _respaced(at: NDArray[np.float64], stretches: NDArray[np.float64]) -> NDArray[np.float64]:
    """Widen some bands and narrow others. Level and upright strokes stay so."""
    knots = np.linspace(at.min(), at.max() + 1e-6, 8 * BANDS + 1)
    widths = np.exp(np.interp(np.linspace(0, BANDS, 8 * BANDS), np.arange(BANDS + 1), stretches))
    return np.interp(at, knots, knots[0] + np.r_[0, widths.cumsum() / widths.sum()] * np.ptp(knots))
