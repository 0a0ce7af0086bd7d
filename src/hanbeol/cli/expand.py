"""`hanbeol expand`"""

import json
from collections.abc import Callable, Collection
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from hanbeol.cli.options import AsJson, Direction, Seed, Text
from hanbeol.engines import DEFAULT, DEFAULT_EFFORT, EFFORTS, ENGINES

MOST_DOUBTFUL = 20


def _one_of(choices: Collection[str]) -> Callable[[str], str]:
    def checked(name: str) -> str:
        if name not in choices:
            raise typer.BadParameter(f"choose from {', '.join(choices)}")
        return name

    return checked


def expand(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE...", help="Glyph folders or images, photos, scans, PDFs, or a partial font."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The font to write: .ttf, .otf, .woff2 or .ufo.")
    ],
    text: Text = None,
    direction: Direction = "auto",
    name: Annotated[str | None, typer.Option(help="The family name, in Korean or English.")] = None,
    author: Annotated[str | None, typer.Option(help="For the designer and copyright records.")] = None,
    licence: Annotated[
        str | None, typer.Option("--licence", "--license", help="For the licence record.")
    ] = None,
    font_version: Annotated[str | None, typer.Option(help="A number, such as 1.2.")] = None,
    proof: Annotated[Path | None, typer.Option(help="Also write this picture of the font.")] = None,
    engine: Annotated[
        str, typer.Option(callback=_one_of(ENGINES), help=f"One of: {', '.join(ENGINES)}.")
    ] = DEFAULT,
    weights: Annotated[
        Path | None, typer.Option(help="Weights from `hanbeol train`, in place of the shipped ones.")
    ] = None,
    effort: Annotated[
        str,
        typer.Option(
            callback=_one_of(EFFORTS), help="fast, or best: it reads back every syllable, and mends more."
        ),
    ] = DEFAULT_EFFORT,
    chars: Annotated[
        str,
        typer.Option(help="Make only these syllables: ks for the 2,350 common ones, a text, or a text file."),
    ] = "all",
    finetune: Annotated[
        int, typer.Option(min=0, metavar="STEPS", help="First train a paper's engine on the references.")
    ] = 0,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Make a font of all 11,172 syllables from a few of them."""
    from hanbeol import expansion

    expansion.check_outputs(sources, output, proof)
    made = expansion.expand(
        *sources,
        text=text,
        direction=direction,
        name=name,
        author=author,
        licence=licence,
        font_version=font_version,
        engine=engine,
        weights=weights,
        seed=seed,
        effort=effort,
        chars=chars,
        finetune=finetune,
        resume=f"{output}.partial",
    )
    made.save(output)
    if proof:
        made.save_proof(proof)
    if as_json:
        report = {
            "output": str(output),
            "proof": proof and str(proof),
            "name": made.typeface.name,
            "korean_name": made.typeface.korean_name,
            "engine": engine,
            "references": list(made.characters),
            "dropped": [asdict(item) for item in made.dropped],
            "doubtful": [{"char": char, "error": error} for char, error in made.doubtful.items()],
            "suggestions": list(made.suggestions),
        }
        print(json.dumps(report))
        return
    left_out = f", {len(made.dropped)} left out" if made.dropped else ""
    glyphs = f"{len(made.references):,} glyph" + "s" * (len(made.references) > 1)
    print(f"Wrote {output}: {made.typeface.korean_name}, from {glyphs}{left_out}.")
    if made.doubtful:
        shown, rest = " ".join(list(made.doubtful)[:MOST_DOUBTFUL]), len(made.doubtful) - MOST_DOUBTFUL
        print(
            f"Look at these, which may be hard to read: {shown}"
            + (f" and {rest:,} more (--json lists all)" if rest > 0 else "")
        )
    if made.suggestions:
        print(f"These would help most, if you write more: {' '.join(made.suggestions)}")
