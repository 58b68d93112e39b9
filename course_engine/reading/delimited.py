"""Read the cells of a CSV or TSV file.

pandas parses the columns that are plainly numbers. The others stay text, for `columns` to read.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from course_engine.reading.dates import may_be_months
from course_engine.reading.layout import as_text, cut_table, find_header, name_columns
from course_engine.reading.numbers import is_code, parse, shown_mark
from course_engine.reading.options import Options

# Before 3.1, pandas by default keeps only a number's first 17 digits, leading zeros included.
_EXACT = {"float_precision": "round_trip"} if pd.__version__.startswith(("2.", "3.0.")) else {}


def read_delimited(path: Path, options: Options) -> tuple[pd.DataFrame, set[str], str]:
    """The table, indexed by the file's row numbers, the decimal marks seen, and the separator."""
    data = _read_text(path, options.encoding).rstrip("\n").encode()
    declared = re.match(rb'"?sep=([ -~\t])"?\n', data)  # Excel's own hint, on the first line.
    if declared:
        data = data[declared.end() - 1 :]
    sep = options.sep or (declared[1].decode() if declared else _sniff(data))
    top = [as_text(row) for row in islice(_rows(data, sep), options.depth)]
    header, names = find_header(top, options)
    body, marks = _read_body(data, sep, header, top[header:], names, options)
    body = cut_table(body, names, options)
    _check_rows(data, sep, body, names)
    return name_columns(body, names), marks, sep


def _read_text(path: Path, encoding: str) -> str:
    advice = "Save it as 'CSV UTF-8', or name its encoding, such as encoding='cp1252' (Western "
    advice += "Windows), 'gb18030' (Chinese) or 'utf-16' (Excel's 'Unicode Text')."
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"Line {line} of {path.name} is not {error.encoding}. {advice}") from None
    except LookupError:
        raise ValueError(f"There is no encoding {encoding!r}. {advice}") from None
    if "\0" in text:  # pandas would cut the cell short there.
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(f"Line {line} of {path.name} holds a NUL character. {advice}")
    return text.removeprefix("\ufeff")


def _sniff(data: bytes) -> str:
    lines = (line.decode()[:2000] for line in BytesIO(data) if line.strip())
    sample = list(islice(lines, 60))
    found = [sep for sep in ",;\t|" if any(sep in line for line in sample)]
    # Commas that only ever come with another separator are decimal marks or prose.
    if "," in found and any(all(sep in x for x in sample if "," in x) for sep in found[1:]):
        found.remove(",")
    if len(found) > 1:
        # The right separator cuts the most rows into one and the same number of cells.
        votes = {}
        for sep in found:
            widths = Counter(len(row) for row in csv.reader(sample, delimiter=sep) if len(row) > 1)
            votes[sep] = max(widths.values(), default=0)
        found = [sep for sep in found if votes[sep] == max(votes.values())]
        if len(found) > 1 or 2 * votes[found[0]] <= len(sample):
            options = " or ".join(f"sep={sep!r}" for sep in votes)
            raise ValueError(f"It is not clear what separates the cells. Pass {options}.")
    cells = sample[-1].split() if sample else []
    if not found and len(cells) > 1 and all(map(parse, cells)) and not parse(" ".join(cells)):
        return " "
    return found[0] if found else ","


def _rows(data: bytes, sep: str) -> Iterator[list[str]]:
    reader = csv.reader(map(bytes.decode, BytesIO(data)), delimiter=sep, skipinitialspace=True)
    done = 0
    try:
        for row in reader:
            # A stray quote makes one cell of all the rows up to the next quote.
            if breaks := reader.line_num - done - 1:
                inside = "".join(row).count(sep) - (sep == ",") * "".join(row).count(", ")
                if inside >= breaks * max(1, len(row) - 1):
                    raise csv.Error
            done = reader.line_num
            yield row
    except csv.Error:
        raise ValueError(
            f'A quote (") on line {done + 1} of the file runs on over the rows below it. '
            "Close or remove it, or save the table as xlsx."
        ) from None


