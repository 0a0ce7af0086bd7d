"""Options that several commands share."""

from typing import Annotated, Literal

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The same input and seed give the same bytes.")]
Text = Annotated[
    str | None, typer.Option(help="What the pages say, or a text file of it. A hanbeol sheet needs none.")
]
Direction = Annotated[
    Literal["auto", "horizontal", "vertical"], typer.Option(help="The way in which a page's writing runs.")
]
