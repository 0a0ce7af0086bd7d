import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageDraw, ImageOps
from specimens import BOLD, GOTHIC, PHRASE, overlap, picture, write_glyphs

from hanbeol.glyphs.frame import align
from hanbeol.glyphs.glyph import INK_SIDE, Glyph
from hanbeol.glyphs.names import parse_name
from hanbeol.hangul import KS_X_1001, SYLLABLES
from hanbeol.sources import read_sources

CLEAN = picture(BOLD, "꽃", 160)


def read(folder):
    found = read_sources([folder])
    return found.glyphs, found.dropped


def cell(glyph):
    return align([glyph])[0].cell(100) > 0.5


def in_alpha(colour):
    image = Image.new("RGBA", CLEAN.size, colour)
    image.putalpha(ImageOps.invert(CLEAN))
    return image


def on_a_card():
    image = Image.new("RGBA", (300, 300))
    image.paste(CLEAN, (30, 30))
    return image


def grainy():
    noise = np.random.default_rng(0).normal(0, 5, CLEAN.size)
    return Image.fromarray(np.uint8(np.asarray(CLEAN) * 0.3 + 130 + noise))


def shaded():
    light = np.linspace(1, 0.55, CLEAN.width)
    return Image.fromarray(np.uint8((np.asarray(CLEAN) * 0.4 + 140) * light))


def boxed():
    image = CLEAN.copy()
    ImageDraw.Draw(image).rectangle((2, 2, image.width - 3, image.height - 3), outline=0, width=3)
    return image


def round_card():
    image, disc = CLEAN.convert("RGBA"), Image.new("L", CLEAN.size)
    ImageDraw.Draw(disc).ellipse((0, 0, *CLEAN.size), fill=255)
    image.putalpha(disc)
    return image


def tight(image):
    return image.crop(ImageOps.invert(image).getbbox())


