"""An engine draws every character of a font in the style of a few references."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from hanbeol.errors import HanbeolError

if TYPE_CHECKING:
    from hanbeol.glyphs.glyph import Glyph
    from hanbeol.typeface.design import Design

DEFAULT = "strokes"
# Each module has `load(weights: Path | None) -> Engine`, and is imported only when it is chosen.
ENGINES = {"strokes": "hanbeol.engines.strokes.engine"}
DEFAULT_EFFORT = "fast"
EFFORTS = (DEFAULT_EFFORT, "best")


class Engine(Protocol):
    def draw(self, references: "Sequence[Glyph]", seed: int, effort: str = DEFAULT_EFFORT) -> "Design":
        """All of `hangul.SYLLABLES` and `hangul.EXTRAS`, at the size and height of the references.

        The references are syllables, aligned in the cell. A syllable may come more than once.
        """


def load_engine(name: str = DEFAULT, weights: Path | None = None) -> Engine:
    """The engine of that name, with its shipped weights unless others are given."""
    if name not in ENGINES:
        raise HanbeolError(f"there is no engine {name!r}: choose from {', '.join(ENGINES)}")
    engine: Engine = import_module(ENGINES[name]).load(weights)
    return engine
