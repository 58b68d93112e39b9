"""Read the cells of an Excel or OpenDocument workbook, with python-calamine."""

from datetime import date, datetime
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile
from zlib import error as ZlibError

import numpy as np
import pandas as pd
from python_calamine import CalamineError, SheetVisibleEnum, load_workbook

from course_engine.names import fold, listing, unknown
from course_engine.reading.dates import may_be_months
from course_engine.reading.layout import as_text, cut_table, find_header, name_columns
from course_engine.reading.options import TOP_ROWS, Options

MAX_UNPACKED_BYTES = 250_000_000
MAX_CELLS = 10_000_000


def read_workbook(path: Path, options: Options) -> pd.DataFrame:
    """The table, indexed by the sheet's row numbers."""
    try:
        merged = _may_have_merged_cells(path)
        with load_workbook(path) as book:
            sheet = _pick_sheet(book, options.sheet, merged)
    except (CalamineError, BadZipFile, ZlibError) as error:
        raise ValueError(
            f"{path.name} is damaged, too large, locked with a password, or not an "
            f"{path.suffix[1:]} workbook ({error}). Open it, and save the table as xlsx or CSV."
        ) from None
    height, width = np.add(sheet.end or (0, 0), 1)
    if min(height, options.last_row or height) * width > MAX_CELLS:
        raise ValueError(
            f"Sheet {sheet.name!r} spans over the limit of {MAX_CELLS:,} cells. "
            "Save the table as CSV, or end it with last_row=."
        )
    rows = sheet.to_python(skip_empty_area=False, nrows=options.last_row, empty_as_none=True)
    header, names = find_header(
        [as_text(map(_plain, row)) for row in rows[: options.depth]], options
    )
    grid = pd.DataFrame(
        np.array(rows, dtype=object), range(1, len(rows) + 1), dtype=object, copy=False
    )
    body = cut_table(grid.iloc[header:], names, options).copy(deep=merged)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merged else []:
        if top + 1 in body.index:
            body.loc[top + 1 : bottom + 1, left:right] = body.loc[top + 1].get(left)
    table = name_columns(body, names)
    return pd.DataFrame({name: _typed(table[name], options) for name in table})


def _may_have_merged_cells(path: Path) -> bool:
    """Look before asking calamine, which reads a sheet a second time to find them."""
    if not is_zipfile(path):
        return True
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = f"the limit of {MAX_UNPACKED_BYTES // 10**6} MB"
            raise ValueError(f"{path.name} unpacks to over {limit}. Save the sheet as CSV.")
        parts = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
        return path.suffix.lower() == ".xlsb" or any(b"mergeCell" in part for part in parts)


def _pick_sheet(book: Any, name: str | None, merged: bool) -> Any:
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if name is not None and not (names := [n for n in book.sheet_names if fold(n) == fold(name)]):
        raise unknown("sheet", name, book.sheet_names)

    def holds_table(sheet: Any) -> bool:
        rows = [[cell for cell in row if cell != ""] for row in sheet.to_python(nrows=TOP_ROWS)]
        return sum(len(row) > 1 or not all(isinstance(c, str) for c in row) for row in rows) > 1

    sheets = [book.get_sheet_by_name(each, load_merged_cells=merged) for each in names]
    tables = list(filter(holds_table, sheets)) if len(sheets) > 1 else sheets
    if len(tables) != 1:
        titles = listing(map(repr, [sheet.name for sheet in tables] or book.sheet_names))
        raise ValueError(f"The workbook has the sheets {titles}. Choose one with sheet=.")
    return tables[0]


def _plain(cell: object) -> object:
    """A cell as the sheet shows it. A workbook stores 8 as 8.0, and True would equal 1."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return str(cell) if isinstance(cell, bool) else cell


def _typed(column: pd.Series, options: Options) -> pd.Series:
    """Take a column of the workbook's own numbers or dates whole. Others are read cell by cell."""
    kinds = set(map(type, column.tolist())) - {type(None)}
    if kinds <= {str}:
        return column
    if not options.keeps(column.name):
        if kinds <= {int, float} and not may_be_months(map(str, column.iloc[:TOP_ROWS].dropna())):
            numbers = column.to_numpy(dtype=float)
            whole = (numbers == numbers.round()).all() and abs(numbers).max() < 2**53
            return pd.Series(numbers.astype("int64") if whole else numbers, column.index)
        if kinds <= {date, datetime}:
            return pd.to_datetime(column, cache=False)
    return pd.Series([*map(_plain, column.tolist())], column.index, dtype=object)
