"""Fonts of only some syllables, fine-tuning, resuming, and training on several processes."""

import os
import socket
import subprocess
import sys
import unicodedata
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from fontTools.ttLib import TTFont
from PIL import Image
from specimens import BOLD, GOTHIC, MYEONGJO, PHRASE, assert_sanitises, partial_font, run

import hanbeol
from hanbeol import HanbeolError, expansion
from hanbeol.engines import Job, load_engine, model_of
from hanbeol.engines.pixels import engine as pixels
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.frame import align
from hanbeol.hangul import EXTRAS, KS_X_1001, is_syllable
from hanbeol.training.loop import Run
from hanbeol.training.weights import digest
from hanbeol.typeface.composition import CONJOINING, lookups


@pytest.fixture
def quick(monkeypatch, gothic_design):
    """The default engine's share of the work is done once for all tests."""
    engine = SimpleNamespace(draw=lambda *_: gothic_design)
    monkeypatch.setattr(pixels, "load_engine", lambda: engine)
    monkeypatch.setattr(
        expansion, "load_engine", lambda name, _: engine if name == "strokes" else load_engine(name)
    )


def syllables_in(path):
    return {char for char in FontFile(path).inked if is_syllable(char)}


def test_the_command_makes_a_font_of_a_text_with_a_papers_engine(gothic_folder, tmp_path):
    text = unicodedata.normalize("NFD", "봄에 쀍, 한글!")
    arguments = "--engine", "dm", "--chars", text, "--proof", tmp_path / "proof.png"
    done = run("expand", gothic_folder, "-o", tmp_path / "made.ttf", *arguments)
    assert done.returncode == 0, done.stderr
    assert "left" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["made.ttf", "proof.png"]
    assert syllables_in(tmp_path / "made.ttf") == set("봄에쀍한글")
    assert set(EXTRAS) <= FontFile(tmp_path / "made.ttf").inked.keys()
    assert_sanitises(tmp_path / "made.ttf")


@pytest.mark.parametrize(
    ("chars", "suffix", "expected"), [("KS", "otf", KS_X_1001), ("쀍", "ttf", "쀍"), ("가 각", "ufo", "가각")]
)
def test_a_limited_font_is_part_of_the_whole_one(
    quick, gothic_folder, gothic_ttf, tmp_path, chars, suffix, expected
):
    made, path = hanbeol.expand(gothic_folder, chars=chars), tmp_path / f"made.{suffix}"
    made.save(path)
    assert syllables_in(path) == set(expected) >= made.doubtful.keys()
    own, whole = FontFile(path), FontFile(gothic_ttf)
    assert own.advance(expected[0]) == pytest.approx(whole.advance(expected[0]), rel=0.02)
    assert own.inked[expected[0]] == pytest.approx(whole.inked[expected[0]], abs=25)


def test_a_partial_font_keeps_its_own_and_gains_only_those_asked_for(quick, tmp_path):
    partial_font(GOTHIC, PHRASE).save(tmp_path / "partial.ttf")
    hanbeol.expand(tmp_path / "partial.ttf", engine="lf", chars="봄쀍").save(tmp_path / "made.ttf")
    assert syllables_in(tmp_path / "made.ttf") == {*PHRASE, "쀍"}
    assert TTFont(tmp_path / "made.ttf")["glyf"]["uniC00D"].numberOfContours > 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chars": "abc"}, "no Hangul syllables"),
        ({"chars": "gone.txt"}, "cannot read"),
        ({"finetune": 3}, "leave out"),
    ],
)
def test_a_job_that_makes_no_sense_is_refused(gothic_folder, options, message):
    with pytest.raises(HanbeolError, match=message):
        hanbeol.expand(gothic_folder, **options)


