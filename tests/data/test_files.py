"""A file as people save it loads like the clean one, or is refused with the way out."""

import csv
import io
import zipfile
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import course_utils as cu
from course_engine import reading
from course_utils import data

nan = np.nan
CLEAN = "name,mass,n\nAnn,61.5,3\nBo,-2.25,1400\nCy,1070.5,15\n"
TABLE = pd.DataFrame(
    {"name": ["Ann", "Bo", "Cy"], "mass": [61.5, -2.25, 1070.5], "n": [3, 1400, 15]}
)
ROWS = [list(TABLE), *map(list, TABLE.itertuples(index=False))]


@pytest.fixture
def load(tmp_path):
    def from_text(text, saved_as="utf-8", /, **options):
        (tmp_path / "table.csv").write_bytes(text.encode(saved_as))
        return cu.load(tmp_path / "table.csv", **options)

    return from_text


@pytest.fixture
def column(load):
    def from_cells(cells, **options):
        text = "id;v\n" + "".join(f"{i};{cell}\n" for i, cell in enumerate(cells))
        return load(text, **options)["v"]

    return from_cells


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook(write_only=True)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.XLSX")
        return tmp_path / "book.XLSX"

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",,\n") + ",,,,\n",
        "".join(f",{line}\n" for line in CLEAN.split()),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Survey of 2024\n\n" + CLEAN,
        '"Survey,\nsecond wave",,\nYear,2024,\n,,\n' + CLEAN,
        CLEAN.replace("Bo", "name,mass,n\nBo"),
        'name,mass,n\nAnn,$61.50,3\nBo,($2.25),"1,400"\nCy,"$1,070.50",15\n',
        "name;mass;n\nAnn;61,5 kg;3\nBo;−2,25 kg;1.400\nCy;1\u202f070,5 kg;15\n",
    ],
)
def test_saved_another_way(load, text):
    assert_frame_equal(load(text), TABLE)


@pytest.mark.parametrize("notes", ["\nAll weighed twice\n", "Source: a, b, c, d\n", "# end\n"])
def test_notes_are_left_out_aloud(load, notes):
    with pytest.warns(UserWarning, match="Left out as notes: row"):
        assert_frame_equal(load(CLEAN + notes), TABLE)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (CLEAN + "Di,,\n", 4),
        (CLEAN + "#4,1.5,2\n", 4),
        (CLEAN + "# 4,1.5,2\n*Di Lu,3,4\n", 5),
        (CLEAN + "Max,1.5,2\nSD,3,4\n", 5),
        (CLEAN + "\n,1.5,2\n", 4),
        (CLEAN.replace("61.5", "inf") + ",1.5,2\n", 4),
        ("knee,days\nPartial,3\nTotal,5\nTotal,6\n", 3),
        ("grade,x\nAverage,3\nGood,5\nAverage,6\n", 3),
        ("id,0,10,20\n1,4,5,6\n2,7,8,9\n", 2),
        ("x,y\n1.5,2.5\nNA,NA\n3.5,4.5\n", 3),
        ("x,y\n1.5,2.5\nNA,NA\n", 2),
        ("x,y\n1.5,\n2.5,\n3.5,4\n", 3),
        ('x,note\n1,"one, two\nthree"\n2,b\n', 2),
        (",a,b\nr,s,t\nu,v,w\n", 2),
        ("land,2019,2020\nPeru,1.5,2.5\n", 1),
        ("x\n1\n2\n", 2),
        ("x  y\n1  2.5\n3  4.5\n", 2),
    ],
)
def test_no_row_is_lost(load, text, rows):
    assert len(load(text)) == rows


