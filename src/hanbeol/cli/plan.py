"""`hanbeol plan`"""

import json
from typing import Annotated

import typer

from hanbeol.cli.options import AsJson


def plan(
    text: Annotated[
        str | None, typer.Option(help="Rate this text: the text itself, or the path of a text file.")
    ] = None,
    count: Annotated[
        int | None, typer.Option(min=1, help="Choose this many syllables, those of --text included.")
    ] = None,
    shapes: Annotated[
        bool,
        typer.Option("--shapes", help="Choose enough to show all 183 shapes, for the positional engine."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Choose which syllables to write (40 by default), or rate your own choice."""
    from hanbeol import planning

    made = planning.plan(text, count, shapes)
    if as_json:
        print(json.dumps(made.as_dict()))
        return
    print(f"Syllables ({len(made.syllables)}): {' '.join(made.syllables)}")
    print(f"Jamo Coverage Index: {made.coverage.jci:.2f}")
    for name in "initials", "vowels", "finals", "layouts", "forms", "shapes":
        share = getattr(made.coverage, name)
        missing = f", missing {' '.join(share.missing)}" if share.missing else ""
        print(f"{name.capitalize()}: {share.covered} of {share.total}{missing}")
    if made.suggestions:
        print(f"Would add most: {' '.join(made.suggestions)}")
