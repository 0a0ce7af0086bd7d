"""`hanbeol train MODEL`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hanbeol.cli.options import Seed

app = typer.Typer(help="Train a model on your own data.", no_args_is_help=True, rich_markup_mode=None)


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


Fonts = Annotated[Path, typer.Option(metavar="DIR", help="A folder of Korean fonts.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="The weights file to write.")]
Steps = Annotated[int | None, typer.Option(min=1, help="By default, as many as the shipped weights had.")]


@app.command()
def strokes(
    fonts: Fonts,
    output: Output = Path("strokes.safetensors"),
    steps: Steps = None,
    seed: Seed = 0,
    device: Device = Device.AUTO,
) -> None:
    """Train the default engine. Repeat the command to resume an interrupted run."""
    from hanbeol.engines.strokes.training import STEPS, train_strokes
    from hanbeol.training.loop import Run

    train_strokes(fonts, Run(output, steps or STEPS, seed, device))


@app.command()
def reader(
    fonts: Fonts,
    output: Output = Path("reader.safetensors"),
    steps: Steps = None,
    seed: Seed = 0,
    device: Device = Device.AUTO,
) -> None:
    """Train the syllable reader. Repeat the command to resume an interrupted run."""
    from hanbeol.intake.reader.lesson import STEPS, train_reader
    from hanbeol.training.loop import Run

    train_reader(fonts, Run(output, steps or STEPS, seed, device))


@app.command()
def segmenter(
    fonts: Fonts,
    output: Output = Path("segmenter.safetensors"),
    steps: Steps = None,
    seed: Seed = 0,
    device: Device = Device.AUTO,
) -> None:
    """Train the jamo segmenter. Repeat the command to resume an interrupted run."""
    from hanbeol.segmentation.lesson import STEPS, train_segmenter
    from hanbeol.training.loop import Run

    train_segmenter(fonts, Run(output, steps or STEPS, seed, device))
