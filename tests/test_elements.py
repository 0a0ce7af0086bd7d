"""Stroke elements: their definitions, programmatic boxes, the detector and its training."""

import json
import unicodedata
from collections import Counter
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from specimens import EXAMPLE, GOTHIC, MYEONGJO, face, partial_font, picture, run, write_glyphs
from torchvision.ops import box_iou

import hanbeol
from hanbeol import HanbeolError
from hanbeol.anatomy.boxes import SIDE, pictures
from hanbeol.anatomy.coco import read_coco
from hanbeol.anatomy.detecting import detect, ready_detector
from hanbeol.anatomy.examples import Examples, Store
from hanbeol.anatomy.kinds import NAMES, sites
from hanbeol.anatomy.labels import label
from hanbeol.anatomy.lesson import DetectorLesson, train_elements
from hanbeol.anatomy.network import Detector, Dimensions
from hanbeol.anatomy.specimen import PROBES
from hanbeol.engines.strokes.network import Network
from hanbeol.glyphs.fonts import FontFile
from hanbeol.glyphs.frame import align
from hanbeol.glyphs.glyph import CELL
from hanbeol.hangul import KS_X_1001, SYLLABLES, jamo, layout
from hanbeol.hangul.coverage import HALVES
from hanbeol.training.loop import Run, train
from hanbeol.training.scanning import reweighed, scanned


@cache
def labelled():
    glyphs = align(FontFile(MYEONGJO).draw(PROBES))
    return Examples(pictures(glyphs), label(glyphs, Network.load(), 0))


def names(char):
    return sorted(NAMES[site.kind] for site in sites(char))


def centres(syllable):
    return {each["name"]: np.reshape(each["box"], (2, 2)).mean(0) for each in syllable["elements"]}


def test_the_papers_four_syllables_show_all_eight():
    assert names("가") == ["bbichim", "buri", "gaji", "kkeokim"]
    assert names("고") == ["kkeokim"]
    assert names("뽸") == ["buri", "buri", "dolchul", "dolchul"]
    assert names("느") == []
    assert {name for char in "가마아하" for name in names(char)} == set(NAMES)


def test_the_probes_are_common_and_show_every_layout_and_element():
    assert set(PROBES) <= set(KS_X_1001)
    assert {layout(char) for char in PROBES} == set(range(6))
    counts = Counter(name for char in PROBES for name in names(char))
    assert min(counts[name] for name in NAMES) >= 6


@given(st.sampled_from(SYLLABLES))
def test_each_closed_consonant_has_its_elements(char):
    spelled, own = "".join(HALVES.get(letter, letter) for letter in jamo(char)), Counter(names(char))
    assert (own["sangtu"], own["dadhim"]) == (spelled.count("ㅇ"), spelled.count("ㅁ"))
    assert own["dolchul"] == spelled.count("ㅁ") + spelled.count("ㅂ")


def test_every_programmatic_box_is_centred_near_ink():
    for pixels, boxes in zip(*labelled(), strict=True):
        for x, y in ((boxes.corners[:, :2] + boxes.corners[:, 2:]) / 2 * SIDE / CELL).astype(int):
            assert pixels[y - 3 : y + 4, x - 3 : x + 4].max() > 127


def test_the_detector_finds_the_programmatic_boxes_without_being_told_the_syllables():
    cells, truths = labelled()
    found, hits = detect(cells, [""] * len(cells), ready_detector()), 0
    for own, true in zip(found, truths, strict=True):
        overlaps = box_iou(torch.from_numpy(true.corners), torch.from_numpy(own.corners)).numpy()
        hits += ((overlaps > 0.5) & (true.kinds[:, None] == own.kinds)).any(1).sum()
    assert hits > 0.9 * max(sum(len(each.kinds) for each in boxes) for boxes in (found, truths))


