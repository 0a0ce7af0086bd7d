"""One source in other shapes, which are the inducer's guides."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hanbeol.augmentation.checking import Checker, Fault
from hanbeol.augmentation.posing import Pose, Poser
from hanbeol.augmentation.skeleton import Skeleton
from hanbeol.augmentation.source import Source, Values
from hanbeol.augmentation.warping import Warper, folds


class Shape(NamedTuple):
    pose: Pose
    warp: Values
    guide: Values
    """The source's shade, carried by the warp."""


class Shaper:
    def __init__(self, source: Source) -> None:
        solid = source.solid(source.shade)
        self.source, self.skeleton = source, Skeleton.of(solid)
        self.poser, self.checker = Poser(self.skeleton, solid.shape), Checker(solid, self.skeleton)
        self.warper = Warper(source, self.skeleton)
        still = Pose(self.skeleton.joints, np.ones_like(self.skeleton.joints))
        self.own_shape = Shape(still, np.zeros((*solid.shape, 2), np.float32), source.shade)

    def shape(self, variety: float, rng: Generator) -> Shape:
        if not variety:
            return self.own_shape
        pose = self.poser.pose(variety, rng)
        warp = self.warper.warp(self.poser.rim.at(pose))
        return Shape(pose, warp, self.warper.guide(warp))

    def fault(self, shade: Values, shape: Shape) -> Fault | None:
        return self.checker.fault(self.source.solid(shade), shape.pose, folds(shape.warp))
