"""`hanbeol train MODEL`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hanbeol.cli.options import Seed
from hanbeol.engines import MODELS, model_of

app = typer.Typer(help="Train a model on your own data.", no_args_is_help=True, rich_markup_mode=None)


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


class Precision(StrEnum):
    AUTO = "auto"
    FLOAT32 = "float32"
    BFLOAT16 = "bfloat16"


class Size(StrEnum):
    SMALL = "small"
    PAPER = "paper"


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


def _add_paper_model(name: str) -> None:
    def command(
        fonts: Fonts,
        output: Output = Path(f"{name}.safetensors"),
        size: Annotated[
            Size | None, typer.Option(help="small, as shipped (the default), or paper: the original's.")
        ] = None,
        weights: Annotated[
            Path | None,
            typer.Option(help="Go on from these weights, or from the shipped ones with 'shipped'."),
        ] = None,
        valid: Annotated[
            Path | None, typer.Option(metavar="DIR", help="Fonts for the validation picture, OUTPUT.png.")
        ] = None,
        steps: Annotated[
            int | None, typer.Option(min=1, help="By default, as many as the size calls for.")
        ] = None,
        seed: Seed = 0,
        device: Device = Device.AUTO,
        precision: Precision = Precision.AUTO,
    ) -> None:
        from hanbeol.training.loop import Run

        model = model_of(name).starting(size, weights, seed)
        model.train(fonts, Run(output, steps or model.recipe.steps, seed, device, precision), valid)

    app.command(name, help=f"Train the engine {name}. Repeat the command to resume an interrupted run.")(
        command
    )


for _name in MODELS:
    _add_paper_model(_name)
