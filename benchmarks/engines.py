"""Compare the engines: quality and errors by kind of source, the ablation of the masks, and time and memory.

    python benchmarks/engines.py --print FONT... --hand FONT... --brush FONT... --historical FOLDER \\
        [--ablation FONTS_FOLDER] [--picture FILE.png] [--only quality time]

Each source gives 40 references, and other syllables as the truth. The time is that of the whole command,
for a whole font, from the first source. docs/engines.md has the method.
"""

import argparse
import logging
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from expand import glyph_folder, timed
from PIL import Image
from reader import syllables_of

from hanbeol.engines import DEFAULT, ENGINES, Job, load_engine, model_of
from hanbeol.engines.pixels.batches import Syllables
from hanbeol.engines.pixels.content import content
from hanbeol.engines.pixels.engine import PixelEngine
from hanbeol.engines.pixels.repair import repaired
from hanbeol.evaluation.cells import SIDE
from hanbeol.evaluation.errors import KINDS, errors_among, read_cells
from hanbeol.evaluation.images import ssim, unit
from hanbeol.evaluation.paired import chamfer
from hanbeol.evaluation.pen import pen
from hanbeol.evaluation.tesseract import tesseract_hits
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.frame import align
from hanbeol.glyphs.glyph import Glyph
from hanbeol.hangul import KS_X_1001, SYLLABLES
from hanbeol.lettering import LABEL_FONT
from hanbeol.planning import plan
from hanbeol.threads import workers
from hanbeol.training.loop import Run
from hanbeol.typeface.design import Design
from hanbeol.typeface.names import Credits
from hanbeol.typeface.typeface import Typeface

KINDS_OF_SOURCE = ("print", "hand", "brush", "historical")
REFERENCES, SHOWN = 40, 5
# LF-Font's own code takes this many seconds a glyph on 2 cores, with its styles cached.
ORIGINAL_LF = 0.028

Figures = dict[str, float]


@dataclass(frozen=True)
class Trial:
    kind: str
    references: list[Glyph]
    truth: list[Glyph]
    plain: Design

    @classmethod
    def of(cls, kind: str, source: Path, probes: int) -> "Trial":
        if source.is_dir():
            glyphs = random.Random(0).sample(glyphs := syllables_of(source, 0), len(glyphs))
            references, shown = glyphs[:REFERENCES], {glyph.char for glyph in glyphs[:REFERENCES]}
            truth = [glyph for glyph in glyphs if glyph.char not in shown][:probes]
        else:
            font, shown = FontFile(source), plan(count=REFERENCES).syllables
            others = random.Random(0).sample([char for char in KS_X_1001 if char not in shown], probes)
            references, truth = font.draw(shown, 174), font.draw(others, 174)
        references = align(references)
        return cls(kind, references, truth, load_engine().draw(references, Job()))

    @property
    def chars(self) -> str:
        return "".join(glyph.char for glyph in self.truth)

    def cells(self, glyphs: Sequence[Glyph]) -> np.ndarray:
        """Glyphs cut from a page have no common baseline, so there each is centred both ways."""
        framed = [replace(glyph, frame=None if self.kind == "historical" else 0) for glyph in glyphs]
        return np.rint(255 * np.array([glyph.cell(SIDE) for glyph in align(framed)])).astype(np.uint8)

    def drawings(
        self, engines: Mapping[str, object]
    ) -> Iterator[tuple[str, list[Glyph], list[Glyph] | None]]:
        """Each one's glyphs, and for a painter those before the repair."""
        for name, engine in engines.items():
            if isinstance(engine, PixelEngine):
                paintings = engine.painting(self.references, self.plain, 0)(self.chars)
                raw = [
                    Glyph(c, picture, (0, 0), 1, 0, "")
                    for c, picture in zip(self.chars, paintings, strict=True)
                ]
                yield name, repaired(self.chars, paintings)[0], raw
            elif name == DEFAULT:
                with tempfile.TemporaryDirectory() as work:
                    Typeface(self.plain, Credits(None, None, None, None), syllables=self.chars).save(
                        Path(work, "a.ttf")
                    )
                    yield name, FontFile(Path(work, "a.ttf")).draw(self.chars, 174), None
            elif name == "content":
                yield name, [Glyph.from_ink(char, content(char, 128)) for char in self.chars], None
            else:
                yield name, engine.draw(self.chars, 174), None

    def errors(self, cells: np.ndarray) -> list[str | None]:
        return [error and error.kind for error in errors_among(self.chars, cells, read_cells(cells))]

    def figures(self, engines: Mapping[str, object]) -> dict[str, tuple[Figures, np.ndarray]]:
        true = self.cells(self.truth)
        read_true, found = tesseract_hits(self.chars, true).mean(), {"truth": ({}, true[:SHOWN])}
        for name, glyphs, raw in self.drawings(engines):
            made = self.cells(glyphs)
            figures = {
                "chamfer": np.mean(list(map(chamfer, made, true))),
                "pen": pen(made, true),
                "ssim": np.mean(list(map(ssim, map(unit, made), map(unit, true)))),
                "read": tesseract_hits(self.chars, made).mean(),
                "read_true": read_true,
            }
            for stage, cells in ("before", raw and self.cells(raw)), ("after", made):
                if cells is not None:
                    errors = self.errors(cells)
                    figures |= {f"{kind} {stage}": 100 * errors.count(kind) / len(errors) for kind in KINDS}
            found[name] = figures, made[:SHOWN]
        return found


