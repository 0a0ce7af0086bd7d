"""Write text on paper with a font and an unsteady hand, all from a seed, and judge what is cut from it."""

import io
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from sheet_simulator import SCALE, Camera, _paper_under_pixels, inked, photograph

from hanbeol.glyphs.fonts import FontFile
from hanbeol.hangul import is_syllable
from hanbeol.intake.cuts import Page

NANUM = "/usr/share/fonts/truetype/nanum"
PROSE = (
    "어제는 비가 많이 와서 집에서 책을 읽었다. 창밖으로 보이는 나무들이 바람에 흔들리고, 이웃집 아이는 "
    "노란 우산을 쓰고 뛰어갔다. 오늘 아침에는 하늘이 맑게 개어 강가를 천천히 걸었다. 꽃잎이 떨어진 길을 "
    "따라가니 작은 찻집이 나왔는데, 주인은 따뜻한 유자차와 갓 구운 빵을 내주었다. 왜 이렇게 좋은 곳을 "
    "여태 몰랐을까? 다음 주에는 친구와 함께 와야겠다. 돌아오는 길에 시장에 들러 배추 한 포기, 무 두 개, "
    "그리고 귤을 조금 샀다. 저녁에는 할머니께 편지를 썼다. 글씨가 삐뚤빼뚤해도 기뻐하실 것이다."
)


@dataclass(frozen=True)
class Hand:
    size: float = 8  # millimetres; other lengths are in syllables
    gap: float = 0.1  # below 0, neighbours overlap
    leading: float = 1.7
    wobble: float = 0.04
    drift: float = 0.1  # how far a line strays from straight
    ruling: str = "plain"  # or lined, squared, boxes, prompts, corners, columns
    rule: float = 0.4  # the share of the light that a rule takes
    pen: str = "black"
    vertical: bool = False
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Written:
    paper: np.ndarray
    letters: list  # each a character, the centre of its ink on the paper, and its ink
    camera: Camera | None = None
    shown: float = 1  # the share of the photo's height that is kept

    def page(self, name="page.jpg", zoom=1.0):
        """As a scanner sees it, at `zoom` times the paper's pixels, or else as the camera does."""
        if self.camera:
            pixels = np.array(Image.open(io.BytesIO(photograph(self.paper, self.camera))))
            return Page(name, pixels[: round(self.shown * len(pixels))])
        return Page(name, cv2.resize(self.paper, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA))

    def judge(self, cuts, page):
        """For each cut: right, damaged (the right character, with ink lost or gained) or wrong."""
        if self.camera:
            rng = np.random.default_rng(self.camera.seed)
            shape = round(len(page.pixels) / self.shown), page.pixels.shape[1]
            where = _paper_under_pixels(self.paper.shape, shape, self.camera, rng)
        centres, verdicts = np.array([centre for _, centre, _ in self.letters]), []
        for cut in cuts:
            x, y = cut.box.centre
            at = (
                where[int(y), int(x)]
                if self.camera
                else np.array([x, y]) * len(self.paper) / len(page.pixels)
            )
            distances = np.hypot(*(centres - at).T)
            char, _, ink = self.letters[distances.argmin()]
            if cut.glyph.char not in (char, "") or distances.min() > 0.35 * max(ink.shape):
                verdicts.append("wrong")
            else:
                verdicts.append("right" if _same_shape(cut.glyph.ink, ink) else "damaged")
        return verdicts


@cache
def nanum(name="NanumBarunGothic"):
    return FontFile(Path(NANUM, f"{name}.ttf"))