def test_a_glyphs_boxes_do_not_depend_on_its_neighbours():
    cells = labelled().pictures
    (alone,), among = (
        detect(cells[5:6], [""], ready_detector()),
        detect(cells, [""] * len(cells), ready_detector()),
    )
    assert alone.kinds.size
    assert np.allclose(np.sort(alone.corners, 0), np.sort(among[5].corners, 0), atol=0.01)


def test_elements_lie_where_they_are_defined():
    ma, hang = map(centres, hanbeol.elements(GOTHIC, text="마항").as_dict()["syllables"])
    assert ma["dolchul"][0] < 0.2 < ma["dadhim"][0] < ma["buri"][0] < ma["gaji"][0]
    assert ma["buri"][1] < 0.15 < ma["gaji"][1] < min(ma["dolchul"][1], ma["dadhim"][1])
    assert hang["kkokjijum"][1] < 0.2 and 0.55 < hang["sangtu"][1] < 0.8


def test_a_picture_of_one_syllable_or_of_a_line_needs_no_text(tmp_path):
    picture(GOTHIC, "마").save(tmp_path / "scan.png")
    (one,) = hanbeol.elements(tmp_path / "scan.png").as_dict()["syllables"]
    assert set(centres(one)) == set(names("마"))
    line = Image.new("L", (620, 200), 255)
    ImageDraw.Draw(line).text((40, 50), "가마아하송", font=face(GOTHIC, 100), fill=0)
    line.save(tmp_path / "line.png")
    for text in None, "가마아하송":
        found = hanbeol.elements(tmp_path / "line.png", text)
        assert all(found.counts.values())
        assert [shown.box.left // 94 for shown in found.syllables] == [0, 1, 2, 3, 4]


def test_a_line_is_never_taken_for_one_syllable_and_latin_for_none(tmp_path):
    def line(name, text):
        image = Image.new("L", (620, 160), 255)
        ImageDraw.Draw(image).text((40, 40), text, font=face(GOTHIC, 70), fill=0)
        image.save(tmp_path / name)
        return tmp_path / name

    assert len(hanbeol.elements(line("cafe.png", "가마아하송")).syllables) == 5
    (shown,) = hanbeol.elements(line("sale.png", "Best 봄 Sale"), "Best 봄 Sale").syllables
    assert shown.box.side < 80
    with pytest.raises(HanbeolError, match="no Hangul syllable"):
        hanbeol.elements(line("hello.png", "Hello World"))


def test_oddly_named_glyphs_are_read(tmp_path):
    for name, char in {"가 copy.png": "가", "아.png": "아", "IMG_1.png": "하"}.items():
        picture(GOTHIC, char).save(tmp_path / name)
    assert {shown.glyph.char for shown in hanbeol.elements(tmp_path).syllables} == set("가아하")


def test_the_command_writes_a_picture_and_json(tmp_path):
    done = run("elements", EXAMPLE, "-o", tmp_path / "요소 그림.png", "--json")
    assert len(json.loads(done.stdout)["syllables"]) == 10
    colours = {colour for _, colour in Image.open(tmp_path / "요소 그림.png").getcolors(2**24)}
    assert (0xD5, 0x5E, 0) in colours


def test_bad_input_is_named_and_no_input_is_overwritten(tmp_path):
    folder = write_glyphs(tmp_path / "glyphs", GOTHIC, "가마")
    with pytest.raises(HanbeolError, match="would be overwritten"):
        hanbeol.elements(folder).save(folder / "가.png")
    partial_font(GOTHIC, "abc").save(tmp_path / "latin.ttf")
    Image.new("L", (300, 200), 255).save(tmp_path / "blank.png")
    (tmp_path / "broken.ttf").write_bytes(GOTHIC.read_bytes()[:3000])
    causes = {
        "latin.ttf": "no Hangul",
        "blank.png": "no writing",
        "broken.ttf": "damaged",
        "no.png": "not exist",
    }
    for name, cause in causes.items():
        with pytest.raises(HanbeolError, match=cause):
            hanbeol.elements(tmp_path / name)


@given(st.floats(0.8, 1.2), st.floats(-0.15, 0.15), st.floats(-5, 5))
def test_a_box_follows_its_ink_when_a_glyph_is_posed(scale, shear, shift):
    pixels = np.zeros((1, SIDE, SIDE), np.uint8)
    pixels[0, 24:36, 60:72] = 255
    boxes = labelled().boxes[0].certain([np.array([60, 24, 72, 36]) * CELL / SIDE], [0])
    linear, moved = torch.tensor([[[scale, shear], [0, 1]]]), torch.tensor([[shift, -shift]])
    ink, corners = Store([Examples(pixels, [boxes])]).posed(torch.tensor([0]), linear, moved)
    centre = (torch.nonzero(ink[0] > 0.5).float().mean(0).flip(0) + 0.5) * CELL / SIDE
    assert torch.allclose(corners.view(2, 2).mean(0), centre, atol=0.6)


def test_a_scan_keeps_the_weight_and_another_pen_does_not():
    torch.manual_seed(0)
    ink = torch.from_numpy(labelled().pictures[:4] / 255).float().expand(30, -1, -1, -1)
    scans, pens = ((change(ink).sum((1, 2, 3)) / ink[0].sum()).log().abs() for change in (scanned, reweighed))
    assert scans.median() < 0.5 * pens.median()


def test_a_few_steps_lower_the_loss(tmp_path):
    torch.manual_seed(0)
    lesson = DetectorLesson(Detector(Dimensions(8, 16, 16, 32)), [[labelled()]], 4, 0.02)

    def loss():
        torch.manual_seed(1)
        return sum(each.item() for each in lesson.train().losses(1).values())

    before = loss()
    train(lesson, Run(tmp_path / "weights", 25))
    assert loss() < 0.75 * before


def coco(folder, name="Buri", bbox=(100, 40, 30, 30), file_name="C:\\labels\\마.png"):
    picture(GOTHIC, "마").save(folder / unicodedata.normalize("NFD", "마.png"))
    record = {
        "images": [{"id": 7, "file_name": file_name}],
        "categories": [{"id": 0, "name": "elements"}, {"id": 3, "name": name}],
        "annotations": [{"image_id": 7, "category_id": 3, "bbox": bbox}],
    }
    (folder / "boxes.json").write_text(json.dumps(record), "utf-8-sig")
    return folder / "boxes.json"


def test_a_drawn_box_lands_on_the_same_ink_in_the_cell(tmp_path):
    left, top, right, bottom = picture(GOTHIC, "마").point(lambda value: 255 * (value < 128)).getbbox()
    (pixels,), (boxes,) = read_coco(coco(tmp_path, " 부리", (left, top, right - left, bottom - top)))
    assert boxes.kinds.tolist() == [0]
    assert np.allclose(boxes.corners * SIDE / CELL, Image.fromarray(pixels > 127).getbbox(), atol=1.5)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"name": "serif"}, "no stroke element"),
        ({"bbox": (0.1, 0.1, 0.2, 0.2)}, "under a pixel"),
        ({"bbox": (900, 900, 20, 20)}, "far from its ink"),
        ({"bbox": (1, 2)}, "not a COCO file"),
        ({"file_name": "gone.png"}, "no readable picture"),
    ],
)
def test_faulty_boxes_are_refused(tmp_path, changes, cause):
    with pytest.raises(HanbeolError, match=cause):
        read_coco(coco(tmp_path, **changes))


def test_training_goes_on_from_the_shipped_weights_with_drawn_boxes(tmp_path):
    train_elements(None, Run(tmp_path / "own", 2), 2, coco(tmp_path), weights=hanbeol.anatomy.SHIPPED)
    assert hanbeol.elements(GOTHIC, "마", tmp_path / "own").counts["buri"] == 1
    assert (tmp_path / "own").read_bytes() != hanbeol.anatomy.SHIPPED.read_bytes()
