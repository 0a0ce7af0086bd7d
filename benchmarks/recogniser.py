"""Does `hanbeol augment` help? Train a small recogniser on one writer, and test it on all the others.

    python benchmarks/recogniser.py FOLDER [--seeds 4] [--count 100]

FOLDER has a subfolder for each class, with one image from each writer, in the same order by name.
Seed s trains on writer 4s + 1, counted round.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from torch import nn

from hanbeol.augmentation.model import Model
from hanbeol.evaluation.intervals import mean_estimate
from hanbeol.glyphs.images import open_image
from hanbeol.training.layers import layer

SIDE, INK_SIDE = 32, 27
STEPS, BATCH, RATE = 400, 64, 4e-3
# Plain augmentation works on ink of this size, in a picture with room for it to stray.
PLAIN_INK, PLAIN_SIDE = 40, 72
# Standard deviations: of the affine matrix's entries, and of the elastic knots as a share of the ink's size.
PLAIN, PLAIN_AFTER_OURS = (0.15, 0.04), (0.1, 0.04)
KNOTS = 6
# The standard deviation of the pixels by which each edge of a stroke moves, where the pen is varied too.
PEN = 0.3


def centred(ink: np.ndarray, ink_side: int = INK_SIDE, side: int = SIDE) -> np.ndarray:
    """The ink's box, scaled to one size with its proportions kept, in the middle of a square."""
    left, top, width, height = cv2.boundingRect((ink > ink.max() // 2).view(np.uint8))
    size = [max(round(each * ink_side / max(width, height, 1)), 1) for each in (width, height)]
    square, x, y = np.zeros((side, side), np.uint8), (side - size[0]) // 2, (side - size[1]) // 2
    if width:
        box = ink[top : top + height, left : left + width]
        square[y : y + size[1], x : x + size[0]] = cv2.resize(box, size, interpolation=cv2.INTER_AREA)
    return square


def plain(strength: tuple[float, float], pen: float = 0) -> Callable[..., np.ndarray]:
    """A random turn, slant and stretch, with an elastic distortion."""
    affine, elastic = strength
    grid = np.dstack(np.meshgrid(*2 * [np.arange(PLAIN_SIDE, dtype=np.float32) - PLAIN_SIDE / 2]))

    def distorted(ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if growth := pen * rng.standard_normal():
            other = (cv2.dilate if growth > 0 else cv2.erode)(ink, None)
            ink = cv2.addWeighted(ink, 1 - min(abs(growth), 0.6), other, min(abs(growth), 0.6), 0)
        matrix = np.eye(2) + affine * rng.standard_normal((2, 2)).clip(-2, 2)
        pushes = elastic * PLAIN_INK * rng.standard_normal((KNOTS, KNOTS, 2), np.float32)
        places = cv2.transform(grid, np.c_[matrix, [PLAIN_SIDE / 2] * 2])
        places += cv2.resize(pushes, ink.shape, interpolation=cv2.INTER_CUBIC)
        return cv2.remap(ink, places, None, cv2.INTER_LINEAR)

    return distorted


def batches(inks: list[list[np.ndarray]], distort: Callable[..., np.ndarray] | None, seed: int) -> tuple:
    """All that one training sees, from the pictures of each class. Each distortion is drawn afresh."""
    rng = np.random.default_rng(seed)
    size = (PLAIN_INK, PLAIN_SIDE) if distort else ()
    ready = [[centred(ink, *size) for ink in own] for own in inks]
    labels = rng.integers(len(inks), size=STEPS * BATCH)
    pictures = [ready[label][rng.integers(len(ready[label]))] for label in labels]
    if distort:
        pictures = [centred(distort(picture, rng)) for picture in pictures]
    return torch.from_numpy(np.stack(pictures)), torch.from_numpy(labels)


def accuracy(train: tuple, test: tuple, seed: int) -> float:
    """In per cent, of a new recogniser. Both sets are pictures and their labels."""
    torch.manual_seed(seed)
    layers = layer(1, 24, 2, 5), layer(24, 48, 2), layer(48, 64), layer(64, 64, 2)
    head = nn.Flatten(), nn.Dropout(0.3), nn.Linear(64 * (SIDE // 8) ** 2, int(train[1].max()) + 1)
    network = nn.Sequential(*layers, *head).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=STEPS)
    for pictures, labels in zip(*(each.split(BATCH) for each in train), strict=True):
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(pictures[:, None] / 255), labels, label_smoothing=0.1).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        return 100 * (network.eval()(test[0][:, None] / 255).argmax(1) == test[1]).float().mean().item()


def others(writers: list[list[Image.Image]], writer: int) -> tuple:
    rest = writers[:writer] + writers[writer + 1 :]
    pictures = np.stack([centred(ink_of(image)) for own in rest for image in own])
    return torch.from_numpy(pictures), torch.arange(len(rest[0])).repeat(len(rest))


def ink_of(image: Image.Image) -> np.ndarray:
    grey = np.asarray(image.convert("L"))
    return 255 - grey if np.median(grey) > 127 else grey


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--count", type=int, default=100)
    arguments = parser.parse_args()
    classes = [sorted(each.glob("*.png")) for each in sorted(arguments.folder.iterdir()) if each.is_dir()]
    writers = [[open_image(path) for path in own] for own in zip(*classes, strict=True)]
    scores: dict[str, list[float]] = {}
    for seed in range(arguments.seeds):
        writer = 4 * seed % len(writers)
        sources, ours = [[ink_of(image)] for image in writers[writer]], []
        for own, image in zip(sources, writers[writer], strict=True):
            samples = Model.fit(image, seed=seed).sample(arguments.count, seed)
            ours.append(own + [ink_of(sample.image) for sample in samples])
        rng, distort = np.random.default_rng(seed), plain(PLAIN)
        roomy = [centred(ink, PLAIN_INK, PLAIN_SIDE) for (ink,) in sources]
        as_many = [[ink] + [distort(ink, rng) for _ in range(arguments.count)] for ink in roomy]
        ways = {
            "none": (sources, None),
            "plain, as many as ours": (as_many, None),
            "plain": (sources, distort),
            "plain, with the pen varied": (sources, plain(PLAIN, PEN)),
            "ours": (ours, None),
            "both": (ours, plain(PLAIN_AFTER_OURS)),
        }
        for name, way in ways.items():
            scores.setdefault(name, []).append(accuracy(batches(*way, seed), others(writers, writer), seed))
        print(f"writer {writer + 1}:", {name: round(own[-1], 1) for name, own in scores.items()}, flush=True)
    print("| augmentation | accuracy | points over plain | 95% interval |\n|---|---|---|---|")
    for name, own in scores.items():
        gain = mean_estimate(np.subtract(own, scores["plain"]))
        interval = " to ".join(f"{end:+.1f}" for end in gain.interval or ())
        print(f"| {name} | {np.mean(own):.1f}% | {gain.value:+.1f} | {interval} |")


if __name__ == "__main__":
    main()
