import base64
import csv
import io
import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from panel_rounds import HEADER, MARKUP, as_csv, plain_round, rows_of
from PIL import Image
from scipy import stats
from specimens import BOLD, GOTHIC, MYEONGJO, overlap, partial_font, picture, shape, write_glyphs
from typer.testing import CliRunner

import hanbeol
from hanbeol import HanbeolError
from hanbeol.cli import app
from hanbeol.hangul import KS_X_1001, SYLLABLES
from hanbeol.hangul.categories import CATEGORIES, category
from hanbeol.panel.icc import icc
from hanbeol.panel.key import Key
from hanbeol.panel.sampling import stratified_sample
from hanbeol.typeface.provenance import VERSION, write_record

CHARS = "".join(each.examples for each in CATEGORIES)
QUICK = {"per_category": 1, "neural": False, "tesseract": False}


def small_font(path, font, references=""):
    tables = partial_font(font, CHARS)
    if references:
        write_record(tables, json.dumps({"version": VERSION, "references": references}))
    tables.save(path)
    return path


@pytest.fixture(scope="module")
def fonts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fonts")
    return {
        "gothic": small_font(folder / "gothic.ttf", GOTHIC),
        "ours": small_font(folder / "ours.ttf", GOTHIC, "모몸마"),
        "ours too": small_font(folder / "ours too.ttf", GOTHIC, "모몸가과"),
        "bold": small_font(folder / "<b>bold&.ttf", BOLD, "모몸마"),
        "serif": small_font(folder / "serif.ttf", MYEONGJO),
    }


def decoded(uri):
    return Image.open(io.BytesIO(base64.b64decode(uri.partition(",")[2])))


