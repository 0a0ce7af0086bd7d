"""The papers' models: that each learns, and follows syllable and style, and what is particular to each."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from specimens import BOLD, GOTHIC, MYEONGJO

from hanbeol import HanbeolError, plan
from hanbeol.engines import ENGINES, MODELS, load_engine, model_of
from hanbeol.engines.lf import Factorisation
from hanbeol.engines.pixels.batches import Syllables
from hanbeol.engines.pixels.composing import Features, recalled
from hanbeol.engines.pixels.content import content
from hanbeol.engines.pixels.episodes import Style
from hanbeol.engines.pixels.lesson import Course
from hanbeol.engines.pixels.masks import ShapeBank
from hanbeol.engines.pixels.meeting import met
from hanbeol.engines.pixels.repair import repaired
from hanbeol.engines.vq import StructureAttention, VqDimensions
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.frame import align
from hanbeol.hangul import KS_X_1001, SYLLABLES
from hanbeol.intake.reader import read
from hanbeol.training.loop import Run, train

SHOWN = plan(shapes=True).syllables
PROBES = "".join(char for char in KS_X_1001[5::97] if char not in SHOWN)
syllables = st.sampled_from(SYLLABLES)


@cache
def drawn(font, chars):
    return align(FontFile(font).draw(chars, 96))


def lesson_of(name, size, count, **changes):
    model = model_of(name).new(size, **changes)
    recipe = replace(model.recipe, styles=2, references=count, targets=count, critic_widths=(8, 8))
    styles = [Style(drawn(font, SHOWN + PROBES)) for font in (MYEONGJO, BOLD)]
    return model.model.lesson(model.painter, Course(recipe, styles, "two fonts"))


@pytest.mark.parametrize("name", MODELS)
def test_a_few_steps_lower_the_loss(name, tmp_path):
    lesson = lesson_of(name, "small", 2, width=16)

    def error():
        torch.manual_seed(1)
        losses = [lesson.losses(1) for _ in range(3)]
        return np.sum([(each["pixels"].item(), each["masses"].item()) for each in losses], 0)

    before = error()
    train(lesson, Run(tmp_path / "weights", steps=40))
    assert (error() < 0.85 * before).all()


@pytest.mark.parametrize("name", MODELS)
def test_the_papers_size_trains_every_weight_in_mixed_precision(name):
    """It is narrowed here, and keeps its resolution, its layers and its losses."""
    narrower = {
        "vq": {"codec_width": 16, "layers": 2},
        "diff": {"groups": 4, "blocks": 1, "multiples": (1, 1, 1, 1), "attends_from": 3},
    }.get(name, {})
    lesson = lesson_of(name, "paper", 1, width=4 if name == "positional" else 16, **narrower)
    for progress in 0, 1:
        with torch.autocast("cpu", torch.bfloat16):
            total = sum(loss.float() for loss in lesson.losses(progress).values())
        total.backward()
    assert [
        key for key, p in lesson.named_parameters() if p.grad is None or not p.grad.isfinite().all()
    ] == []


@pytest.mark.parametrize("name", [name for name in ENGINES if name != "strokes"])
def test_the_shipped_weights_follow_the_syllable_and_the_style(name, gothic_design):
    engine, fonts = load_engine(name), (MYEONGJO, BOLD)
    paintings = [engine.painting(drawn(font, SHOWN), gothic_design, 0)(PROBES) for font in fonts]
    truths = [np.array([glyph.cell(64) for glyph in drawn(font, PROBES)]) for font in fonts]
    for own, truth, other in zip(paintings, truths, truths[::-1], strict=True):
        assert (
            np.mean([a == b for a, b in zip(read(repaired(PROBES, own)[0]).best, PROBES, strict=True)]) > 0.9
        )
        assert np.abs(own / 255 - truth).mean() < 0.8 * np.abs(own / 255 - other).mean()
        assert own.mean() / 255 == pytest.approx(truth.mean(), rel=0.2)


def test_weights_come_back_as_they_were_saved(tmp_path):
    model = replace(model_of("positional").new("small", width=8, is_segmented=False), steps=7)
    model.save(tmp_path / "mine")
    again = model.model.load(tmp_path / "mine")
    assert (again.size, again.steps, again.painter.size.is_segmented) == ("small", 7, False)
    torch.testing.assert_close(again.painter.state_dict(), model.painter.state_dict(), atol=1e-3, rtol=1e-3)
    with pytest.raises(HanbeolError, match="holds a positional model, not a dm model"):
        load_engine("dm", tmp_path / "mine")
    with pytest.raises(HanbeolError, match="give a folder"):
        load_engine("vq+diff", tmp_path / "mine")
    with pytest.raises(HanbeolError, match="has the size small"):
        model.model.starting("paper", tmp_path / "mine", 0)


@given(st.text(syllables, min_size=1, max_size=6), syllables)
def test_the_memory_gives_the_mean_of_a_component_or_else_of_its_role(references, char):
    shown, wanted = (Syllables.of([chars], 16).components for chars in (references, char))
    values = torch.rand(1, len(references), 3, 2, 2, 4, generator=torch.Generator().manual_seed(0))
    found = recalled(Features(values, values), shown, wanted).coarse[0, 0]
    for role in range(3):
        showing = shown[0, :, role] == wanted[0, 0, role]
        expected = values[0, showing if showing.any() else slice(None), role].mean(0)
        torch.testing.assert_close(found[role], expected, atol=2e-3, rtol=0)


def test_factorised_features_are_a_sum_of_products_of_factors():
    torch.manual_seed(0)
    product, (style, component) = Factorisation(width=6, count=4), torch.randn(2, 5, 1, 6)
    factors = [
        scale * own + shift
        for own, (scale, shift) in ((style, product.style), (component, product.component))
    ]
    torch.testing.assert_close(product(style, component)[:, 0], (factors[0] * factors[1]).sum(1))


def test_a_region_is_a_jamo_of_its_layout():
    regions = StructureAttention(VqDimensions()).regions
    assert [len(layout.unique(dim=0)) for layout in regions] == [2, 2, 2, 3, 3, 3]
    top_left, top_right, bottom_left = 2 * 8 + 2, 2 * 8 + 5, 6 * 8 + 2
    assert [regions[0, top_left, cell] > 0 for cell in (top_right, bottom_left)] == [False, True]
    assert [regions[1, top_left, cell] > 0 for cell in (top_right, bottom_left)] == [True, False]


def test_masks_come_from_other_references_and_else_from_the_default_engine(gothic_design):
    asked = []
    bank = ShapeBank(drawn(BOLD, "강남낭"), lambda: asked.append(1) or gothic_design)
    whole = {glyph.char: glyph.cell(64) for glyph in drawn(BOLD, "강남낭")}

    def is_cut_from(mask, char):
        return mask.sum() > 20 and (mask <= whole[char] + 0.01).all()

    initial, _, final = bank.masks("감", 64)
    assert is_cut_from(initial, "강")
    assert is_cut_from(final, "남")
    assert not asked
    own_initial, _, other_final = bank.masks("강", 64)
    assert asked
    assert own_initial.sum() > 20
    assert not is_cut_from(own_initial, "강")
    assert is_cut_from(other_final, "낭")


def test_the_default_engines_parts_lie_where_the_glyph_does(gothic_design):
    ink = ShapeBank([], lambda: gothic_design).masks("봄", 100).max(0)
    truth = drawn(GOTHIC, "봄날햇빛귀여운꽃정원")[0].cell(100)
    assert np.minimum(ink, truth).sum() > 0.7 * np.maximum(ink, truth).sum()


@given(syllables, st.integers(-2, 2), st.integers(1, 2))
def test_the_truth_moves_to_meet_a_displaced_painting(char, across, down):
    truth = torch.from_numpy(content(char, 64))[None]
    painted = truth.roll((down, across), (1, 2))
    near, half, far = ((met(truth, painted, share) - painted).abs().sum() for share in (1, 0.5, 0))
    assert near < half < far
    assert near < 0.3 * far


def test_repair_drops_specks_restores_a_faint_stroke_and_lists_what_it_cannot_mend():
    clean = np.array([content(char, 64) for char in "가마믈한"])
    spoiled = clean.copy()
    spoiled[0, 3, 3] = 1
    spoiled[1] = np.maximum(content("미", 64), 0.36 * clean[1])
    spoiled[1, :, :43] = clean[1, :, :43]
    spoiled[3] = 0
    glyphs, doubtful = repaired("가마물한", np.uint8(255 * spoiled))
    assert glyphs[0].box == repaired("가", np.uint8(255 * clean[:1]))[0][0].box
    assert read(glyphs).best == "가마믈한"
    assert doubtful == {"물": "stroke", "한": "component"}
