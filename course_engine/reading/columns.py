"""Decide what each column holds: numbers, dates, true and false, or text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from unicodedata import normalize
from warnings import warn

import numpy as np
import pandas as pd

from course_engine.names import fold, listing, unknown
from course_engine.reading.dates import DATE, may_be_months, read_dates, read_months
from course_engine.reading.numbers import CURRENCY, MISSING, NO_VALUE, is_code, parse, shown_mark
from course_engine.reading.options import Options, bad_cell

SAMPLE = 500
MAX_LEVELS = 1000
_NO_TEXT = {*NO_VALUE, *map(str.upper, NO_VALUE), "N/a", "n/A", "NaN", "nan", "NULL", ".", "?"}
_CHOICES = r"(?:[1-9]|1\d)(?:,(?:[1-9]|1\d))*"  # A survey writes "1,4" when two answers are ticked.


def convert(table: pd.DataFrame, marks: set[str], options: Options) -> pd.DataFrame:
    """Give each column its type. `marks` holds the decimal marks that the file has shown so far."""
    for name in [
        *options.text,
        *(options.na_values if isinstance(options.na_values, dict) else ()),
    ]:
        if fold(name) not in map(fold, table):
            raise unknown("column", name, table)

    # Each distinct cell is read once, under the number of the first row that holds it.
    distinct = {}
    for name in table.select_dtypes(exclude=["number", "datetime"]):
        codes, values = pd.factorize(table[name].to_numpy(), use_na_sentinel=False)
        first = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
        cells = [cell.strip() if type(cell) is str else cell for cell in values.tolist()]
        distinct[name] = codes, pd.Series(cells, table.index[first], dtype=object, name=name)
        sample = [cell for cell in cells[:SAMPLE] if isinstance(cell, str)]
        if not options.keeps(name) and _mostly(parse, sample) and not may_be_months(sample):
            marks = marks | {mark for mark in map(shown_mark, sample) if mark}

    result = {}
    for name, column in table.items():
        absent = options.missing_in(name)
        absent_numbers = [float(n.readings.get(".", "nan")) for n in map(parse, absent) if n]
        if name in distinct:
            codes, cells = distinct[name]
            filled = cells[cells.notna() & ~cells.isin({"", *absent})]
            values = filled.map(str) if options.keeps(name) else _read(filled, marks, options)
            if values.dtype == bool and len(values) < len(cells):
                values = values.astype(float)
            column = values.reindex(cells.index).take(codes).set_axis(table.index)
        if absent_numbers and column.dtype.kind in "if":
            column = column.mask(column.isin(absent_numbers))
        result[name] = column
    return pd.DataFrame(result, copy=False)


def _mostly(test: Callable[[str], object], cells: Iterable[object]) -> bool:
    """Whether most of the cells that are not missing pass `test`."""
    passed = [bool(test(cell)) for cell in map(str, cells) if cell.lower() not in MISSING]
    return 2 * sum(passed) > len(passed)


def _read(cells: pd.Series, marks: set[str], options: Options) -> pd.Series:
    """The values of the distinct `cells`, without those that are missing."""
    written = cells.astype(str)
    sample = written.iloc[:: 1 + len(written) // SAMPLE]
    present = written.loc[[cell.lower() not in MISSING for cell in written.tolist()]]
    if (months := read_months(present, options.decimal)) is not None:
        return months
    if _mostly(parse, sample) and not any(map(is_code, written)):
        if _are_labels(present, options):
            return present
        return _read_numbers(cells[present.index], marks, options.decimal)
    if _mostly(DATE.fullmatch, sample):
        return read_dates(present, options)
    if all(cell.lower() in ("true", "false") for cell in present):
        return present.str.lower() == "true" if len(present) else present.astype(float)
    return _read_text(written)


def _are_labels(cells: pd.Series, options: Options) -> bool:
    """Whether cells that could be numbers are bands, such as 1990s and 50-, or lists of choices."""
    if all(re.fullmatch(r"[1-9]\d*0s|\d+-", cell) for cell in cells):
        return True
    if options.decimal or not all(re.fullmatch(_CHOICES, cell) for cell in cells):
        return False
    commas = cells.str.count(",")
    if commas.max() == 1 and options.sep != ";" and (options.sep != "\t" or commas.min() == 0):
        raise bad_cell(
            cells, commas.idxmax(), "may be a decimal or two choices", "Pass decimal=','"
        )
    return commas.max() > 1


def _read_numbers(cells: pd.Series, marks: set[str], decimal: str | None) -> pd.Series:
    # A workbook's own numbers are not text, and need no reading.
    texts = {row: cell for row, cell in cells.items() if type(cell) not in (int, float)}
    numbers = {row: number for row, cell in texts.items() if (number := parse(str(cell)))}
    shown = {next(iter(n.readings)) for n in numbers.values() if len(n.readings) == 1}
    possible = {decimal} if decimal else shown or marks
    mark = max(possible, default=".")
    unit = next((number.unit for number in numbers.values() if number.unit), "")
    # A bare 12 among percentages may be 12% or 1200%, and a bare 5 beside 700 g may be in kg.
    bare = len(texts) < len(cells) or any(
        not its_unit and float(readings.get(mark, 0)) for readings, its_unit in numbers.values()
    )
    if all(re.fullmatch(r"\(\d+\)", str(cell)) for cell in cells):
        raise bad_cell(cells, cells.index[0], "may be a label or negative", "Remove the brackets")
    either = "Pass decimal='.' or decimal=','"
    for row, (readings, its_unit) in numbers.items():
        if mark not in readings:
            problem = f"does not use the decimal mark {mark!r}"
            raise bad_cell(cells, row, problem, "Use one mark throughout")
        if len(possible) != 1 and len(set(readings.values())) > 1:
            raise bad_cell(cells, row, f"may mean {' or '.join(readings.values())}", either)
        if its_unit and (its_unit != unit or (bare and not re.fullmatch(CURRENCY, unit))):
            problem = "is not in the unit of the other cells, or they have none"
            raise bad_cell(cells, row, problem, "Use one unit throughout")
    spelt = [numbers[row].readings[mark] if row in numbers else str(c) for row, c in cells.items()]
    values = pd.Series(spelt, cells.index)
    if len(numbers) < len(texts):
        # The stray cell stays, among plainly spelt numbers, for a fit to refuse by name.
        return values
    whole = all(cell.lstrip("+-").isdecimal() and len(cell) < 19 for cell in spelt)
    return values.astype("int64" if whole else float)


def _read_text(cells: pd.Series) -> pd.Series:
    cells = cells[~cells.isin(_NO_TEXT)]
    every = np.asarray(cells)
    if not "".join(every).isascii():
        cells = cells.map(lambda cell: normalize("NFC", cell).replace("\xa0", " "))
    if "NA" in every:
        # R writes NA for a missing value, but among codes it is Namibia or North America.
        others = cells[cells != "NA"]
        if others.str.fullmatch("[A-Z]{2,5}").all() and "YES" not in set(others):
            problem = f"may be missing or a code like {others.iloc[0]!r}"
            raise bad_cell(cells, (cells == "NA").idxmax(), problem, "Pass na_values=['NA']")
        cells = others
    return _one_spelling(cells) if len(cells) <= MAX_LEVELS else cells


def _gist(cell: str) -> str:
    return fold(cell).removesuffix(".")


def _one_spelling(cells: pd.Series) -> pd.Series:
    """Merge "Male", "male" and "MALE.", unless letter case seems to matter, as in Aa and aa."""
    spellings = defaultdict(list)
    for cell in dict.fromkeys(cells):
        spellings[_gist(cell)].append(cell)
    clashes = [cell for group in spellings.values() if len(group) > 1 for cell in group]
    if not clashes:
        return cells
    merge = all(
        len(cell) > 2 and cell in (cell.lower(), cell.upper(), cell.title(), cell.capitalize())
        for cell in clashes
    )
    outcome = f"They are merged; text=[{cells.name!r}] keeps them" if merge else "They are kept"
    warn(
        f"Cells of {cells.name!r} are nearly the same: {listing(clashes)}. {outcome} apart.",
        stacklevel=7,
    )
    return cells.map(lambda cell: spellings[_gist(cell)][0]) if merge else cells
