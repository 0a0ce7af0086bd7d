"""`hanbeol train MODEL`"""

from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from hanbeol.cli.options import Seed
from hanbeol.engines import MODELS, model_of

app = typer.Typer(help="Train a model on your own data.", no_args_is_help=True, rich_markup_mode=None)

RESUMING = "Repeat the command to resume an interrupted run."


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
Start = Annotated[
    Path | None, typer.Option(help="Go on from these weights, or from the shipped ones with 'shipped'.")
]


def _batch(units: str) -> Any:
    return typer.Option(
        min=1, max=1024, help=f"The {units} in a step. A GPU has room for more than the default."
    )


def _add_own_model(name: str, title: str, home: str) -> None:
    """The module `home` has `STEPS` and `train_NAME(fonts, run)`."""

    def command(
        fonts: Fonts,
        output: Output = Path(f"{name}.safetensors"),
        steps: Steps = None,
        seed: Seed = 0,
        device: Device = Device.AUTO,
    ) -> None:
        from hanbeol.training.loop import Run

        module = import_module(home)
        getattr(module, f"train_{name}")(fonts, Run(output, steps or module.STEPS, seed, device))

    app.command(name, help=f"Train {title}. {RESUMING}")(command)


def _add_paper_model(name: str) -> None:
    def command(
        fonts: Fonts,
        output: Output = Path(f"{name}.safetensors"),
        size: Annotated[
            Size | None, typer.Option(help="small, as shipped (the default), or paper: the original's.")
        ] = None,
        weights: Start = None,
        valid: Annotated[
            Path | None, typer.Option(metavar="DIR", help="Fonts for the validation picture, OUTPUT.png.")
        ] = None,
        steps: Annotated[
            int | None, typer.Option(min=1, help="By default, as many as the size calls for.")
        ] = None,
        batch: Annotated[int | None, _batch("fonts")] = None,
        seed: Seed = 0,
        device: Device = Device.AUTO,
        precision: Precision = Precision.AUTO,
    ) -> None:
        from hanbeol.training.loop import Run

        model = model_of(name).starting(size, weights, seed)
        model.train(fonts, Run(output, steps or model.recipe.steps, seed, device, precision), valid, batch)

    app.command(name, help=f"Train the engine {name}. {RESUMING}")(command)


@app.command(help=f"Train the detector of stroke elements, on fonts, your own boxes or both. {RESUMING}")
def elements(
    fonts: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder of Korean fonts.")] = None,
    boxes: Annotated[
        Path | None, typer.Option(help="A COCO file of boxes, on pictures of one syllable.")
    ] = None,
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Those pictures. By default, beside that file.")
    ] = None,
    output: Output = Path("elements.safetensors"),
    weights: Start = None,
    steps: Steps = None,
    batch: Annotated[int, _batch("syllables")] = 16,
    seed: Seed = 0,
    device: Device = Device.AUTO,
) -> None:
    from hanbeol.anatomy.lesson import STEPS, train_elements
    from hanbeol.training.loop import Run

    train_elements(fonts, Run(output, steps or STEPS, seed, device), batch, boxes, images, weights)


@app.command(help=f"Train the embedder that `similar` compares fonts with. {RESUMING}")
def embedder(
    fonts: Fonts,
    output: Output = Path("embedder.safetensors"),
    steps: Steps = None,
    batch: Annotated[int, _batch("families")] = 24,
    seed: Seed = 0,
    device: Device = Device.AUTO,
    precision: Precision = Precision.AUTO,
) -> None:
    from hanbeol.similarity.lesson import STEPS, train_embedder
    from hanbeol.training.loop import Run

    train_embedder(fonts, Run(output, steps or STEPS, seed, device, precision), batch)


_add_own_model("strokes", "the default engine", "hanbeol.engines.strokes.training")
_add_own_model("reader", "the syllable reader", "hanbeol.intake.reader.lesson")
_add_own_model("segmenter", "the jamo segmenter", "hanbeol.segmentation.lesson")
_add_own_model("augmenter", "the warm start of augment", "hanbeol.augmentation.lesson")
for _name in MODELS:
    _add_paper_model(_name)
