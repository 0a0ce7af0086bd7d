"""Train the warm start: one CharGAN for the characters of many fonts, in many pens and on many papers."""

import string
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.nn.functional import affine_grid, avg_pool2d, grid_sample, interpolate

from hanbeol.augmentation.losses import Batch, guided_losses
from hanbeol.augmentation.network import CharGan, pyramid, shapes_of
from hanbeol.augmentation.presets import QUICK
from hanbeol.augmentation.warm_start import save_warm_start
from hanbeol.glyphs.fonts import FontFile
from hanbeol.hangul import LONE_JAMO
from hanbeol.intake.reader.damage import DRAWN_SIDE, bend
from hanbeol.training.corpus import find_fonts, fingerprint, read_fonts, sample_syllables
from hanbeol.training.loop import Lesson, Run, train

STEPS, BATCH, RATE = 2500, 4, 2e-3
CROP = 48
# Of each font: so many syllables, and as many jamo and Latin letters again.
SYLLABLES_PER_FONT = 20
# A character's longer side, in pixels.
SIDES = 18, 110
SHOWN, SHOWN_LATENTS = 16, 4


def crops_of(font: FontFile, seed: int) -> list[NDArray[np.uint8]]:
    """Pieces of its characters, bent, at many sizes and in many weights."""
    rng = np.random.default_rng([seed, *font.path.stem.encode(errors="replace")])
    chars = sample_syllables(font, SYLLABLES_PER_FONT, seed)
    for letters in LONE_JAMO, string.ascii_letters + string.digits:
        chars += list(rng.choice(list(letters), SYLLABLES_PER_FONT, replace=False))
    crops = []
    for glyph in font.draw(chars, 2 * DRAWN_SIDE):
        nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(rng.choice([1, 1, 3, 5, 8])),) * 2)
        ink = bend(cv2.dilate(np.pad(glyph.pixels, DRAWN_SIDE // 3), nib), rng)
        zoom = np.exp(rng.uniform(*np.log(SIDES))) / (2 * DRAWN_SIDE)
        ink = np.pad(cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), CROP // 2)
        places = np.argwhere(ink > 127)
        if len(places):
            top, left = (rng.choice(places) + places.mean(0)).astype(int) // 2 - CROP // 2
            crops.append(ink[top : top + CROP, left : left + CROP].astype(np.uint8))
    return crops


class WarmStartLesson(Lesson):
    crops: Tensor

    def __init__(self, crops: list[NDArray[np.uint8]], name: str) -> None:
        super().__init__()
        self.gan = CharGan(QUICK.dimensions, torch.default_generator)
        self.register_buffer("crops", torch.from_numpy(np.stack(crops))[:, None], persistent=False)
        self.fingerprint = f"augmenter {name} {QUICK.dimensions}"

    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), RATE, betas=(0.5, 0.99))

    def losses(self, progress: float) -> dict[str, Tensor]:
        real = self._pictures(BATCH)
        batch, scales = Batch(real, _resampled(real), real), range(QUICK.dimensions.scales)
        return guided_losses(self.gan, batch, scales, QUICK.spread, True, torch.default_generator)

    def picture(self) -> Image.Image:
        """A row of true pictures, one of guides, and one for each of several latents."""
        real, generator = self._pictures(SHOWN), self.gan.generator
        rows = [real, _resampled(real)]
        shapes, guides = shapes_of((CROP, CROP), QUICK.dimensions), pyramid(rows[1], QUICK.dimensions)
        for _ in range(SHOWN_LATENTS):
            rows.append(
                generator(generator.latents(SHOWN, shapes, True, torch.default_generator), guides)[-1]
            )
        sheet = torch.cat([torch.cat(list(row[:, 0]), 1) for row in rows])
        return Image.fromarray((220 - 190 * sheet).clamp(0, 255).byte().cpu().numpy())

    def _pictures(self, count: int) -> Tensor:
        """Soft, sharp or cut to two tones, with worn edges or clean ones, on grainy paper or plain."""
        ink = self.crops[torch.randint(len(self.crops), (count,))] / 255
        soft = avg_pool2d(ink, 3, 1, 1, count_include_pad=False)

        def sometimes(odds: float) -> Tensor:
            chosen, amount = torch.rand(2, count, 1, 1, 1, device=ink.device)
            return (chosen < odds) * amount

        worn = soft + 0.2 * sometimes(0.6) * _field(ink, CROP // 2) * (soft > 0.05)
        ink = ink.lerp(soft, sometimes(0.4))
        ink = ink.lerp((3 * worn - 0.9).clamp(0, 1), sometimes(0.25).sign())
        ink = ink.lerp((ink > 0.45).float(), sometimes(0.4).sign())
        grains = sum(sometimes(0.7) * _field(ink, knots) for knots in (CROP, CROP // 2, CROP // 6))
        return ink + 0.14 * sometimes(0.3) * grains


def _field(like: Tensor, knots: int, channels: int = 1) -> Tensor:
    noise = torch.randn(len(like), channels, knots, knots, device=like.device)
    return interpolate(noise, like.shape[2:], mode="bicubic")


def _resampled(pictures: Tensor) -> Tensor:
    """Moved by parts of a pixel and back again, which wears a picture as warping wears a guide."""
    still = affine_grid(torch.eye(2, 3, device=pictures.device)[None], [1, 1, CROP, CROP], False)
    moves = _field(pictures, 4, 2).permute(0, 2, 3, 1) / CROP
    for grid in still + moves, still - moves:
        pictures = grid_sample(pictures, grid, "bicubic", "border", False)
    return pictures


def train_augmenter(fonts: Path, run: Run) -> None:
    """Train on the fonts in a folder, and write the weights to `run.output`."""
    paths = find_fonts(fonts)
    by_font = read_fonts(paths, lambda font: crops_of(font, run.seed))
    torch.manual_seed(run.seed)
    lesson = WarmStartLesson([each for own in by_font for each in own], fingerprint(paths))
    train(lesson, run)
    save_warm_start(lesson.gan, run.output)
    run.checkpoint.unlink(missing_ok=True)