def invoke(*arguments):
    result = CliRunner().invoke(app, ["panel", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


@settings(max_examples=8)
@given(st.integers(0, 2**32 - 1), st.integers(1, 6), st.booleans())
def test_a_sample_has_as_many_of_each_category_and_outlasts_an_exclusion(seed, count, rare):
    sample = stratified_sample(set(SYLLABLES), count, rare, seed)
    assert Counter(map(category, set(sample))) == dict.fromkeys(CATEGORIES, count)
    assert rare or set(sample) <= set(KS_X_1001)
    assert set(sample) - set(stratified_sample(set(SYLLABLES) - {sample[0]}, count, rare, seed)) == {
        sample[0]
    }


def test_rare_syllables_come_when_asked_for_or_when_the_common_run_out(caplog):
    assert set(stratified_sample(set(SYLLABLES), 4, True, 0)) - set(KS_X_1001)
    assert stratified_sample({"뷁", "꽉"}, 2, False, 0) == "꽉뷁"
    assert "compound final (0)" in caplog.text


def test_the_page_is_blind_and_the_key_has_each_glyphs_font_and_measures(fonts, tmp_path):
    named = fonts["bold"], fonts["serif"]
    options = "--per-category", 2, "--exclude", "과", "--no-neural", "--no-tesseract", "--json"
    said = json.loads(invoke("make", *named, "--truth", fonts["gothic"], "-o", tmp_path / "round", *options))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["index.html", "round", "round.key.json"]
    page, key = (tmp_path / "round/index.html").read_text("utf-8"), Key.load(tmp_path / "round.key.json")
    assert (said["items"], said["round"]) == (40, key.round)
    assert not [word for word in (".ttf", "Myeongjo", "chamfer", "compound") if word in page]
    by_id = [item.source for item in sorted(key.items, key=lambda item: item.id)]
    assert sorted(by_id) != by_id != sorted(by_id, reverse=True)

    chars = "".join(item.label for item in key.items[:20])
    assert not set(chars) & set("모몸마과")
    scores = hanbeol.evaluate(*named, truth=fonts["gothic"], only=chars, neural=False, tesseract=False).scores
    for item in key.items:
        is_serif = item.source == "serif.ttf"
        own, other = (shape(picture(font, item.label)) for font in (BOLD, MYEONGJO)[:: -1 if is_serif else 1])
        seen = shape(decoded(item.picture))
        assert overlap(seen, own) > max(0.75, overlap(seen, other))
        theirs = {name: scores[is_serif].glyphs[name][chars.index(item.label)] for name in item.measures}
        assert item.measures == pytest.approx(theirs, abs=1e-5)
        assert {"ssim", "psnr", "chamfer", "stroke_cv", "ocr"} <= set(item.measures)
    assert key.unmeasured["lpips"] == "it was switched off"


def test_fonts_of_one_original_show_the_same_references_and_others_are_warned_of(fonts, caplog):
    shown = hanbeol.panel.make(fonts["serif"], fonts["ours"], fonts["ours too"], **QUICK).references
    assert shown["serif.ttf"] == shown["ours.ttf"] == shown["ours too.ttf"]
    assert overlap(shape(decoded(shown["ours.ttf"][0])), shape(picture(GOTHIC, "모"))) > 0.75
    assert "originals" not in caplog.text
    shown = hanbeol.panel.make(fonts["ours"], fonts["bold"], fonts["serif"], **QUICK).references
    assert shown["ours.ttf"] != shown["<b>bold&.ttf"]
    assert "different originals" in caplog.text
    assert "no originals to show beside serif.ttf" in caplog.text


def test_a_glyph_folder_is_drawn_like_the_fonts_and_references_are_never_rated(fonts, tmp_path):
    made, references = (
        write_glyphs(tmp_path / "made", BOLD, "가너과원"),
        write_glyphs(tmp_path / "r", BOLD, "가원"),
    )
    found = hanbeol.panel.make(made, fonts["serif"], references=references, **QUICK)
    assert [item.label for item in found.key.items] == list("너과너과")
    assert len({decoded(item.picture).size for item in found.key.items}) == 1
    assert len(found.references["serif.ttf"]) == 2
    from_truth = hanbeol.panel.make(fonts["serif"], truth=fonts["gothic"], **QUICK)
    assert len(from_truth.references["serif.ttf"]) == 12


def test_a_font_lacks_only_what_the_truth_has_and_lost_files_of_the_truth_are_told(fonts, tmp_path, caplog):
    truth = write_glyphs(tmp_path / "true", GOTHIC, "가너과")
    (truth / "원.png").write_bytes(b"")
    partial_font(BOLD, "가너").save(tmp_path / "short.ttf")
    hanbeol.panel.make(fonts["ours"], tmp_path / "short.ttf", truth=truth, **QUICK)
    assert "short.ttf lacks 1 of 3 syllables" in caplog.text
    assert "원.png" in caplog.text


def test_a_round_can_be_made_again_with_a_truth_and_keeps_its_ratings(fonts):
    first, again = (
        hanbeol.panel.make(fonts["ours"], truth=truth, **QUICK) for truth in (None, fonts["serif"])
    )
    assert first.page() == again.page()
    assert "--truth" in first.key.unmeasured["ssim"]
    assert "ssim" in again.key.items[0].measures
    assert hanbeol.panel.make(fonts["ours"], seed=1, **QUICK).key.round != first.key.round


def test_bad_requests_name_their_cause(fonts, tmp_path):
    gothic, serif = fonts["gothic"], fonts["serif"]
    for arguments, options, cause in [
        ([gothic, gothic], {}, "named twice"),
        ([gothic], {"per_category": 501}, "1 to 5,000"),
        ([gothic], {"truth": [serif, serif]}, "--truth is given 2 times"),
        ([gothic], {"references": serif}, "none is left to rate"),
        ([gothic], {"truth": write_glyphs(tmp_path / "true", BOLD, "하")}, "no syllable is in all"),
        ([tmp_path / "no.ttf"], {}, "does not exist"),
    ]:
        with pytest.raises(HanbeolError, match=cause):
            hanbeol.panel.make(*arguments, **options)


def test_another_rounds_key_or_page_is_never_overwritten(tmp_path):
    page, key = plain_round().save(tmp_path / "round")
    before = page.read_bytes(), key.read_bytes()
    plain_round().save(tmp_path / "round")
    other = plain_round(labels="하")
    for folder, its_key, cause in [
        ("round", None, "key of another round"),
        ("round", tmp_path / "new.json", "another page"),
        ("new", tmp_path / "new/key.json", "goes to the raters"),
        ("round.key.json", None, "is a file"),
    ]:
        with pytest.raises(HanbeolError, match=cause):
            other.save(tmp_path / folder, its_key)
    assert (page.read_bytes(), key.read_bytes()) == before
    assert sorted(tmp_path.rglob("*")) == [page.parent, page, key]


@pytest.fixture
def rated(tmp_path):
    """Three raters who follow the measure, and their scores [items, raters, criteria] with gaps."""
    made, rng = plain_round(), np.random.default_rng(0)
    made.save(tmp_path / "round")
    ssim = np.array([item.measures["ssim"] for item in made.key.items])
    scores = np.clip(np.rint(1.5 + 5 * ssim[:, None, None] + rng.normal(0, 0.7, (12, 3, 5))), 1, 5)
    scores[rng.random(scores.shape) < 0.1] = scores[7:, 2] = np.nan
    for rater, name in enumerate("abc"):
        rows = rows_of(made.key, name, scores[:, rater], "굵다")
        (tmp_path / f"round/{name}.csv").write_bytes(as_csv([HEADER, *rows]).encode("cp949"))
    return tmp_path / "round", scores, ssim


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
def test_the_analysis_gives_each_statistic_of_the_right_ratings(rated):
    folder, scores, ssim = rated
    found, means = json.loads(invoke("analyse", folder, "--json")), np.nanmean(scores, (1, 2))
    assert (found["items"], found["missing"]) == (12, np.isnan(scores).sum())
    assert found["means"][MARKUP]["overall"]["value"] == pytest.approx(means[6:].mean())
    interval = stats.ttest_1samp(np.nanmean(scores[:6, :, 2], 1), 0).confidence_interval()
    assert found["means"]["a.ttf"]["readability"]["interval"] == pytest.approx(interval)
    assert found["categories"]["a.ttf"]["kind 1"]["overall"]["value"] == pytest.approx(means[2:4].mean())
    for aspect, table in ("overall", np.nanmean(scores, 2)), ("quality", scores[..., 3]):
        assert found["reliability"][aspect]["icc_2_1"]["value"] == pytest.approx(icc(table).single.value)
        assert found["reliability"][aspect]["icc_2_k"]["value"] == pytest.approx(icc(table).average.value)
    covariance = np.cov(scores[~np.isnan(scores).any(2)].T)
    assert found["alpha"] == pytest.approx(5 / 4 * (1 - covariance.trace() / covariance.sum()))
    pair = found["comparisons"]["overall"]["pairs"][0]
    assert pair["p"] == pytest.approx(stats.ttest_rel(means[:6], means[6:]).pvalue)
    both = found["correlations"]["ssim"]["overall"]
    assert both["items"]["pearson"] == pytest.approx(np.corrcoef(ssim, means)[0, 1])
    by_category = [values.reshape(6, 2).mean(1) for values in (ssim, means)]
    assert both["categories"]["pearson"] == pytest.approx(np.corrcoef(by_category)[0, 1])
    assert [comment["text"] for comment in found["comments"]] == ["굵다"] * 3


def test_outputs_may_lie_among_the_ratings_but_not_replace_them(rated, caplog):
    folder, scores, _ = rated
    for _ in range(2):
        words = invoke("analyse", folder, "-o", folder / "report.html", "--csv", folder / "means.csv")
    assert "3 raters, 12 items" in words
    assert "No lpips: it was switched off." in " ".join(words.split())
    k = stats.hmean(np.isfinite(scores).any(2).sum(1))
    assert f"ICC(2,k) is of the mean of {k:.3g} ratings" in " ".join(words.split())
    assert "passed over" in caplog.text
    with (folder / "means.csv").open(encoding="utf-8-sig") as file:
        last = list(csv.DictReader(file))[-1]
    assert last["source"] == f"'{MARKUP}"
    assert float(last["mean_overall"]) == pytest.approx(np.nanmean(scores[-1]), abs=1e-4)
    found = hanbeol.panel.analyse(folder)
    for save, name in (found.save, "index.html"), (found.save_csv, "a.csv"):
        with pytest.raises(HanbeolError, match="overwritten"):
            save(folder / name)
    with pytest.raises(HanbeolError, match="holds ratings"):
        invoke("analyse", "--csv", *(folder / f"{name}.csv" for name in "abc"))


def test_without_a_key_agreement_is_still_given_and_one_rater_gets_means(rated, caplog):
    folder = rated[0]
    whole, key = (
        hanbeol.panel.analyse(folder),
        folder.with_name("round.key.json").rename(folder.with_name("k.json")),
    )
    assert hanbeol.panel.analyse(key, folder).as_dict() == whole.as_dict()
    keyless = hanbeol.panel.analyse(folder)
    assert "no key was found" in caplog.text
    assert keyless.reliability["overall"].icc_2_1.value == pytest.approx(
        whole.reliability["overall"].icc_2_1.value
    )
    assert "Mean ratings" in invoke("analyse", folder, "-o", folder / "report.html")
    alone = json.loads(invoke("analyse", folder / "c.csv", "--key", key, "--json"))
    assert set(alone["reliability"]["overall"].values()) == {None}
    assert alone["means"]["a.ttf"]["overall"]["count"] == 6


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "damaged"),
        ("[]", "damaged"),
        ('{"version": 1}', "damaged"),
        ('{"version": 2}', "update hanbeol"),
    ],
)
def test_a_bad_key_is_named(rated, content, cause):
    rated[0].with_name("round.key.json").write_text(content)
    with pytest.raises(HanbeolError, match=cause):
        hanbeol.panel.analyse(rated[0])


def test_analysing_needs_no_pytorch(rated):
    code = (
        "import sys, hanbeol; hanbeol.panel.analyse(sys.argv[1]).as_dict(); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, rated[0]], check=False).returncode == 0