def test_an_interrupted_font_resumes_and_comes_out_the_same(quick, gothic_folder, tmp_path, monkeypatch):
    journal, painted, painting = tmp_path / "work", [], pixels.PixelEngine.painting
    options = {"engine": "lf", "chars": KS_X_1001[:60], "resume": journal}

    def counting(*arguments):
        paint = painting(*arguments)

        def counted(chars):
            painted.append(chars)
            if chars[0] > "가" and not (tmp_path / "second").exists():
                raise KeyboardInterrupt
            return paint(chars)

        return counted

    unbroken = hanbeol.expand(gothic_folder, **options | {"resume": None})
    monkeypatch.setattr(pixels.PixelEngine, "painting", counting)
    with pytest.raises(KeyboardInterrupt):
        hanbeol.expand(gothic_folder, **options)
    (tmp_path / "second").touch()
    painted.clear()
    resumed = hanbeol.expand(gothic_folder, **options)
    assert len(painted) == 1
    assert resumed.typeface.compiled() == unbroken.typeface.compiled()

    hanbeol.expand(gothic_folder, seed=1, **options)
    assert len(painted) == 3
    (journal / "hanbeol-notes.txt").touch()
    resumed.save(tmp_path / "made.ttf")
    assert [path.name for path in journal.iterdir()] == ["hanbeol-notes.txt"]


def test_fine_tuning_brings_the_paintings_closer_and_leaves_the_engine_as_it_was(gothic_design, tmp_path):
    # In pale ink, which no font of the corpus has.
    glyphs = align([replace(g, pixels=g.pixels // 2) for g in FontFile(MYEONGJO).draw(PHRASE)])
    engine, truth = load_engine("dm"), np.array([glyph.cell(64) for glyph in glyphs])

    def error(engine):
        return np.square(engine.painting(glyphs, gothic_design, 0)(PHRASE) / 255 - truth).mean()

    before = error(engine)
    assert error(engine.tuned(glyphs, Job(finetune=8), tmp_path)) < 0.9 * before
    assert error(engine) == before


def test_the_positional_engine_is_tuned_on_references_that_lack_shapes(tmp_path):
    """The default engine is then called in the middle of a step."""
    model = model_of("positional").new("small", width=8)
    before = digest(model.painter)
    model.finetune(align(FontFile(BOLD).draw("한글")), Run(tmp_path / "tuned", 1, precision="bfloat16"))
    assert digest(model.painter) != before


def test_a_limited_font_composes_a_syllable_whose_open_form_it_lacks():
    names = {char: f"uni{ord(char):04X}" for char in (*CONJOINING, *"한그글")}
    assert lookups(names) == [
        {("uni1100", "uni1173"): "uniADF8", ("uni1112", "uni1161", "uni11AB"): "uniD55C"},
        {("uniADF8", "uni11AF"): "uniAE00"},
    ]


def test_two_processes_train_one_model_further(tmp_path):
    (tmp_path / "fonts").mkdir()
    for font in GOTHIC, BOLD:
        partial_font(font, PHRASE).save(tmp_path / "fonts" / font.name)
    start = model_of("lf").new("small", width=8)
    start.save(tmp_path / "start")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    launcher = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        "2",
        "--master-port",
        str(port),
    ]
    command = ["train", "lf", "--fonts", "fonts", "--weights", "start", "--steps", "5", "--device", "cpu"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1]}
    done = subprocess.run(
        [*launcher, "--master-addr", "127.0.0.1", "-m", "hanbeol", *command],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        timeout=240,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("training 5/5") == 1
    assert sorted(path.name for path in tmp_path.glob("lf*")) == ["lf.safetensors", "lf.safetensors.png"]
    assert Image.open(tmp_path / "lf.safetensors.png").size == (16 * 64, 2 * 64)
    together = model_of("lf").load(tmp_path / "lf.safetensors")
    assert together.steps == 5

    # The second process has batches of its own, so the first one alone ends elsewhere.
    model_of("lf").load(tmp_path / "start").train(
        tmp_path / "fonts", Run(tmp_path / "alone", 5, device="cpu")
    )
    alone = model_of("lf").load(tmp_path / "alone")
    apart = (together.painter.condition - alone.painter.condition).abs().max()
    assert apart > 1e-3
