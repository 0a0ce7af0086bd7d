import pytest
import torch
from specimens import BOLD, GOTHIC, PHRASE, partial_font, run

from hanbeol import HanbeolError
from hanbeol.engines import Job, load_engine
from hanbeol.engines.strokes.network import Dimensions, Network
from hanbeol.engines.strokes.skeletons import plain_skeletons
from hanbeol.engines.strokes.training import StrokesLesson, read_corpus
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.frame import align
from hanbeol.hangul import KS_X_1001
from hanbeol.training import loop
from hanbeol.training.corpus import find_fonts, sample_syllables
from hanbeol.training.weights import load_weights, save_weights


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for font in GOTHIC, BOLD:
        partial_font(font, PHRASE + "Ab?").save(folder / font.name)
    (folder / "broken.ttf").write_bytes(b"not a font")
    return folder


def small_lesson(corpus):
    torch.manual_seed(0)
    network = Network(Dimensions(code=4, width=16, depth=1, bends=2), plain_skeletons())
    return StrokesLesson(network, *read_corpus(find_fonts(corpus), network, 0), "two fonts")


def test_training_lowers_the_misfit(corpus, tmp_path):
    lesson = small_lesson(corpus)
    before = lesson.losses(1)["misfit"]
    loop.train(lesson, loop.Run(tmp_path / "weights", steps=100))
    assert lesson.losses(1)["misfit"] < 0.85 * before


def test_a_resumed_run_ends_where_an_unbroken_one_does(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    unbroken, broken, resumed = (small_lesson(corpus) for _ in range(3))
    loop.train(unbroken, loop.Run(tmp_path / "unbroken", steps=6))

    def interrupted(progress):
        if progress > 0.5:
            raise KeyboardInterrupt
        return StrokesLesson.losses(broken, progress)

    broken.losses, steps_taken = interrupted, []
    with pytest.raises(KeyboardInterrupt):
        loop.train(broken, loop.Run(tmp_path / "weights", steps=6))
    with pytest.raises(HanbeolError, match="other fonts or settings"):
        loop.train(resumed, loop.Run(tmp_path / "weights", steps=6, seed=1))
    resumed.network.register_forward_hook(lambda *_: steps_taken.append(1))
    loop.train(resumed, loop.Run(tmp_path / "weights", steps=6))
    assert len(steps_taken) == 3
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)


def test_the_command_writes_weights_that_the_engine_draws_with(corpus, tmp_path):
    done = run("train", "strokes", "--fonts", corpus, "-o", tmp_path / "mine.safetensors", "--steps", 3)
    assert done.returncode == 0
    assert "broken.ttf" in done.stderr
    assert "training 3/3" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["mine.safetensors"]
    design = load_engine("strokes", tmp_path / "mine.safetensors").draw(
        align(FontFile(BOLD).draw("한글")), Job()
    )
    assert len(design.composites) == 11_172


def test_half_of_a_sample_is_rare_syllables():
    sample = sample_syllables(FontFile(GOTHIC), 100, seed=0)
    assert len(set(sample)) == 100
    assert sum(char in KS_X_1001 for char in sample) == 50


def test_weights_of_another_kind_or_version_are_refused(tmp_path):
    path = tmp_path / "weights"
    save_weights(path, "teapot", 2, {"spout": torch.ones(2)}, {"size": 3})
    assert load_weights(path, "teapot", 2)[1] == {"size": 3}
    with pytest.raises(HanbeolError, match=r"has format 2.*upgrade"):
        load_weights(path, "teapot", 1)
    with pytest.raises(HanbeolError, match=r"has format 2.*train it again"):
        load_weights(path, "teapot", 3)
    with pytest.raises(HanbeolError, match="holds a teapot"):
        Network.load(path)
    path.write_bytes(b"\x80\x04pickle")
    with pytest.raises(HanbeolError, match="damaged"):
        Network.load(path)