@pytest.mark.parametrize(
    ("text", "message", "option"),
    [
        (CLEAN + "Total,1129.75,1418\n", "Row 5.*last_row=4", {"last_row": 4}),
        (CLEAN + "Mean,377,473\nSD,602,803\n", "Row 5.*last_row=4", {"last_row": 4}),
        (CLEAN + "Total (n=3),1129.75,\n", "Row 5.*last_row=4", {"last_row": 4}),
        (CLEAN + ",1129.75,1418\n", "Row 5.*the sum.*last_row=4", {"last_row": 4}),
        (CLEAN + "\nAll,376.6,473\n", "Row 6.*the mean.*last_row=4", {"last_row": 4}),
        (CLEAN + "\na,b,c\nx,1,2\n", "Row 6.*last_row=5", {"header": 1, "last_row": 5}),
        ("by,Ann,Lee\n" + CLEAN, "Row 2.*header=2", {"header": 2}),
        (CLEAN.replace(",", ":") + "a,b;c\n", "sep=", {"sep": ":", "last_row": 4}),
    ],
)
def test_the_option_in_the_message_settles_it(load, text, message, option):
    with pytest.raises(ValueError, match=message):
        load(text)
    assert_frame_equal(load(text, **option), TABLE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "Di,3,5,7\n", "Row 5.*4 cells"),
        (CLEAN.replace("-2.25,", ""), "Row 3.*2 cells"),
        ("x,y\n" + "1,2\n" * 300 + "1,2,3\n", "Row 302.*3 cells"),
        ("x\n1,5\n2,5\n", "sep="),
        (CLEAN.replace("Ann", '"Ann').replace("Cy", 'Cy"'), "quote.*line 2"),
        (CLEAN.replace("Bo", '"Bo'), "quote"),
        (CLEAN.replace("Bo", "B\0o"), "Line 3.*NUL"),
        ("g,x\nA,1\nA,2\nA Total,3\nB,4\nB Total,4\n", r"Delete such rows \(4, 6\)"),
        ("id,name,x\n1,Ann,2\n2,Bo,3\n,Total,5\n", "Row 4.*summary"),
        ("name,x\nTotal,5\nAnn,2\nBo,3\n", "Row 2.*summary"),
        ("Ann,1990,2010\nBo,1985,2005\nCy,1970,1999\n", "Row 1.*looks like data"),
        ("Ann,absent,3\nBo,2,4\nCy,3,5\n", "Row 1.*looks like data"),
        ("Ann,NA\nBo,2\nCy,3\n", "Row 1.*looks like data"),
        ("name\nLee, Ann\nWu, Bo\n", "Row 2.*looks like data"),
        ("My data\nx\n1\n2\n", "Row 2.*second header"),
        ("a,b\n", "no data"),
        ("", "no table"),
    ],
)
def test_broken_files(load, text, message):
    with pytest.raises(ValueError, match=message):
        load(text)


def test_headers(load):
    assert list(load(" 体重 (kg) ,Größe,x,x,\n1,2,3,4,5\n")) == [
        *["体重 (kg)", "Größe", "x_1", "x_2", "column_5"]
    ]
    assert list(load("m, kg;h, m\n1,5;2,5\n3,5;4,5\n")) == ["m, kg", "h, m"]
    with pytest.raises(ValueError, match=r"header=\[1, 2\]"):
        load("a,b\nkg,m\n1,2\n3,4\n")
    assert list(load("a,b\nkg,m\n1,2\n", header=[1, 2])) == ["a kg", "b m"]
    with pytest.raises(ValueError, match="header=None"):
        load("Ann,1\nBo,2\n")
    assert load("Ann,1\nBo,2\n", header=None).to_dict("list") == {"x1": ["Ann", "Bo"], "x2": [1, 2]}


