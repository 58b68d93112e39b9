"""Find the table among a file's cells: its header, and where it ends.

Rows are numbered from 1 throughout, so that a message can point into the file.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count, zip_longest
from statistics import median_high
from unicodedata import normalize
from warnings import warn

import numpy as np
import pandas as pd

from course_engine.names import listing
from course_engine.reading.dates import DATE
from course_engine.reading.numbers import MISSING, parse
from course_engine.reading.options import Options

_NOTE = re.compile(
    r"# |```|\*+ ?\w+ |(sources?|notes?|quelle|fuente|注|备注|来源) ?[:：]", re.IGNORECASE
)


def as_text(row: Iterable[object]) -> list[str]:
    """A row's cells as trimmed text, with "" for an empty one."""
    return ["" if cell is None or cell != cell else str(cell).strip() for cell in row]


def is_value(cell: str) -> bool:
    """Whether a cell holds a number or a date."""
    return bool(parse(cell) or DATE.fullmatch(cell))


def is_word(cell: str) -> bool:
    """Whether a cell holds neither a value nor a mark for a missing one."""
    return cell.lower() not in MISSING and not is_value(cell)


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _quote(row: Sequence[str]) -> str:
    return repr(listing(filter(None, row), most=4)[:80])


def find_header(top: list[list[str]], options: Options) -> tuple[int, list[str]]:
    """The number of the row that the data follow, and the names that stand above them."""
    if not any(map(any, top)):
        raise ValueError("The file holds no table: its first rows are empty.")
    if None in options.header:
        return (options.first_row or 1) - 1, [f"x{i + 1}" for i in range(max(map(len, top)))]
    rows = (
        [_guess_header(top, options.first_row)]
        if "auto" in options.header
        else sorted(options.header)
    )
    if rows[-1] > len(top):
        raise ValueError(f"header={rows[-1]} is past the file's last row, {len(top)}.")
    if options.first_row and options.first_row <= rows[-1]:
        raise ValueError(f"first_row= must come after the header, which is row {rows[-1]}.")
    stacked = zip_longest(*(top[row - 1] for row in rows), fillvalue="")
    names = [normalize("NFC", " ".join(" ".join(parts).split())) for parts in stacked]
    return options.first_row - 1 if options.first_row else rows[-1], names


def _guess_header(top: list[list[str]], first_row: int | None) -> int:
    """The first row that is as full as the data are, once sure that it holds names."""
    rows = {n: row for n, row in enumerate(top, 1) if any(row)}
    data = [row for row in rows.values() if any(map(is_value, row))]
    usual = median_high(map(_filled, data or rows.values()))
    if any(_filled(row) > 1 for row in rows.values()) and not data:
        usual = max(usual, 2)
    header = next(n for n, row in rows.items() if _filled(row) >= usual)
    measured = [
        i
        for i, column in enumerate(zip_longest(*data[-20:], fillvalue=""))
        if sum(map(is_value, column)) > sum(map(is_word, column))
    ]

    def holds_names(n: int) -> bool:
        # A column of inflation rates is often called inf, which is also a number.
        cells = [rows[n][i] for i in measured if i < len(rows[n]) and rows[n][i].lower() != "inf"]
        return any(map(is_word, cells)) and not any(map(is_value, cells))

    # A header with blank names is shorter than the rows below it.
    if not (measured and holds_names(header)):
        above = [n for n in rows if n < header]
        for n in [n for n in above if measured and holds_names(n)][-1:] or above[-1:]:
            filled = _filled(rows[n])
            if filled > max(1, usual / 2) or (not rows[n][0] and filled == usual - 1):
                header = n
    below = list(zip_longest(rows[header], *data[-20:], fillvalue=""))
    # With no column of numbers, a title just above cannot be told from a short header.
    if _may_be_data([below[i] for i in measured]) if measured else header - 1 in rows:
        raise ValueError(
            f"Row {header} of the file, {_quote(rows[header])}, looks like data, not column names. "
            "Pass header=None if there are none, or the number of their row, such as "
            f"header={header}. If the cells are split wrongly, pass sep=."
        )
    for n in rows:
        starts_block = n == header + 1 or n - 1 not in rows
        is_full = _filled(rows[n]) >= min(usual, 2) and not _NOTE.match(rows[n][0])
        if (first_row or header) < n < max(rows) and starts_block and is_full and holds_names(n):
            both = f"header={header}, last_row={n - 1} for the table above it"
            if n == header + 1:
                start = next(m for m in rows if m > n and (not holds_names(m) or m == max(rows)))
                both = (
                    f"first_row={start} to keep only the first, header=[{header}, {n}] to join them"
                )
            raise ValueError(
                f"Row {n} of the file, {_quote(rows[n])}, looks like a second header. Pass "
                f"header={n} to start there, {both}, or header={header} to read it as data."
            )
    return header


