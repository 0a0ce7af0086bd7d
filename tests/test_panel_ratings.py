import unicodedata

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from panel_rounds import HEADER, as_csv, plain_round, rows_of

from hanbeol import HanbeolError
from hanbeol.panel.questionnaire import TYPEFACE
from hanbeol.panel.ratings import read_ratings

KEY = plain_round().key
SCORES = np.random.default_rng(0).choice([1, 2, 3, 4, 5, np.nan], (12, 5))
COMMENT = '획이 "똠"처럼; 굵다,\n많이'
ROWS = rows_of(KEY, "김하나", SCORES, COMMENT)
CLEAN = as_csv([HEADER, *ROWS])
KOREAN = ["평가자", "항목", "글자", *(each.name.ko for each in TYPEFACE.criteria), "의견", "버전"]


def retyped(change):
    return as_csv([HEADER, *([*row[:3], *map(change, row[3:8]), *row[8:]] for row in ROWS)])


def read(folder, *contents, name="김하나.csv"):
    files = [folder / f"{'again ' * number}{name}" for number in range(len(contents))]
    for file, content in zip(files, contents, strict=True):
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_ratings(dict.fromkeys(files, True), TYPEFACE, KEY)


def assert_as_clean(ratings):
    np.testing.assert_array_equal(ratings.scores[:, 0], SCORES)
    assert ratings.raters == ["김하나"]
    assert [answer.comment for answer in ratings.comments] == [COMMENT]


SAVED = {
    "by the page": CLEAN.encode("utf-8-sig"),
    "by Korean Excel": CLEAN.encode("cp949"),
    "as Unicode text": as_csv([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "with semicolons": "sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";"),
    "on an old Mac": CLEAN.replace("\r\n", "\r"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "with a title and empty rows": as_csv([["1차 평가, 3월"], [], HEADER, [""] * 10, *ROWS, [], ["끝"]]),
    "with Korean headings": as_csv([KOREAN, *ROWS]).encode("cp949"),
    "in capitals": as_csv(
        [[f" {name.upper()} " for name in HEADER], *([r[0], r[1].upper(), *r[2:]] for r in ROWS)]
    ),
    "sorted and rearranged": as_csv([["", *row[::-1], "x"] for row in [HEADER, *ROWS[::-1]]]),
    "with the name only once": as_csv([HEADER, ROWS[0], *(["", *row[1:]] for row in ROWS[1:])]),
    "with the name only on the file": as_csv([row[1:] for row in [HEADER, *ROWS]]),
    "joined from two": as_csv([HEADER, *ROWS[:5]]) + "\ufeff" + as_csv([HEADER, *ROWS[5:]]),
    "with decimals and NA": retyped(lambda score: f"{score},00" if score else "#N/A"),
    "typed in Korean": retyped(lambda score: f"{chr(ord('０') + score)} 점" if score else "없음"),
}


@pytest.mark.parametrize("way", SAVED)
def test_ratings_read_the_same_however_they_were_saved(tmp_path, way):
    assert_as_clean(read(tmp_path, SAVED[way]))


def test_a_workbook_is_read_from_each_sheet_that_has_ratings(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["안내"])
    for rows in ROWS[:5], ROWS[5:]:
        sheet = book.create_sheet()
        for row in [["평가표"], [], HEADER, *rows]:
            sheet.append(row)
    book.save(tmp_path / "book.XLSX")
    assert_as_clean(read_ratings({tmp_path / "book.XLSX": True}, TYPEFACE, KEY))


def test_saving_twice_counts_once_unless_a_score_changed(tmp_path):
    earlier = as_csv([HEADER, *rows_of(KEY, "김하나", np.where(SCORES > 2, SCORES, np.nan), COMMENT[:4])])
    assert_as_clean(read(tmp_path, CLEAN, earlier))
    with pytest.raises(
        HanbeolError, match=r"differently in .*김하나.csv, row 2 and .*again 김하나.csv, row 2"
    ):
        read(tmp_path, CLEAN, retyped(lambda score: score and score % 5 + 1))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (retyped(lambda _: 6), "row 2: consistency is '6'.*1 to 5"),
        (retyped(lambda _: 0), "row 2: consistency is '0'"),
        (retyped(lambda _: 3.5), "row 2: consistency is '3.5'"),
        (retyped(lambda _: "3월 4일"), "consistency is '3월 4일'"),
        (retyped(lambda _: ""), "not one score"),
        (CLEAN.replace(KEY.round, "bbbbbb"), "row 2: the key has no item 'bbbbbb-"),
        (CLEAN.replace(",1\r\n", ",2\r\n"), "version 2"),
        (CLEAN.replace("label", "Readability"), "two columns for readability"),
        (CLEAN.replace(",,1\r\n", ',"굵다,1\r\n', 1), "stray quote"),
        (CLEAN.replace(",,1\r\n", ",굵다, 많이,1\r\n", 1), "row 3 has more cells"),
        (as_csv([HEADER, ROWS[0], ["Ann", *ROWS[1][1:]], ["", *ROWS[2][1:]]]), "row 4: the rater is empty"),
        (as_csv([HEADER, *([f"rater {n}", *ROWS[0][1:]] for n in range(101))]), "101 raters"),
        (as_csv(ROWS), "no header"),
        ("", "no header"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_fault_is_named_with_its_place(tmp_path, content, cause):
    with pytest.raises(HanbeolError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("name", "cause"), [("a.xlsx", "not an .xlsx workbook"), ("a.xls", "save it as CSV")]
)
def test_a_spreadsheet_that_cannot_be_read_says_what_to_do(tmp_path, name, cause):
    with pytest.raises(HanbeolError, match=cause):
        read(tmp_path, CLEAN, name=name)


@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.text('",;\n\t\0 5가-', max_size=4))
def test_a_damaged_file_gives_valid_scores_or_a_clear_error(tmp_path_factory, start, length, noise):
    try:
        scores = read(
            tmp_path_factory.mktemp("damaged"), CLEAN[:start] + noise + CLEAN[start + length :]
        ).scores
    except HanbeolError as error:
        assert "김하나.csv" in str(error)
    else:
        assert set(scores[~np.isnan(scores)]) <= {1, 2, 3, 4, 5}