def test_encodings(load):
    with pytest.raises(ValueError, match=r"Line 2.*encoding="):
        load("a,b\né,1\n", "cp1252")
    for encoding in ("gb18030", "utf-16"):
        assert load("名\tb\n男\t1\n", encoding, encoding=encoding)["名"][0] == "男"


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1", "n/a", "#DIV/0!", "-", "NA", "2"], {}, [1, nan, nan, nan, nan, 2]),
        (["1,234", "5,678"], {"decimal": ","}, [1.234, 5.678]),
        (["1,234", "5,678"], {"decimal": "."}, [1234, 5678]),
        (["1.234", "0.5"], {}, [1.234, 0.5]),
        (["12.3%", "7 %"], {}, [0.123, 0.07]),
        (["1", "-999.0", "x"], {"na_values": [-999, "x"]}, [1, nan, nan]),
        (["0.00000000000000000123"], {}, [1.23e-18]),
        (["1,5", "about 3", "2,5"], {}, ["1.5", "about 3", "2.5"]),
        (["12E3", "120E2"], {}, ["12E3", "120E2"]),
        (["1E3", "2.5E3"], {}, [1e3, 2.5e3]),
        (["none", "1", "2"], {}, ["none", "1", "2"]),
        (["$5", "6"], {}, [5, 6]),
        (["1-2", "3/4", "1A", "08:30"], {}, ["1-2", "3/4", "1A", "08:30"]),
        (["-", "n/a"], {}, [nan, nan]),
        (["007", "12"], {}, ["007", "12"]),
        (["1"] * 300 + ["007"], {}, ["1"] * 300 + ["007"]),
        (["12345678901234567", ""], {}, ["12345678901234567", nan]),
        (["1.10", "1.1"], {"text": "V"}, ["1.10", "1.1"]),
        (["None", "Some", "NA", "#N/A"], {}, ["None", "Some", nan, nan]),
        (["US", "NA"], {"text": ["v"]}, ["US", "NA"]),
        (["US", "NA"], {"na_values": ["NA"]}, ["US", nan]),
        (["TRUE", "false"], {}, [True, False]),
        (["TRUE", "false", ""], {}, [1, 0, nan]),
        (["1.2.10", "1.2.11"], {}, ["1.2.10", "1.2.11"]),
    ],
)
def test_cells(column, cells, options, expected):
    pd.testing.assert_series_equal(
        column(cells, **options), pd.Series(expected, name="v"), check_exact=True
    )


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["7", "1,234"], "'1,234' in column 'v', row 3.*decimal="),
        (["7"] * 300 + ["1.000"], "row 302.*decimal="),
        (["1.5", "2,5"], "'2,5'.*decimal mark"),
        (["5%", "12"], "'5%'.*unit"),
        (["5", "700 g", "6"], "'700 g'.*unit"),
        (["(1)", "(2)"], "label or negative"),
        (["25/03/85", "25/03/55"], "1955 or 2055"),
        (["25-Mar-62"], "1962 or 2062"),
        (["5 kg", "700 g"], "'700 g'.*unit"),
        (["US", "NA"], "'NA'.*na_values=.*text="),
        (["01/02/2024"], "'01/02/2024'.*dayfirst="),
        (["13/02/2024", "02/13/2024"], "'02/13/2024'"),
        (["2024-01-01", "2024-02-30"], "'2024-02-30'"),
        (["2024-01-01", "2024-01-02", "soon"], "'soon'"),
        (["2024-01-01 10:00Z", "2024-01-01 10:00"], "time zone"),
    ],
)
def test_doubtful_cells(column, cells, message):
    with pytest.raises(ValueError, match=message):
        column(cells)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01", "2024-03-25"],
        ["01.02.2024", "25.03.2024"],
        ["2/1/24", "3/25/24"],
        ["1 FEB 2024", "March 25, 2024"],
        ["2024年2月1日", "25/03/2024"],
    ],
)
def test_dates(column, cells):
    assert list(column(cells)) == [datetime(2024, 2, 1), datetime(2024, 3, 25)]


def test_dayfirst_and_zones(column):
    assert [column(["01/02/2024"], dayfirst=first)[0].month for first in (True, False)] == [2, 1]
    assert column(["2024-01-01T10:00+05:30", "2024-01-01T04:30Z"]).nunique() == 1


def test_levels_that_are_nearly_the_same(column):
    with pytest.warns(UserWarning, match="merged"):
        assert set(column(["Male", "male ", "MALE.", "Ｍale"])) == {"Male"}
    with pytest.warns(UserWarning, match="kept apart"):
        assert list(column(["AA", "Aa", "aa"])) == ["AA", "Aa", "aa"]


def test_workbook(workbook):
    shifted = [["Survey"], [], *([None, *row] for row in ROWS)]
    assert_frame_equal(cu.load(workbook(About=[["Read me"]], Data=shifted, Empty=[])), TABLE)
    day = datetime(2024, 2, 1)
    rows = [["x", "day", "id"], [1.234, day, "007"], ["2,5", "25/03/2024", 8], ["#N/A", None, 9]]
    table = cu.load(workbook(Data=rows))
    assert table["x"].fillna(0).tolist() == [1.234, 2.5, 0]
    assert table["day"].tolist()[:2] == [day, datetime(2024, 3, 25)]
    assert table["id"].tolist() == ["007", "8", "9"]


