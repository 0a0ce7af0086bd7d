"""`hanbeol sheet`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from hanbeol.cli.options import AsJson
from hanbeol.intake.sheet.layout import Paper


def sheet(
    output: Annotated[Path, typer.Option("--output", "-o", help="The PDF to write.")] = Path("sheet.pdf"),
    count: Annotated[
        int | None, typer.Option(min=1, help="How many syllables, those of --text included.")
    ] = None,
    text: Annotated[
        str | None, typer.Option(help="Use the syllables of this text, or of this text file.")
    ] = None,
    paper: Annotated[Paper, typer.Option(case_sensitive=False, help="The size of the paper.")] = "a4",
    latin: Annotated[bool, typer.Option("--latin", help="Add the letters A to Z and a to z.")] = False,
    digits: Annotated[bool, typer.Option("--digits", help="Add the digits 0 to 9.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a sheet to print and write on, or to fill on a tablet."""
    from hanbeol.intake.sheet import printing

    made = printing.sheet(text, count, paper, latin, digits)
    made.save(output)
    pages = [list(page.chars) for page in made.pages]
    if as_json:
        print(json.dumps({"output": str(output), "paper": paper, "pages": pages}))
    else:
        print(f"Wrote {output}: {len(made.chars)} boxes on {len(pages)} page{'s' * (len(pages) > 1)}.")
        print("Fill it in, photograph it, and run: hanbeol expand photo.jpg -o my.ttf")