def _may_be_data(columns: list[tuple[str, ...]]) -> bool:
    """Whether the first cells of these columns of numbers could be numbers like the rest."""
    words = sum(is_word(column[0]) for column in columns)
    numbered = [column for column in columns if column[0] and not is_word(column[0])]
    names = [column[0] for column in numbered]
    if len(names) < max(words, 1):
        return False
    if len(names) < 2 or not all(map(str.isdecimal, names)):
        return True
    if words:  # As in "id, 0, 10, 20".
        return names != sorted(set(names), key=int)
    alike = [bool(re.fullmatch(r"[12]\d{3}", cell)) for column in numbered for cell in column[1:]]
    years = all(re.fullmatch(r"(19|20)\d\d", name) for name in names)
    return not years or 2 * sum(alike) > len(alike)


def cut_table(body: pd.DataFrame, names: list[str], options: Options) -> pd.DataFrame:
    """Take the empty rows and the notes off `body`, the rows that follow the header."""
    empty = np.ones(len(body), dtype=bool)
    for _, column in sorted(body.items(), key=lambda item: item[1].dtype == object):
        empty[empty] = _is_blank(column[empty])
    if empty.any():
        body = body[~empty]
    if options.last_row is None:
        body = _without_footer(body)
    if body.empty:
        raise ValueError(f"The file has no data below {_quote(names)}. Check header= and sep=.")
    # Files that were pasted together repeat their header.
    if len(names) > 1 and (body.dtypes == "object").all():
        for n, row in body[body[0] == names[0]].iterrows() if names[0] else ():
            if as_text(row)[: len(names)] == names:
                body = body.drop(n)
    return body


def _is_blank(column: pd.Series) -> np.ndarray:
    if column.dtype != object:
        return column.isna().to_numpy()
    spaces = [isinstance(cell, str) and not cell.strip() for cell in column.tolist()]
    return column.isna().to_numpy() | np.array(spaces, dtype=bool)


def _without_footer(body: pd.DataFrame) -> pd.DataFrame:
    last = body.tail(50)
    rows = dict(zip(last.index, map(as_text, last.to_numpy(dtype=object)), strict=True))
    left = next((i for i in body if any(row[i] for row in rows.values())), 0)
    labels = [row[left] for row in rows.values()]
    has_names = sum(map(is_word, labels)) > sum(map(is_value, labels))

    # Lone text in a column of names may be a row whose values are missing, so it takes a
    # blank row or a word like "Source:" to make it a note.
    footer = []
    for n, row in reversed(list(rows.items())[1:]):
        flagged = row[left].startswith(("#", "*")) and any(map(is_value, row))  # "*Ann, 3, 4"
        marked = _NOTE.match(row[left]) and not flagged
        lone = _filled(row) == 1 and is_word(row[left]) and len(row) > 1
        if not (marked or lone):
            break
        if marked or not has_names or n - 1 not in rows:
            footer = [later for later in rows if later >= n]
    if footer:
        notes = listing(f"row {n}, {_quote(rows[n])}" for n in footer)
        warn(f"Left out as notes: {notes}. last_row= sets where the table ends.", stacklevel=6)
    return body.iloc[: len(body) - len(footer)]


def name_columns(body: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Drop the columns that have neither name nor content, and give the rest distinct names."""
    named = {
        i: name or f"column_{i + 1}"
        for i, name in enumerate(names + [""] * (body.shape[1] - len(names)))
        if name or not _is_blank(body[i].dropna()).all()
    }
    # Every copy of a repeated name is numbered, so that a formula cannot pick one by accident.
    repeated = {name for name, times in Counter(named.values()).items() if times > 1}
    for i, name in named.items():
        if name in repeated:
            free = (f"{name}_{k}" for k in count(1) if f"{name}_{k}" not in named.values())
            named[i] = next(free)
    return body[list(named)].rename(columns=named)


def label_rows(table: pd.DataFrame, options: Options) -> pd.DataFrame:
    """Take an unnamed first column of row numbers or names, as pandas and R write, for labels."""
    name, first = table.columns[0], table.iloc[:, 0]
    if re.fullmatch(r"column_\d+|Unnamed: 0", name) and table.shape[1] > 1:
        counts_up = first.dtype.kind == "i" and first.diff().median() == 1
        names_rows = first.dtype.kind in "iO" and first.is_unique and first.notna().all()
        if (counts_up or names_rows) and not options.keeps(name):
            return table.set_index(name).rename_axis(None)
    return table.reset_index(drop=True)