def _read_body(
    data: bytes, sep: str, header: int, top: list[list[str]], names: list[str], options: Options
) -> tuple[pd.DataFrame, set[str]]:
    width = max(map(len, [names, *top]))
    samples = {i: {row[i] for row in top if i < len(row)} for i in range(width)}
    mark = options.decimal or _likely_mark(samples.values(), sep)
    plain = re.compile(rf"[-+]?\d*[{mark}]?\d+([eE][-+]?\d+)?|NA|")
    kept = {i for i, name in enumerate(names) if options.keeps(name)}
    kept |= {i for i, cells in samples.items() if may_be_months(cells)}
    numeric = {
        i
        for i, cells in samples.items()
        if i not in kept and all(plain.fullmatch(cell) and not is_code(cell) for cell in cells)
    }

    def read(text: set[int], **more: Any) -> pd.DataFrame:
        return pd.read_csv(
            BytesIO(data),
            sep=sep,
            decimal=mark if mark != sep else ".",
            header=None,
            names=range(width),
            skiprows=header,
            nrows=options.last_row and max(0, options.last_row - header),
            dtype=dict.fromkeys(text, object),
            keep_default_na=False,
            na_values={i: ["", "NA", "n/a", "N/A", "#N/A"] for i in numeric - text},
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
            **_EXACT,
            **more,
        )

    try:
        body = read(set(range(width)) - numeric)
    except pd.errors.ParserError as error:
        if "EOF inside string" in str(error):
            sum(1 for _ in _rows(data, sep))
            raise ValueError(f'A quote (") in the file is never closed. {error}') from None
        width = max(map(len, _rows(data, sep)))  # A longer row, perhaps only a note.
        body = read(set(range(width)) - numeric)

    # Read again, as text, the columns where pandas may have lost something: whole numbers
    # among gaps or with leading zeros, and 1.234 with nothing to show that it is not 1234.
    decimals = {i for i in numeric if mark in map(shown_mark, samples[i])}
    sure = {i for i in decimals if body[i].dtype == float}
    marks = {mark} if sure else set()
    if sep == ",":  # Programs that write decimal commas choose another separator.
        sure |= {i for i in numeric if body[i].dtype == float and "." in "".join(samples[i])}
    whole = {i for i in numeric if body[i].dtype == "int64"}
    if whole and not _has_leading_zeros(data, sep):
        sure |= whole
    if len(sure) == width and body.isna().all(axis=1).any() and b"NA" in data:
        sure.remove(0)  # To tell a row of NA, which counts, from an empty one.
    if again := numeric - sure:
        for i, column in read(again, usecols=again).items():
            if i not in whole or any(map(is_code, column.unique())):
                body[i] = column
    body.index += header + 1
    return body, marks


def _has_leading_zeros(data: bytes, sep: str) -> bool:
    """Whether any cell may start like 007."""
    every = np.frombuffer(data, np.uint8)
    zeros = np.flatnonzero((every[1:-1] == ord("0")) & (every[2:] >= ord("0")))
    starts = zeros[np.isin(every[zeros], list(f'{sep}\n "'.encode()), kind="sort")]
    return bool(np.isin(every[starts + 2], list(b"0123456789")).any())


def _likely_mark(columns: Iterable[set[str]], sep: str) -> str:
    marks = {shown_mark(cell) for cells in columns for cell in cells if "," in cell}
    return "," if sep != "," and "," in marks else "."


def _check_rows(data: bytes, sep: str, body: pd.DataFrame, names: list[str]) -> None:
    """Refuse a row with too many or too few cells, since its values may have slid sideways."""
    lines, width = data.count(b"\n") + 1, len(names)
    named = max((i for i, name in enumerate(names, 1) if name), default=0)
    if body.shape[1] == width and lines == body.index[-1]:
        complete = data.count(sep.encode()) == lines * (width - 1)
        if complete or not body[width - 1].isin(["", np.nan]).any():
            return
    for n, row in enumerate(islice(_rows(data, sep), body.index[-1]), 1):
        cells = as_text(row) if len(row) != width else []
        if cells and (len(row) < named or any(cells[width:])) and n in body.index:
            raise ValueError(
                f"Row {n} of the file, {sep.join(row)[:80]!r}, has {len(row)} cells where the "
                f"header has {width}. Quote any cell that holds {sep!r} and mark empty ones, or "
                "set the separator with sep=, the header with header= or the end with last_row=."
            )
