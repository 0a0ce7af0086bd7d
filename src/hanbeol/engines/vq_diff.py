"""VQ-Font for the structure, and then Diff-Font for the detail.

The comparison of the two proposes this ensemble and leaves its form open. Here the first one's picture
is noised, and the second takes the later steps of its sampling from there (SDEdit, Meng and others, 2022).
"""

from pathlib import Path

from hanbeol.engines import diff, vq
from hanbeol.engines.pixels.engine import PixelEngine
from hanbeol.errors import HanbeolError

# The share of diffusion's steps that is taken.
START = 0.5


def load(weights: Path | None) -> PixelEngine:
    """`weights` is a folder that has both files, under the names that training gives them."""
    if weights and not weights.is_dir():
        raise HanbeolError(f"{weights}: for vq+diff, give a folder with vq.safetensors and diff.safetensors")
    structure, detail = (
        model.load(weights and weights / f"{model.name}.safetensors") for model in (vq.MODEL, diff.MODEL)
    )
    assert isinstance(detail.painter, diff.DiffFont)
    detail.painter.start = START
    return PixelEngine([structure, detail])