def write(text, font, hand, paper=(148, 210)):
    """The text, wrapped to paper of this size in millimetres. It must fit."""
    rng, side = np.random.default_rng(hand.seed), hand.size * SCALE
    glyphs = {glyph.char: glyph for glyph in font.draw(set(text), round(side))}
    middle = np.median([g.box.centre[1] for g in glyphs.values()])
    ink, printed = (np.zeros((paper[1] * SCALE, paper[0] * SCALE), np.float32) for _ in range(2))
    margin, boxed = 12 * SCALE, hand.ruling in ("boxes", "prompts", "corners")
    length, pitch = ink.shape[1 - hand.vertical] - margin, hand.leading * side
    line, along, letters = 0, margin, []
    waves = rng.uniform(-1, 1, (200, 3))
    for char in text:
        if char == "\n" or along + (pitch if boxed else side) > length:
            line, along = line + 1, margin
        if char not in glyphs:
            along += 0.45 * side * (char == " " and along > margin and not boxed)
            continue
        glyph = glyphs[char]
        pixels = _wobbled(glyph.ink, hand.wobble, rng)
        extent = cv2.boundingRect((pixels > 0.5).view(np.uint8))[2 + hand.vertical]
        advance = pitch if boxed else extent + side * (hand.gap + rng.normal(0, hand.wobble))
        slope, bow, phase = waves[line]
        stray = hand.drift * (
            slope * (2 * along / length - 1) + 0.5 * bow * np.sin(5 * along / length + 3 * phase)
        )
        across = margin + (line + 0.5) * pitch + side * (stray + rng.normal(0, hand.wobble))
        if hand.vertical:
            centre = ink.shape[1] - across, along + advance / 2
        else:
            centre = along + advance / 2, across + (glyph.box.centre[1] - middle) / glyph.pitch
        if hand.ruling in ("prompts", "corners"):
            centre = centre[0], centre[1] + 0.13 * pitch
            prompt = nanum().draw(char, round(0.2 * pitch))[0].ink
            x = along + pitch * (0.5 if hand.ruling == "prompts" else 0.17)
            _stamp(printed, prompt, (x, margin + (line + 0.15) * pitch))
        _stamp(ink, pixels, centre)
        letters.append((char, centre, pixels))
        along += advance
    blank = (1 - hand.rule * _rules(ink.shape, hand, margin, pitch)) * (1 - 0.9 * printed)
    return Written(inked(blank, ink, hand.pen, rng), letters)


def photographed(written, **camera):
    return replace(written, camera=Camera(**camera))


def aged(written, seed=0):
    """On yellowed, stained paper, with the other side's writing showing through."""
    rng, grey = np.random.default_rng(seed), written.paper[..., 1] / np.float32(255)
    behind = cv2.GaussianBlur(np.roll(grey[:, ::-1], (40, 30), (0, 1)), (0, 0), 2.5)
    stains = cv2.resize(
        rng.standard_normal((14, 10), np.float32), grey.shape[::-1], interpolation=cv2.INTER_CUBIC
    )
    light = grey * (0.75 + 0.25 * behind) * (1 - 0.3 * np.clip(3 * (stains - 0.7), 0, 1))
    return replace(written, paper=cv2.merge([cv2.convertScaleAbs(light, alpha=a) for a in (235, 215, 170)]))


def syllables(text):
    return "".join(filter(is_syllable, text))


def _rules(shape, hand, margin, pitch):
    rules = np.zeros(shape[::-1] if hand.vertical else shape, np.float32)
    pitch = 5 * SCALE if hand.ruling == "squared" else pitch
    rows, columns = (np.arange(margin, side - margin + 1, pitch).astype(int) for side in rules.shape)
    # On lined paper, the writing sits on the line.
    sitting = round(pitch / 2 + 0.47 * hand.size * SCALE) * (hand.ruling == "lined")
    level = {"plain": [], "prompts": [*rows, *(rows[:-1] + int(0.3 * pitch))]}.get(
        hand.ruling, rows + sitting
    )
    end = rules.shape[1] - margin // 2 if hand.ruling in ("lined", "columns") else columns[-1]
    for row in level:
        rules[row - 1 : row + 2, margin - 9 * (hand.ruling == "columns") : end] = 1
    if hand.ruling == "columns":
        cv2.rectangle(rules, (margin - 30, margin - 10), (end, rows[-1] + 10), 1, 18)
    elif hand.ruling not in ("plain", "lined"):
        for column in columns:
            rules[margin : rows[-1], column - 1 : column + 2] = 1
    return np.rot90(rules, -1) if hand.vertical else rules


def _wobbled(ink, wobble, rng):
    ink = np.pad(ink, max(ink.shape) // 5)
    warp = cv2.getRotationMatrix2D(
        np.array(ink.shape[::-1]) / 2, rng.normal(0, 50 * wobble), rng.normal(1, wobble)
    )
    return _cropped(cv2.warpAffine(ink, warp, ink.shape[::-1]), 0.02)


def _cropped(ink, level):
    x, y, width, height = cv2.boundingRect((ink > level).view(np.uint8))
    return ink[y : y + height, x : x + width]


def _stamp(page, ink, centre):
    left, top = (round(at - side / 2) for at, side in zip(centre, ink.shape[::-1], strict=True))
    place = page[top : top + ink.shape[0], left : left + ink.shape[1]]
    np.maximum(place, ink, out=place)


def _same_shape(got, truth):
    """Whether, at one size, under 3% of either's ink is further than a twelfth of it from the other's."""
    got, truth = (
        cv2.resize(_cropped(ink, 0.4), (48, 48), interpolation=cv2.INTER_AREA) > 0.25 for ink in (got, truth)
    )
    reach = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
    return all(
        (one > cv2.dilate(other.view(np.uint8), reach)).sum() < 0.03 * one.sum()
        for one, other in ((got, truth), (truth, got))
    )
