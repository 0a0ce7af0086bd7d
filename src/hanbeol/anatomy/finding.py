"""`hanbeol.elements`: the stroke elements of a font's or a picture's syllables."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from hanbeol.anatomy import SHIPPED
from hanbeol.anatomy.boxes import Boxes, pictures
from hanbeol.anatomy.drawing import sheet
from hanbeol.anatomy.kinds import NAMES
from hanbeol.anatomy.specimen import Shown, read_specimen
from hanbeol.files import StrPath, check_output, replacing


@dataclass(frozen=True)
class Elements:
    source: Path
    syllables: list[Shown]
    boxes: list[Boxes]

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(NAMES[kind] for own in self.boxes for kind in own.kinds)
        return {name: found[name] for name in NAMES}

    def as_dict(self) -> dict[str, Any]:
        return {"syllables": list(map(_entry, self.syllables, self.boxes)), "counts": self.counts}

    def picture(self) -> Image.Image:
        return sheet([shown.glyph for shown in self.syllables], self.boxes)

    def save(self, path: StrPath) -> None:
        check_output(path, "picture", [self.source, *(shown.glyph.source for shown in self.syllables)])
        with replacing(path) as draft:
            self.picture().save(draft)


def elements(source: StrPath, text: StrPath | None = None, weights: StrPath | None = None) -> Elements:
    """Find the eight stroke elements in a font, a glyph folder, or a picture of a syllable or of text.

    `text` picks a font's syllables, or says what a picture shows.
    """
    syllables = read_specimen(Path(source), text)
    from hanbeol.anatomy.detecting import detect, ready_detector

    glyphs, detector = [shown.glyph for shown in syllables], ready_detector(Path(weights or SHIPPED))
    return Elements(Path(source), syllables, detect(pictures(glyphs), [g.char for g in glyphs], detector))


def _entry(shown: Shown, boxes: Boxes) -> dict[str, Any]:
    """An element's box is in shares of the upright syllable's own, since its page may lie any way round."""
    start, end = np.tile(np.reshape(shown.glyph.box, (2, 2)), 2)
    found = zip(boxes.kinds, ((boxes.corners - start) / (end - start)).round(3), boxes.scores, strict=True)
    return {
        "char": shown.glyph.char or None,
        "source": shown.glyph.source,
        "box": shown.box and [round(at) for at in shown.box],
        "elements": [
            {"name": NAMES[kind], "box": corners.tolist(), "score": round(float(score), 3)}
            for kind, corners, score in found
        ],
    }