@pytest.mark.parametrize(
    "form", ["%m.%Y", "%Y.%m", "%Y-%m", "%Y/%m", "%b %Y", "%B %Y", "%b-%y", "%m/%Y", "%YM%m"]
)
def test_months(column, load, form):
    months = pd.date_range("1998-11-01", periods=30, freq="MS")
    assert list(column(months.strftime(form))) == list(months)
    assert list(load("m,y\n" + "".join(f"{m:{form}},1.5\n" for m in months))["m"]) == list(months)


@pytest.mark.parametrize(
    ("form", "step"),
    [("{0.year}.{0.month}", "MS"), ("{0.year}年{0.month}月", "MS"), ("{0.month}.{0.year}", "MS")]
    + [
        (form, "QS")
        for form in ("{0.year}Q{0.quarter}", "{0.year} Q{0.quarter}", "Q{0.quarter} {0.year}")
    ],
)
def test_periods_without_padding(column, form, step):
    starts = pd.date_range("2020-01-01", periods=14, freq=step)
    read = column([*map(form.format, starts), "n/a"])
    assert list(read[:-1]) == list(starts) and read.isna().iloc[-1]


def test_october_that_a_spreadsheet_made_january_is_refused(workbook):
    rows = [["m", "y"], *([float(f"2020.{month}"), 1] for month in range(1, 13))]
    with pytest.raises(ValueError, match=r"October.*decimal='\.'"):
        cu.load(workbook(Data=rows))
    assert cu.load(workbook(Data=rows), decimal=".")["m"].tolist() == [row[0] for row in rows[1:]]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.2018", "1.1987", "1.2034"], [1.2018, 1.1987, 1.2034]),
        (["2020.5", "2020.75", "2021.0"], [2020.5, 2020.75, 2021]),
        (["2010-11", "2011-12"], None),
        (["2011-12", "2012-13"], None),
        (["Jan-18", "Jan-19", "Jan-20"], None),
        (["20s", "1990s"], None),
        (["50-", "55-"], None),
        (["2000-1", "2000-2", "2001-1"], None),
        (["12s", "20s"], [12, 20]),
        (["1,2", "3", "1,2,4", "2"], None),
        (["a", ".", "b", "?"], ["a", nan, "b", nan]),
    ],
)
def test_lookalikes(column, cells, expected):
    pd.testing.assert_series_equal(column(cells), pd.Series(expected or cells, name="v"))


@pytest.mark.parametrize("mark", "-/.")
def test_a_short_year_may_come_first(column, mark):
    cells = [cell.replace("-", mark) for cell in ("24-03-25", "24-03-26", "24-04-01")]
    with pytest.raises(ValueError, match=r"year first.*yearfirst=True.*dayfirst=True"):
        column(cells)
    assert list(column(cells, yearfirst=True).dt.strftime("%y%m%d")) == [
        "240325",
        "240326",
        "240401",
    ]
    assert list(column(cells, dayfirst=True).dt.year) == [2025, 2026, 2001]


def test_two_ticked_answers_are_no_decimal(load):
    text = 'id,q\n1,"1,2"\n2,3\n3,"1,4"\n4,2\n'
    with pytest.raises(ValueError, match=r"two choices.*decimal=','.*text=\['q'\]"):
        load(text)
    assert list(load(text, text=["q"])["q"]) == ["1,2", "3", "1,4", "2"]
    assert list(load(text, decimal=",")["q"]) == [1.2, 3, 1.4, 2]


def test_a_survey_export_with_three_header_rows(load, workbook):
    extra = [["Your name,\nin full?", "Mass?", "How many?"], ['{"ImportId":"QID1"}'] * 3]
    text = io.StringIO()
    csv.writer(text).writerows(rows := [ROWS[0], *extra, *ROWS[1:]])
    for read in partial(load, text.getvalue()), partial(cu.load, workbook(Data=rows)):
        with pytest.raises(ValueError, match="first_row=4"):
            read()
        assert_frame_equal(read(first_row=4), TABLE)


@pytest.mark.parametrize("labels", [[0, 1, 2], [7, 3, 12], ["r", "s", "t"]])
def test_a_saved_index_labels_the_rows(load, tmp_path, labels):
    table = TABLE.set_axis(labels)
    assert_frame_equal(load(table.to_csv()), table)
    assert_frame_equal(load(table.to_csv(index_label="Unnamed: 0")), table)
    table.to_excel(tmp_path / "book.xlsx")
    assert_frame_equal(cu.load(tmp_path / "book.xlsx"), table)