FORMS = {
    "shaded.png": shaded,
    "boxed.png": boxed,
    "round-card.png": round_card,
    "grey.png": lambda: CLEAN,
    "light-on-dark.png": lambda: ImageOps.invert(CLEAN),
    "yellow.png": lambda: ImageOps.colorize(CLEAN, "yellow", "white"),
    "red-on-green.png": lambda: ImageOps.colorize(CLEAN, "#f02020", "#20903a"),
    "faint.png": lambda: ImageOps.colorize(CLEAN, "#e4e4e4", "#fafafa"),
    "black-alpha.png": lambda: in_alpha("black"),
    "white-alpha.webp": lambda: in_alpha("white"),
    "grey-alpha.png": lambda: in_alpha("black").convert("LA"),
    "card.png": on_a_card,
    "palette.png": lambda: CLEAN.convert("P"),
    "one-bit.bmp": lambda: CLEAN.convert("1", dither=Image.Dither.NONE),
    "sixteen-bit.png": lambda: Image.fromarray(np.asarray(CLEAN, np.uint16) * 257),
    "twelve-bit.tiff": lambda: Image.fromarray(np.asarray(CLEAN, np.uint16) * 16),
    "cmyk.jpg": lambda: CLEAN.convert("CMYK"),
    "grainy.jpeg": grainy,
    "large.png": lambda: CLEAN.resize((2500, 2500), Image.Resampling.BICUBIC),
    "small.png": lambda: CLEAN.resize((56, 56), Image.Resampling.BOX),
    "tight.png": lambda: tight(CLEAN),
    "tight-light.png": lambda: ImageOps.invert(tight(CLEAN)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_image_gives_the_same_ink(form, tmp_path):
    FORMS[form]().save(tmp_path / f"꽃.{form.split('.')[1]}")
    (glyph,), dropped = read(tmp_path)
    true = Glyph.from_ink("꽃", 1 - np.asarray(CLEAN, np.float32) / 255)
    assert not dropped
    assert overlap(cell(glyph), cell(true)) > (0.75 if form == "small.png" else 0.88)


def test_exif_rotation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    CLEAN.rotate(90, expand=True).save(tmp_path / "꽃.jpg", exif=exif)
    CLEAN.save(tmp_path / "꽃-2.png")
    (turned, upright), _ = read(tmp_path)
    assert overlap(cell(turned), cell(upright)) > 0.95


@given(
    st.sampled_from(SYLLABLES),
    st.sampled_from(["{c}", "{d}", "{n:04x}", "{n:04X}", "uni{n:04X}", "U+{n:04X}", "u{n:04x}", "0x{n:x}"]),
    st.sampled_from([("", 0), ("-2", 2), ("_13", 13), (" (3)", 3), (" 2", 2)]),
)
def test_names_as_systems_write_them(char, form, sample):
    name = form.format(c=char, d=unicodedata.normalize("NFD", char), n=ord(char))
    assert parse_name(name + sample[0]) == (char, sample[1])


@given(st.text(max_size=8))
def test_any_name_is_one_character_or_none(stem):
    name = parse_name(stem)
    assert name is None or (len(name[0]) == 1 and name[0].isprintable())


@pytest.mark.parametrize("stem", ["IMG_2041", "scan", "2025", "0001", "가나", "uniD800"])
def test_names_that_give_no_character(stem):
    assert parse_name(stem) is None


def test_bad_files_are_named_and_litter_is_passed_over(tmp_path):
    CLEAN.save(tmp_path / "꽃.PNG", "png")
    CLEAN.save(tmp_path / "photo.png")
    Image.new("L", (80, 80), 255).save(tmp_path / "가.png")
    Image.fromarray(np.uint8(np.random.default_rng(0).normal(200, 8, (80, 80)))).save(tmp_path / "나.png")
    Image.new("RGBA", (80, 80)).save(tmp_path / "다.png")
    (tmp_path / "라.png").write_bytes(b"")
    (tmp_path / "마.png").write_bytes((tmp_path / "photo.png").read_bytes()[:400])
    Image.new("1", (13_000, 13_000)).save(tmp_path / "바.png")
    for litter in ".DS_Store", "Thumbs.db", "._꽃.PNG", "contact-sheet.png":
        (tmp_path / litter).write_bytes(b"\0")
    glyphs, dropped = read(tmp_path)
    assert [glyph.char for glyph in glyphs] == ["꽃"]
    assert {item.file.removeprefix(f"{tmp_path}/"): item.reason.split(":")[0] for item in dropped} == {
        "photo.png": "unnamed",
        "가.png": "blank",
        "나.png": "blank",
        "다.png": "blank",
        "라.png": "unreadable",
        "마.png": "unreadable",
        "바.png": "over 150 megapixels",
    }


def test_specks_go_and_dots_stay(tmp_path):
    image = picture(BOLD, "i", 160)
    image.putpixel((3, 3), 0)
    image.save(tmp_path / "i.png")
    (glyph,), _ = read(tmp_path)
    assert glyph.box == pytest.approx(ImageOps.invert(picture(BOLD, "i", 160)).getbbox(), abs=1.01)


def test_images_of_one_size_keep_their_relative_size_and_height(tmp_path):
    write_glyphs(tmp_path, GOTHIC, PHRASE)
    small = Image.new("L", (180, 180), 255)
    small.paste(picture(GOTHIC, "곰", 60), (0, 0))
    small.save(tmp_path / "곰.png")
    boxes = {glyph.char: glyph.box for glyph in align(read(tmp_path)[0])}
    assert boxes["곰"].side == pytest.approx(boxes["봄"].side / 2, rel=0.06)
    assert boxes["곰"].bottom < 50 < boxes["봄"].bottom
    assert boxes["곰"].centre[0] == pytest.approx(50)


def test_tight_crops_share_a_scale_unless_one_was_resized(tmp_path):
    for char, size in {"봄": 120, "날": 120, "그": 120, "빛": 120, "꽃": 400}.items():
        tight(picture(GOTHIC, char, size)).save(tmp_path / f"{char}.png")
    glyphs = {glyph.char: glyph for glyph in align(read(tmp_path)[0])}
    assert glyphs["그"].pitch == glyphs["봄"].pitch
    assert glyphs["꽃"].box.side == pytest.approx(INK_SIDE)
    assert all(glyph.frame is None for glyph in glyphs.values())


@pytest.mark.parametrize("paint", [ImageOps.invert, Image.Image.copy])
def test_tight_crops_of_a_bold_face_and_its_solid_letters(paint, tmp_path):
    crops = {char: tight(picture(BOLD, char)) for char in "믐를밥응l-ㅡㅁ"}
    for char, crop in crops.items():
        paint(crop).save(tmp_path / f"{ord(char):04X}.png")
    glyphs, dropped = read(tmp_path)
    assert not dropped
    for glyph in glyphs:
        assert glyph.ink.sum() == pytest.approx((1 - np.asarray(crops[glyph.char]) / 255).sum(), rel=0.2)


def test_crops_of_one_size_by_chance_keep_the_common_scale(tmp_path):
    for char in KS_X_1001[::40]:
        ImageOps.expand(tight(picture(GOTHIC, char, 50)), 5, 255).save(tmp_path / f"{char}.png")
    assert len({glyph.pitch for glyph in align(read(tmp_path)[0])}) == 1


def test_a_faint_full_stop_on_grainy_paper_is_no_blank(tmp_path):
    noise = np.random.default_rng(0).normal(0, 6, CLEAN.size)
    Image.fromarray(np.uint8(np.asarray(picture(GOTHIC, ".", 160)) * 0.25 + 150 + noise)).save(
        tmp_path / "..png", "png"
    )
    (glyph,), _ = read(tmp_path)
    assert glyph.box == pytest.approx(ImageOps.invert(picture(GOTHIC, ".", 160)).getbbox(), abs=3)
