"""The measures, the ablation and the speed of `hanbeol augment`.

python benchmarks/augment.py FOLDER... [--images 1] [--only VARIANT...] [-o SHEETS]
python benchmarks/augment.py FOLDER... --speed

Each FOLDER holds the images of one script, of which the first are used. No sample is rejected, so that
every variant is measured on all that it draws, and "sound" is the share that the check would keep.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from PIL import Image

from hanbeol.augmentation.measures import MEASURED, measures
from hanbeol.augmentation.model import Model, Sample
from hanbeol.augmentation.presets import Settings
from hanbeol.augmentation.source import on_grey
from hanbeol.glyphs.images import open_image

VARIANTS = {
    "SinGAN": Settings(inducer=False, mixture=False),
    "SinGAN+L": Settings(inducer=False),
    "SinGAN+A": Settings(mixture=False),
    "CharGAN": Settings(),
}
TILE, SHOWN = 96, 12


def guides(model: Model) -> list[Sample]:
    """The inducer's warps as they are, with no network. Their poses are not the model's samples'."""
    shaper, rng, samples = model.shaper, np.random.default_rng(0), []
    for shape in (shaper.shape(1, rng) for _ in range(MEASURED)):
        image = shaper.source.image(shaper.warper.developed(shape.warp, shape.guide, shape.guide))
        samples.append(Sample(image, shaper.fault(shape.guide, shape), ()))
    return samples


def ablation(name: str, images: list[Image.Image], variants: list[str], sheets: Path | None) -> None:
    for variant in variants:
        models = [Model.fit(image, VARIANTS[variant]) for image in images]
        drawn = {variant: [list(model.sample(MEASURED, check=False)) for model in models]}
        if variant == "CharGAN":
            drawn["guides"] = [guides(model) for model in models]
        for title, sets in drawn.items():
            rows = [[image, *(each.image for each in own)] for image, own in zip(images, sets, strict=True)]
            figures = np.mean([list(measures(row[0], row[1:]).values()) for row in rows], 0)
            sound = np.mean([not each.fault for own in sets for each in own])
            print(
                f"| {name} | {title} | {sound:.0%} |", "{:.2f} | {:.3f} | {:.1f} | {:.2f} |".format(*figures)
            )
            if sheets:
                tiles = [[on_grey(each).resize((TILE, TILE)) for each in row[:SHOWN]] for row in rows]
                sheets.mkdir(parents=True, exist_ok=True)
                Image.fromarray(np.vstack([np.hstack(row) for row in tiles])).save(
                    sheets / f"{name}-{title}.png"
                )


def speed(name: str, images: list[Image.Image]) -> None:
    rows = []
    for image in images:
        start = time.perf_counter()
        model = Model.fit(image)
        trained = time.perf_counter()
        rejected = sum(len(sample.rejected) for sample in model.sample(100))
        rows.append((trained - start, time.perf_counter() - trained, rejected))
    slowest, mean = np.max(rows, 0), np.mean(rows, 0)
    print(f"{name}: at most {slowest[0]:.1f} s to train, {slowest[1]:.2f} s for 100; {mean[2]:.0f} rejected")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--images", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("-o", "--sheets", type=Path)
    options = parser.parse_args()
    if not options.speed:
        print("| script | variant | sound | SIFID | LPIPS | PSNR | SSIM |")
    for folder in options.folders:
        images = [open_image(path) for path in sorted(folder.glob("*.png"))[: options.images]]
        if options.speed:
            speed(folder.name, images)
        else:
            ablation(folder.name, images, options.only, options.sheets)


if __name__ == "__main__":
    main()