def test_a_short_header_above_rows_with_gaps(load):
    table = pd.DataFrame({"x": [1.5, 2, 3, 4, 5], "y": [nan, nan, 1, 2, 3], "inf": 7})
    assert_frame_equal(load(table.to_csv()), table)


def test_an_unnamed_first_column_of_data_stays(load):
    for cells in "aab", [0.5, 1.5, 2.5]:
        assert list(load(TABLE.set_axis(list(cells)).to_csv())["column_1"]) == list(cells)


@pytest.mark.parametrize("codes", [np.array([-999, -998]), range(-999, -990), pd.Series([-999])])
def test_missing_codes(load, codes):
    text = "age,debt\n-999,-999\n30,5\n"
    assert load(text, na_values=codes).isna().sum().tolist() == [1, 1]
    assert load(text, na_values={"Age": codes}).isna().sum().tolist() == [1, 0]
    with pytest.raises(ValueError, match="Did you mean 'age'"):
        load(text, na_values={"aeg": codes})


@pytest.mark.parametrize("label", ["All", "Overall", "Total sales"])
def test_a_named_row_of_exact_sums(load, label):
    with pytest.raises(ValueError, match="last_row=4"):
        load(CLEAN + f"{label},377,1418\n")
    assert len(load(CLEAN + f"{label},377,1417\n")) == 4
    with pytest.raises(ValueError, match="last_row=7"):
        load("land,x\n" + "".join(f"L{x},{x}\n" for x in range(1, 7)) + "World,21\n")


def test_a_merged_cell_fills_its_range(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Marks"], ["school", "x", "y"], *(["AB"[i // 3], i, 2.5] for i in range(6))]:
        book.active.append(row)
    for cells in "A1:C1", "A3:A5", "A6:A8", "C7:C8":
        book.active.merge_cells(cells)
    book.save(tmp_path / "book.xlsx")
    expected = pd.DataFrame({"school": list("AAABBB"), "x": range(6), "y": 2.5})
    assert_frame_equal(cu.load(tmp_path / "book.xlsx"), expected)


@pytest.mark.parametrize(
    "changes",
    [
        {b"<fill><patternFill /></fill>": b"<fill/>", b"<fill><patternFill/></fill>": b"<fill/>"},
        {  # Strict Open XML uses these names.
            b"schemas.openxmlformats.org/spreadsheetml/2006": b"purl.oclc.org/ooxml/spreadsheetml",
            b"schemas.openxmlformats.org/officeDocument/2006": b"purl.oclc.org/ooxml/officeDocument",  # noqa: E501
        },
    ],
)
def test_workbooks_from_other_programs(workbook, tmp_path, changes):
    changed = False
    with (
        zipfile.ZipFile(workbook(Data=ROWS)) as old,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new,
    ):
        for name in old.namelist():
            part = old.read(name)
            for before, after in changes.items():
                changed, part = changed or before in part, part.replace(before, after)
            new.writestr(name, part)
    assert changed
    assert_frame_equal(cu.load(tmp_path / "b.xlsx"), TABLE)


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_other_workbooks(suffix):
    assert_frame_equal(cu.load(Path(__file__).with_name(f"table.{suffix}")), TABLE)


def test_stata_and_spss(tmp_path):
    TABLE.to_stata(tmp_path / "a.dta", write_index=False)
    pyreadstat.write_sav(TABLE, tmp_path / "a.sav")
    for name in "a.dta", "a.sav":
        assert cu.load(tmp_path / name).to_dict("list") == TABLE.to_dict("list")
    TABLE.to_stata(tmp_path / "a.dta", write_index=False, value_labels={"n": {1400: "refused"}})
    with pytest.raises(ValueError, match="row 1 holds 'refused'"):
        cu.ols("mass ~ n", cu.load(tmp_path / "a.dta"))


def test_polars():
    table = polars.DataFrame(TABLE.to_dict("list"))
    assert_frame_equal(cu.load(table), TABLE)
    for fit in cu.ols("mass ~ n", table), cu.ols(table.select("n"), table["mass"]):
        assert fit.predict(table) == pytest.approx(cu.ols("mass ~ n", TABLE).fitted)


def test_a_teachers_table_is_found_by_name(tmp_path, monkeypatch):
    for folder, rows in ("course", TABLE), ("work", TABLE[:2]):
        (tmp_path / folder / "data").mkdir(parents=True)
        rows.to_csv(tmp_path / folder / "data" / "Masses.csv", index=False)
    monkeypatch.setattr(data, "course_folder", lambda: tmp_path / "course")
    monkeypatch.chdir(tmp_path)
    assert_frame_equal(cu.load("masses"), TABLE)
    with pytest.raises(ValueError, match="Did you mean 'Masses'"):
        cu.load("mases")
    monkeypatch.chdir(tmp_path / "work")
    assert len(cu.load("masses")) == len(cu.load("Masses.csv")) == 2


def test_several_sheets(workbook):
    path = workbook(Pilot=ROWS[:3], Main=ROWS)
    with pytest.raises(ValueError, match=r"'Pilot', 'Main'.*sheet="):
        cu.load(path)
    with pytest.raises(ValueError, match="Did you mean 'Main'"):
        cu.load(path, sheet="Mian")
    assert_frame_equal(cu.load(path, sheet="main"), TABLE)


def test_limits(tmp_path, workbook, monkeypatch):
    with open(tmp_path / "big.csv", "wb") as file:
        file.truncate(reading.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="limit of 500 MB"):
        cu.load(tmp_path / "big.csv")
    with pytest.raises(ValueError, match="10,000,000 cells"):
        cu.load(workbook(Data=[[None] * 16_000 + [1], *[[1]] * 700]))
    path = workbook(Data=ROWS)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(2_000_000))
    monkeypatch.setattr(reading.workbook, "MAX_UNPACKED_BYTES", 1_000_000)
    with pytest.raises(ValueError, match="unpacks to over"):
        cu.load(path)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("pengiuns", {}, "Did you mean 'penguins'"),
        ("survy.csv", {}, "Did you mean 'survey.csv'"),
        ("survey.csv", {"seperator": ";"}, "no option 'seperator'.*'sep'"),
        ("survey.csv", {"text": ["nmae"]}, "Did you mean 'name'"),
        ("survey.csv", {"header": 0}, "from 1"),
        ("survey.csv", {"encoding": "utf-9"}, "no encoding"),
        ("survey.xlsx", {}, "not an xlsx"),
        ("survey.xls", {}, "not an xls workbook"),
        ("https://example.invalid/a.csv", {}, "Download"),
        (".", {}, "folder"),
    ],
)
def test_wrong_names(tmp_path, monkeypatch, source, options, message):
    monkeypatch.chdir(tmp_path)
    for suffix in ("csv", "xlsx", "xls"):
        (tmp_path / f"survey.{suffix}").write_text(CLEAN)
    with pytest.raises(ValueError, match=message):
        cu.load(source, **options)


