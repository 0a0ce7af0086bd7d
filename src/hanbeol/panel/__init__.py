"""A blind rating round, and its statistics.

>>> hanbeol.panel.make("a.ttf", "b.ttf").save("round")
>>> hanbeol.panel.analyse("round").reliability["overall"].icc_2_k
>>> hanbeol.panel.make_of_images("pieces/").save("contest")

`making`, `originals`, `sampling` and `measuring` know about fonts. The rest takes any pictures and
any questionnaire.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hanbeol.panel.analysis import analyse
    from hanbeol.panel.images import make_of_images
    from hanbeol.panel.making import make

__all__ = ["analyse", "make", "make_of_images"]

_HOMES = {"analyse": "analysis", "make": "making", "make_of_images": "images"}


def __getattr__(name: str) -> Any:
    """Imported on first use: `make` needs PyTorch, which `analyse` should not wait for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
