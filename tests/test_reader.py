import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from specimens import NANUM
from typer.testing import CliRunner

from hanbeol import HanbeolError
from hanbeol.cli import app
from hanbeol.glyphs.fonts import FontFile
from hanbeol.hangul import SYLLABLES
from hanbeol.intake.reader import damage, lesson, read, spoiling
from hanbeol.intake.reader.network import SHIPPED, Dimensions
from hanbeol.intake.reader.picture import SIDE, picture
from hanbeol.training.loop import Run
from hanbeol.training.muon import Muon

GOTHIC = FontFile(NANUM / "NanumGothic.ttf")


@pytest.mark.parametrize(("name", "side"), [("NanumGothic", 128), ("NanumMyeongjo", 64), ("NanumGothic", 24)])
def test_it_reads_syllables_from_the_whole_range(name, side):
    glyphs = FontFile(NANUM / f"{name}.ttf").draw(SYLLABLES[::113], side)
    readings = read(glyphs)
    assert np.mean([best == glyph.char for best, glyph in zip(readings.best, glyphs, strict=True)]) > 0.9
    assert np.median(readings.whole) > -0.1


def test_readings_are_probabilities_over_all_syllables_and_junk():
    readings = read(GOTHIC.draw("한글A"))
    scores = readings.log_likelihood([*SYLLABLES, "漢"])
    assert np.exp(scores).sum(1) == pytest.approx(1, abs=1e-4)
    assert scores.argmax(1).tolist() == [SYLLABLES.index("한"), SYLLABLES.index("글"), len(SYLLABLES)]
    assert read([]).log_likelihood("가").shape == (0, 1)


def test_a_careful_reading_changes_only_what_was_unsure():
    plain, blurred = GOTHIC.draw("가뷁")
    glyphs = [plain, replace(blurred, pixels=blurred.pixels[::13, ::13].copy())]
    quick, careful = read(glyphs), read(glyphs, careful=True)
    assert (quick.initial == careful.initial).all(1).tolist() == [True, False]
    assert np.exp(careful.final).sum(1) == pytest.approx(1, abs=1e-4)


def test_half_a_syllable_and_two_syllables_are_junk():
    (glyph,) = GOTHIC.draw("이")
    pictures = glyph.pixels[:, -30:], np.hstack([glyph.pixels] * 2), np.vstack([glyph.pixels] * 2)
    assert (read([replace(glyph, pixels=pixels) for pixels in pictures]).junk > -0.2).all()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=90)), st.integers(0, 30))
def test_the_picture_does_not_depend_on_the_paper_around_the_ink(pixels, margin):
    assert picture(pixels).shape == (SIDE, SIDE)
    assert np.array_equal(picture(pixels), picture(np.pad(pixels, ((margin, 0), (1, margin)))))


@pytest.mark.parametrize("fault", [fault for _, fault in damage.FAULTS])
def test_each_fault_changes_a_glyph_but_leaves_it_legible(fault):
    glyphs, rng = (
        GOTHIC.draw("다람쥐헌쳇바퀴에타고파봄날햇빛운꽃정원술", damage.DRAWN_SIDE),
        np.random.default_rng(0),
    )
    faulty = [replace(glyph, pixels=fault(np.pad(glyph.pixels, damage.ROOM), rng)) for glyph in glyphs]
    changed = [
        not np.array_equal(picture(a.pixels), picture(b.pixels)) for a, b in zip(glyphs, faulty, strict=True)
    ]
    legible = [best == glyph.char for best, glyph in zip(read(faulty).best, glyphs, strict=True)]
    assert np.mean(changed) > 0.2
    assert np.mean(legible) > 0.7


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.sampled_from(SYLLABLES), st.integers(0, 2**32))
def test_every_training_picture_has_ink_and_spares_its_source(char, seed):
    (glyph,), rng = GOTHIC.draw(char, damage.DRAWN_SIDE), np.random.default_rng(seed)
    pixels, before = glyph.pixels, glyph.pixels.copy()
    made = [make(pixels, char, rng) for make in (damage.dotted, spoiling.fragment, spoiling.without_a_piece)]
    made += [
        spoiling.dirtied(pixels, rng),
        spoiling.run_together(pixels, pixels, rng),
        spoiling.scribble(rng),
    ]
    assert all(picture(damage.damaged(ink, rng)).max() == 255 for ink in made)
    assert np.array_equal(pixels, before)


def test_muon_fits_a_linear_map():
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(4, 8), torch.randn(64, 4)
    targets = inputs @ (0.3 * torch.randn(4, 8)) + 0.2
    optimiser = Muon([layer.weight], [layer.bias])
    for _ in range(400):
        optimiser.zero_grad()
        loss = (layer(inputs) - targets).square().mean()
        loss.backward()
        optimiser.step()
    assert loss < 0.01


def test_training_is_seeded_and_gives_weights_that_read_takes(tmp_path, monkeypatch):
    monkeypatch.setattr(lesson, "SYLLABLES_PER_FONT", 20)
    shutil.copy(GOTHIC.path, tmp_path)
    outputs = [tmp_path / name for name in "abc"]
    for output, seed in zip(outputs, (1, 1, 2), strict=True):
        lesson.train_reader(tmp_path, Run(output, 2, seed, "cpu"), Dimensions(8, 8, 8, 1))
    first, again, other = (output.read_bytes() for output in outputs)
    assert first == again != other
    assert len(read(GOTHIC.draw("한글"), outputs[0]).best) == 2
    assert not list(tmp_path.glob("*.checkpoint"))


def test_an_interrupted_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(lesson, "SYLLABLES_PER_FONT", 20)
    shutil.copy(GOTHIC.path, tmp_path)
    losses = lesson.ReaderLesson.losses

    def train(name):
        lesson.train_reader(tmp_path, Run(tmp_path / name, 2, device="cpu"), Dimensions(8, 8, 8, 1))
        return read(GOTHIC.draw("한글"), tmp_path / name).initial

    def interrupted(self, progress):
        if progress == 1:
            raise KeyboardInterrupt
        return losses(self, progress)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(lesson.ReaderLesson, "losses", interrupted)
        train("resumed")
    assert (tmp_path / "resumed.checkpoint").exists()
    assert train("resumed") == pytest.approx(train("unbroken"), abs=0.01)


def test_the_command_refuses_a_folder_without_fonts(tmp_path):
    with pytest.raises(HanbeolError, match="not a folder with fonts"):
        CliRunner().invoke(app, ["train", "reader", "--fonts", str(tmp_path)], catch_exceptions=False)


def test_the_shipped_weights_are_small():
    assert SHIPPED.stat().st_size < 6e6