@pytest.mark.parametrize("name", data.BUNDLED)
def test_bundled_tables_as_files(load, name):
    table = cu.load(name)
    assert_frame_equal(load(table.to_csv(index=False, na_rep="NA")), table)
    assert_frame_equal(load(table.to_csv(index=False, sep=";", decimal=",")), table)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    rows=st.lists(
        st.tuples(
            st.text("ab é男,;\"'|", max_size=6).map(lambda text: f"k{text}z"),
            st.floats(allow_nan=False, allow_infinity=False),
            st.integers(-(10**12), 10**12),
        ),
        max_size=8,
    ),
    sep=st.sampled_from(",;\t"),
    mark=st.sampled_from(".,"),
    title=st.sampled_from(["", "A title\n\n"]),
)
@pytest.mark.filterwarnings("ignore:Cells of")
def test_round_trip(tmp_path_factory, rows, sep, mark, title):
    rows = [("first", 0.5, 1), *((f"{name}{i}", x, n) for i, (name, x, n) in enumerate(rows))]
    text = io.StringIO()
    written = [(name, repr(x).replace(".", mark), n) for name, x, n in rows]
    csv.writer(text, delimiter=sep).writerows([("name", "x", "n"), *written])
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    path.write_bytes((title + text.getvalue()).encode())
    try:
        table = cu.load(path)
    except ValueError as refusal:  # A few rows that are full of separators can be read two ways.
        if f"sep={sep!r}" not in str(refusal):
            raise
        table = cu.load(path, sep=sep)
    assert list(table.itertuples(index=False, name=None)) == rows
