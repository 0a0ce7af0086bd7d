"""`hanbeol check`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from hanbeol.cli.options import AsJson


def check(
    font: Annotated[Path, typer.Argument(metavar="FONT", help="A TTF, OTF, TTC, WOFF, WOFF2 or UFO.")],
    as_json: AsJson = False,
) -> None:
    """List every way in which a font would fail a Korean user. Any error gives exit status 1."""
    from hanbeol.typeface.check import check as examine

    report = examine(font)
    if as_json:
        print(json.dumps({"ok": report.ok} | asdict(report)))
    else:
        for kind, findings in ("error", report.errors), ("note", report.notes):
            for finding in findings:
                print(f"{kind}: {finding.message}")
        verdict = "ready for Korean text" if report.ok else "not ready for Korean text"
        print(f"{font}: {report.syllables:,} of 11,172 syllables, {verdict}")
    raise typer.Exit(0 if report.ok else 1)
