"""`hanbeol panel make` and `hanbeol panel analyse`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from hanbeol.cli.evaluate import Exclude
from hanbeol.cli.options import AsJson, Seed

app = typer.Typer(help="Have people rate fonts or images blind.", no_args_is_help=True, rich_markup_mode=None)

KeyFile = Annotated[Path | None, typer.Option(help="The key. By default, DIR.key.json beside the folder.")]
EACH = "Give one, or one for each font."


@app.command()
def make(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the raters' page.")
    ],
    fonts: Annotated[
        list[Path] | None, typer.Argument(metavar="FONT...", help="Fonts or glyph folders to rate.")
    ] = None,
    images: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Instead: any folder of images, each rated from 1 to 7."),
    ] = None,
    references: Annotated[
        list[Path] | None,
        typer.Option(help=f"The glyphs that the fonts were made from. A font of ours has its own. {EACH}"),
    ] = None,
    truth: Annotated[
        list[Path] | None, typer.Option(help=f"The true font or glyph folder, to measure against. {EACH}")
    ] = None,
    per_category: Annotated[int, typer.Option(min=1, help="Syllables from each of the ten categories.")] = 4,
    exclude: Exclude = None,
    rare: Annotated[bool, typer.Option("--rare", help="Draw from all 11,172, not the common first.")] = False,
    key: KeyFile = None,
    neural: Annotated[bool, typer.Option(help="With a truth, LPIPS, which downloads a network once.")] = True,
    tesseract: Annotated[bool, typer.Option(help="Legibility by Tesseract, where it is installed.")] = True,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Write a page on which raters score glyphs or images offline, and a key that they do not get."""
    for_fonts = references or truth or exclude or rare
    if bool(fonts) == bool(images) or (images and for_fonts):
        raise typer.BadParameter("give fonts, or else --images without the options for fonts")
    from hanbeol.panel import page
    from hanbeol.panel.images import is_folder_of_pieces, make_of_images

    page.paths(output, key)
    fonts = fonts or []
    if images or (not for_fonts and is_folder_of_pieces(fonts)):
        made = make_of_images(images or fonts[0], seed)
    else:
        from hanbeol.panel import making

        made = making.make(
            *fonts,
            references=references,
            truth=truth,
            per_category=per_category,
            exclude=exclude or [],
            rare=rare,
            neural=neural,
            tesseract=tesseract,
            seed=seed,
        )
    page_path, key_path = made.save(output, key)
    count = len(made.key.items)
    if as_json:
        print(
            json.dumps(
                {"page": str(page_path), "key": str(key_path), "round": made.key.round, "items": count}
            )
        )
        return
    things = "images" if made.key.is_of_images else "glyphs"
    print(f"Wrote {page_path}: {count:,} {things}. Send it to each rater.")
    print(f"Wrote {key_path}: the key. Keep it, and do not send it.")
    print(f"Put the raters' CSV files in {output}, and give that folder to `hanbeol panel analyse`.")


@app.command()
def analyse(
    ratings: Annotated[
        list[Path],
        typer.Argument(metavar="RATINGS...", help="The raters' CSV or .xlsx files, or their folder."),
    ],
    key: KeyFile = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write this HTML report.")] = None,
    table: Annotated[
        Path | None, typer.Option("--csv", help="Write each glyph's means to this file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Give the mean ratings, how well the raters agree, and how well each measure agrees with them."""
    from hanbeol.panel import analysis, summary

    found = analysis.analyse(*ratings, key=key)
    found.check_outputs(output, table)
    if output:
        found.save(output)
    if table:
        found.save_csv(table)
    if as_json:
        print(json.dumps(found.as_dict(), allow_nan=False))
        return
    print(summary.summary(found))
    for path in filter(None, (output, table)):
        print(f"Wrote {path}")