def compare(trials: Sequence[Trial], engines: Mapping[str, object], picture: Path | None) -> None:
    with workers() as pool:
        results = list(pool.map(lambda trial: trial.figures(engines), trials))
    groups: dict[tuple[str, str], list[Figures]] = defaultdict(list)
    for name in engines:
        for trial, result in zip(trials, results, strict=True):
            groups[trial.kind, name].append(result[name][0])
    print(f"{'':24}chamfer   pen  ssim  read  errors in %, before and after repair: {', '.join(KINDS)}")
    for kind, name in sorted(groups, key=lambda key: KINDS_OF_SOURCE.index(key[0])):
        mean = {key: np.mean([each[key] for each in groups[kind, name]]) for key in groups[kind, name][0]}
        quality = (mean["chamfer"], mean["pen"], mean["ssim"], mean["read"] / max(mean["read_true"], 1e-9))
        rates = (mean.get(f"{each} {stage}") for each in KINDS for stage in ("before", "after"))
        errors = ("    -" if rate is None else f"{rate:5.1f}" for rate in rates)
        print(f"{kind:11}{name:14}" + "".join(f"{value:6.2f}" for value in quality), *errors, flush=True)
    if picture:
        print(f"{picture} has, from left to right: {', '.join(results[0])}")
        rows = [np.hstack([cell for _, cells in result.values() for cell in cells]) for result in results]
        Image.fromarray(255 - np.vstack(rows)).save(picture)


def ablated(fonts: Path, steps: int) -> dict[str, PixelEngine]:
    """Two positional models, from the same weights and the same batches."""
    engines = {}
    for name, is_segmented in ("three masks", True), ("unsegmented", False):
        model = model_of("positional").new("small", is_segmented=is_segmented)
        with tempfile.TemporaryDirectory() as work:
            model.train(fonts, Run(Path(work, "weights"), steps, precision="auto"))
        engines[name] = PixelEngine([model])
    return engines


@torch.inference_mode()
def paper_lf_seconds(references: list[Glyph]) -> float:
    """For one glyph, at best: the network alone, with its styles cached and its content drawn."""
    painter = model_of("lf").new("paper").painter
    brush, wanted = painter.brush(references[:8], None, 0), Syllables.of([KS_X_1001[:16]], painter.size.side)
    times = []
    for _ in range(6):
        start = time.perf_counter()
        brush(wanted)
        times.append((time.perf_counter() - start) / wanted.layouts.numel())
    return min(times)


def time_engines(source: Path, names: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as work:
        folder, output = (
            glyph_folder(FontFile(source), REFERENCES, Path(work, "glyphs")),
            Path(work, "made.ttf"),
        )
        seconds = {name: timed(name, ["expand", folder, "-o", output, "--engine", name]) for name in names}
    ours = paper_lf_seconds(align(FontFile(source).draw(KS_X_1001[::300])))
    print(f"lf at paper size: {1000 * ours:.1f} ms a glyph, and {1000 * ORIGINAL_LF:.0f} ms in its own code")
    if DEFAULT in seconds:
        ratio = min(ours, ORIGINAL_LF) * len(SYLLABLES) / seconds[DEFAULT]
        print(f"{DEFAULT}, as a whole command, is {ratio:.0f} times as fast as the quicker of those networks")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for kind in KINDS_OF_SOURCE:
        parser.add_argument(f"--{kind}", type=Path, nargs="+", default=[])
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    parser.add_argument("--probes", type=int, default=120, help="true syllables from each source")
    parser.add_argument("--ablation", type=Path, help="fonts to train the two models of the ablation on")
    parser.add_argument("--ablation-steps", type=int, default=400)
    parser.add_argument("--gothic", type=Path, default=LABEL_FONT, help="the fixed font to beat")
    parser.add_argument("--picture", type=Path)
    parser.add_argument("--only", nargs="+", choices=("quality", "time"), default=("quality", "time"))
    options = parser.parse_args()
    logging.disable()
    sources = [(kind, source) for kind in KINDS_OF_SOURCE for source in getattr(options, kind)]
    if not sources or ("time" in options.only and sources[0][1].is_dir()):
        parser.error("give at least one font")
    if "quality" in options.only:
        engines = {"plain Gothic": FontFile(options.gothic), "content": None} | {
            name: load_engine(name) for name in options.engines
        }
        engines |= ablated(options.ablation, options.ablation_steps) if options.ablation else {}
        compare(
            [Trial.of(kind, source, options.probes) for kind, source in sources], engines, options.picture
        )
    if "time" in options.only:
        time_engines(sources[0][1], options.engines)


if __name__ == "__main__":
    main()
