import csv
from pathlib import Path

import numpy as np
import pytest
from browser import chromium, opened
from panel_rounds import HEADER, MARKUP, plain_round

import hanbeol
from hanbeol.panel.questionnaire import Criterion, Questionnaire, Wording


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def index(tmp_path):
    return plain_round().save(tmp_path / "round")[0]


def shown_item(page):
    return page.get_attribute("#rating", "data-item")


def checked(page):
    return page.eval_on_selector_all("[aria-checked=true]", "buttons => buttons.map(b => b.value).join('')")


def saved(page, folder, keys="Control+s"):
    with page.expect_download() as download:
        page.keyboard.press(keys)
    path = Path(folder, download.value.suggested_filename)
    download.value.save_as(path)
    return path


def test_a_whole_round_by_keyboard_reaches_the_analysis_unblinded(browser, index):
    items = plain_round().key.items
    by_picture = {item.picture: row for row, item in enumerate(items)}
    wanted, orders = np.random.default_rng(0).integers(1, 6, (len(items), 2, 5)), []
    with opened(browser, index, locale="ko-KR") as page:
        for rater, name in enumerate(["Ann", "김하나"]):
            page.keyboard.type(f"{name}\n")
            orders.append([])
            for _ in items:
                row = by_picture[page.get_attribute("#picture", "src")]
                orders[rater].append(row)
                page.keyboard.type("".join(map(str, wanted[row, rater])) + "\n")
            assert page.inner_text("#verdict") == "모두 평가하셨습니다. 고맙습니다."
            saved(page, index.parent, "Enter")
            page.click("#change-rater")
    assert sorted(orders[0]) != orders[0] != orders[1]
    ratings = hanbeol.panel.analyse(index.parent).ratings
    assert ratings.raters == ["Ann", "김하나"]
    assert (ratings.scores == wanted).all()


def test_a_reload_and_a_new_tab_lose_nothing(browser, index):
    with opened(browser, index) as page:
        page.keyboard.type("Ann\n12345\n54c반쯤 쓴 1")
        item = shown_item(page)
        page.reload()
        assert (shown_item(page), checked(page), page.input_value("#comment")) == (item, "54", "반쯤 쓴 1")

        other = page.context.new_page()
        other.goto(page.url)
        assert other.input_value("#name") == "Ann"
        other.keyboard.type("ann \n3")
        assert (shown_item(other), checked(other)) == (item, "543")
        page.wait_for_function("document.querySelectorAll('[aria-checked=true]').length == 3")
        page.keyboard.press("ArrowLeft")
        assert (checked(page), page.inner_text("#progress")) == ("12345", "1 of 12 complete")


def test_scores_can_be_skipped_and_mended_and_stray_keys_change_nothing(browser, index):
    with opened(browser, index) as page:
        page.keyboard.type("   \n")
        assert page.is_hidden("#rating")
        page.keyboard.type("Ann\n197023451")
        assert checked(page) == "1234"
        for key in "ArrowUp", "Numpad0", "0", "ArrowUp", "Backspace", "5":
            page.keyboard.press(key)
        assert checked(page) == "125"
        second = page.locator(".criterion").nth(1).locator("button").nth(3)
        second.dblclick()
        assert checked(page) == "1425"
        second.click()
        assert checked(page) == "125"

        page.keyboard.press("Enter")
        for _ in range(3):
            page.keyboard.down("2")
        assert checked(page) == "2"
        # The C key, while the keyboard is set to Korean, and Enter to finish a syllable.
        page.dispatch_event("body", "keydown", {"key": "ㅊ", "code": "KeyC"})
        page.dispatch_event("#comment:focus", "keydown", {"key": "Enter", "isComposing": True})
        assert page.inner_text("#position") == "Picture 2 of 12"

        page.keyboard.press("Escape")
        for _ in range(11):
            page.keyboard.press("ArrowRight")
        assert page.inner_text("#verdict") == "Not fully rated: 12 of 12."
        page.click("#to-unfinished")
        assert page.inner_text("#position") == "Picture 1 of 12"


@pytest.mark.parametrize(("locale", "other"), [("en-GB", "가독성"), ("ko-KR", "Readability")])
def test_either_language_fits_a_small_laptop_with_the_originals_in_view(browser, index, locale, other):
    with opened(browser, index, locale=locale, viewport={"width": 1280, "height": 680}) as page:
        page.keyboard.type("Ann\n")
        assert other not in page.inner_text("body")
        page.click("#language")
        page.reload()
        assert other in page.inner_text("body")
        assert page.evaluate("Object.keys(WORDS.en).join() === Object.keys(WORDS.ko).join()")
        assert page.locator("#references img:visible").count() == 2
        assert page.evaluate("document.documentElement.scrollHeight") <= 680
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_markup_stays_text_in_the_page_the_csv_and_the_report(browser, tmp_path):
    index, _ = plain_round(labels=[MARKUP]).save(tmp_path / "round")
    with opened(browser, index) as page:
        page.keyboard.type(f"{MARKUP}\n5c")
        page.fill("#comment", '@SUM(1), "둘"\n셋\u2028넷')
        assert page.text_content("#rater") == page.text_content("#label") == MARKUP
        file = saved(page, index.parent)
        assert file.read_bytes().startswith(b"\xef\xbb\xbf")
        with file.open(encoding="utf-8-sig", newline="") as text:
            header, *rows = csv.reader(text)
        assert header == HEADER
        assert {(row[0], row[2]) for row in rows} == {(f"'{MARKUP}", f"'{MARKUP}")}
        assert max(row[-2] for row in rows) == '\'@SUM(1), "둘"\n셋 넷'

        found = hanbeol.panel.analyse(file)
        assert [comment[1:] for comment in found.comments] == [(MARKUP, '@SUM(1), "둘"\n셋 넷')]
        found.save(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        assert page.locator("h3").all_text_contents() == ["a.ttf", MARKUP]
        assert page.locator("img:not([src^='data:']), script").count() == 0


def test_without_storage_the_page_warns_and_still_saves(browser, index):
    with opened(browser, index) as page:
        page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw Error() } })")
        page.reload()
        page.keyboard.type("Ann\n12345\n")
        assert page.is_visible("#no-storage")
        assert hanbeol.panel.analyse(saved(page, index.parent)).raters[0].given == 5


def test_another_questionnaire_needs_no_other_code(browser, tmp_path):
    words = Wording("Beauty", "아름다움")
    seven = Questionnaire((Criterion("beauty", words, words),), (words,) * 7)
    index, _ = plain_round(["photos"], ["", ""], seven).save(tmp_path / "round")
    with opened(browser, index) as page:
        page.keyboard.type("Ann\n7\n86\n")
        found = hanbeol.panel.analyse(saved(page, index.parent))
    assert found.means["photos"]["beauty"].value == 6.5
