"""`hanbeol segment`"""

import json
import logging
from pathlib import Path
from typing import Annotated

import typer

from hanbeol.cli.options import AsJson

log = logging.getLogger(__name__)

TEXT_HELP = (
    "The syllables to take from a font (by default 40, at most 3,000), or those of the images that are "
    "not named for theirs, in order. Or a text file of them."
)


def segment(
    sources: Annotated[
        list[Path], typer.Argument(metavar="SOURCE...", help="Glyph images, glyph folders or fonts.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to make.")],
    text: Annotated[str | None, typer.Option(help=TEXT_HELP)] = None,
    weights: Annotated[Path | None, typer.Option(help="Weights from `hanbeol train segmenter`.")] = None,
    as_json: AsJson = False,
) -> None:
    """Split syllables into masks of their initial, vowel and final, with coloured pictures."""
    from hanbeol.glyphs.names import CONTACT_SHEET
    from hanbeol.segmentation import segmenting

    made = segmenting.segment(*sources, text=text, weights=weights)
    made.save(output)
    for dropped in made.dropped:
        log.warning("left out %s: %s", dropped.file, dropped.reason)
    if as_json:
        print(
            json.dumps({"output": str(output), "contact_sheet": str(output / CONTACT_SHEET)} | made.as_dict())
        )
    else:
        print(f"Wrote {output}: {len(made.syllables):,} segmented, {len(made.dropped):,} left out.")
        print(f"Look at {output / CONTACT_SHEET}")
