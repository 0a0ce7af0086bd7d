"""A CharGAN of one picture: fit it, sample it, save it and load it."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from PIL import Image

from hanbeol.augmentation import fitting
from hanbeol.augmentation.checking import Fault
from hanbeol.augmentation.network import CharGan, Generator, pyramid, shapes_of
from hanbeol.augmentation.presets import MOST_VARIETY, Settings
from hanbeol.augmentation.shaping import Shape, Shaper
from hanbeol.augmentation.source import Source, Values, image_of, refuse_size
from hanbeol.augmentation.warping import near
from hanbeol.errors import HanbeolError
from hanbeol.files import StrPath
from hanbeol.threads import library_threads, workers
from hanbeol.training.weights import load_weights, save_weights

KIND, VERSION = "CharGAN", 1
# A sample is given up after so many rejections. Each further try strays this share as far as the last.
TRIES, CAUTION = 40, 0.94
# So many samples are drawn ahead of the one that is asked for.
AHEAD = 20


class Origin(NamedTuple):
    """The image file that a model learned from."""

    name: str
    sha256: str


@dataclass(frozen=True, eq=False)
class Sample:
    image: Image.Image
    fault: Fault | None
    """Why it is not the same character, if it is not."""
    rejected: tuple[Fault, ...]
    """The faults of the tries before it."""


@dataclass(frozen=True, eq=False)
class Model:
    shaper: Shaper
    generator: Generator
    settings: Settings
    origin: Origin | None = None

    @classmethod
    def fit(
        cls,
        image: Image.Image,
        settings: Settings = Settings(),  # noqa: B008 (frozen)
        seed: int = 0,
        device: str = "cpu",
        advance: Callable[[], None] = lambda: None,
    ) -> Self:
        """`advance` is called after each of the settings' `total_steps`."""
        # The quick preset's tensors are too small to share out, so its result need not depend on the cores.
        with library_threads(1 if settings.preset == "quick" else torch.get_num_threads()):
            shaper = Shaper(Source.of(image, settings.recipe.dimensions))
            return cls(shaper, fitting.fit(shaper, settings, seed, device, advance), settings)

    @property
    def source(self) -> Image.Image:
        return image_of(self.shaper.source.mode, self.shaper.source.pixels)

    def sample(self, count: int, seed: int = 0, variety: float = 1.0, check: bool = True) -> Iterator[Sample]:
        """Each depends only on its number and the seed, so a larger count goes on from a smaller.

        With `check`, a sample has a fault only if all of its tries had one. Without, it is the first try.
        """
        refuse_variety(variety)
        # The picture is part of the seed, or every class of a folder would lean and stretch in step.
        seeds = [seed, zlib.crc32(self.shaper.source.pixels.tobytes())]
        draw = partial(self._sample, seeds=seeds, variety=variety, tries=TRIES if check else 1)
        for first in range(0, count, AHEAD):
            with workers() as pool:
                samples = list(pool.map(draw, range(first, min(first + AHEAD, count))))
            yield from samples

    def save(self, path: StrPath) -> None:
        """The file holds the source too, so it is all that sampling needs."""
        source = self.shaper.source
        config = self.settings.as_dict() | {"mode": source.mode, "origin": self.origin}
        tensors = self.generator.state_dict() | {"source": torch.from_numpy(source.pixels)}
        save_weights(Path(path), KIND, VERSION, tensors, config)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        tensors, config = load_weights(Path(path), KIND, VERSION)
        try:
            mode, pixels = config.pop("mode"), tensors.pop("source").float().numpy()
            origin = config.pop("origin")
            origin, settings = origin and Origin(*map(str, origin)), Settings(**config)
            generator = CharGan(settings.recipe.dimensions, torch.Generator()).generator
            generator.load_state_dict(tensors)
            if pixels.shape[2:] != (Image.getmodebands(mode),) or not 0 <= pixels.min() <= pixels.max() <= 1:
                raise ValueError("no picture")
            refuse_size(image_of(mode, pixels))
            with library_threads():
                shaper = Shaper(Source.from_pixels(mode, pixels, generator.dimensions))
        except (AttributeError, LookupError, TypeError, ValueError, RuntimeError) as error:
            raise HanbeolError(f"{path} is damaged: its tensors do not match its settings") from error
        return cls(shaper, generator.requires_grad_(False), settings, origin)

    def _sample(self, number: int, seeds: list[int], variety: float, tries: int) -> Sample:
        rng, shaper = np.random.default_rng([*seeds, number]), self.shaper
        faults: list[Fault] = []
        while True:
            strength, is_last = variety * CAUTION ** len(faults), len(faults) + 1 == tries
            shape = shaper.shape(strength * self.settings.inducer, rng)
            # A guide that is already wrong is not worth drawing.
            fault = None if is_last else shaper.fault(shape.guide, shape)
            if not fault:
                drawn = self._drawn(shape, min(strength, 1), rng)
                fault = shaper.fault(drawn, shape)
                if not fault or is_last:
                    return Sample(self._image(shape, drawn), fault, tuple(faults))
            faults.append(fault)

    def _image(self, shape: Shape, drawn: Values) -> Image.Image:
        warper = self.shaper.warper
        if self.settings.inducer:
            is_held = self.settings.recipe.is_held
            return warper.source.image(warper.developed(shape.warp, shape.guide, drawn, is_held))
        return warper.source.image(warper.coloured(drawn))

    @torch.no_grad()
    def _drawn(self, shape: Shape, strength: float, rng: np.random.Generator) -> Values:
        generator, random = self.generator, torch.Generator().manual_seed(int(rng.integers(2**62)))
        shapes = shapes_of(shape.guide.shape, generator.dimensions)
        latents = [strength * each for each in generator.latents(1, shapes, self.settings.mixture, random)]
        if not self.settings.inducer:
            return np.asarray(generator(latents, None)[-1][0, 0].numpy())
        guides = pyramid(torch.from_numpy(shape.guide)[None, None], generator.dimensions)
        drawn = np.asarray(generator(latents, guides)[-1][0, 0].numpy())
        return near(drawn, shape.guide) if self.settings.recipe.is_held else drawn


def refuse_variety(variety: float) -> None:
    if not 0 <= variety <= MOST_VARIETY:
        raise HanbeolError(f"the variety is {variety}: give one from 0 to {MOST_VARIETY:g}")
