"""The paper's four measures of a source's samples."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from hanbeol.augmentation.source import on_grey
from hanbeol.evaluation import images, neural
from hanbeol.evaluation.frechet import frechet_distance

# Of a larger count, only the first so many are measured.
MEASURED = 32
# The networks get a picture within these sides, in pixels: its shorter one, and its longer.
LEAST_SIDE, MOST_SIDE = 32, 256


def measures(source: Image.Image, samples: Sequence[Image.Image]) -> dict[str, float | None]:
    """Means: of LPIPS between pairs of samples, and of the others between each sample and the source."""
    pictures = [on_grey(each) for each in (source, *samples[:MEASURED])]
    true, *made = map(np.asarray, pictures)
    zoom = min(max(LEAST_SIDE / min(source.size), 1), MOST_SIDE / max(source.size))
    size = [max(round(side * zoom), LEAST_SIDE) for side in source.size]
    stack = np.stack([np.asarray(each.resize(size, Image.Resampling.BICUBIC)) for each in pictures])
    own, pairs = neural.inception_patches(stack[:1])[0], len(made) // 2
    values = {
        "sifid": [frechet_distance(own, neural.inception_patches(each[None])[0]) for each in stack[1:]],
        "lpips": list(neural.lpips(stack[1 : 1 + pairs], stack[1 + pairs : 1 + 2 * pairs])) if pairs else [],
        "psnr": [images.psnr(true, each) for each in made],
        "ssim": [images.ssim(true, each) for each in made],
    }
    return {key: float(np.mean(each)) if each else None for key, each in values.items()}
