"""Read a table from a file, as people really save it.

A file passes through three steps: `delimited` or `workbook` reads its cells, `layout` finds the
table among them, and `columns` decides what each column holds, with `numbers` and `dates`.
Unless told where the table ends, `summaries` checks that no row is a total.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from course_engine.names import listing
from course_engine.reading.columns import convert
from course_engine.reading.delimited import read_delimited
from course_engine.reading.layout import label_rows
from course_engine.reading.options import Options
from course_engine.reading.summaries import refuse_labelled, refuse_unlabelled
from course_engine.reading.workbook import read_workbook

MAX_BYTES = 500_000_000
WORKBOOKS = [".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"]
LABELLED = {".dta": pd.read_stata, ".sav": pd.read_spss}
SUFFIXES = [".csv", ".tsv", *WORKBOOKS, *LABELLED]
OTHER_FORMATS = [".numbers", ".json", ".parquet", ".rds", ".zip", ".gz", ".pdf"]


def read_file(path: Path, options: dict[str, Any]) -> pd.DataFrame:
    """The table in a file. The options are those of `cu.load`."""
    chosen = Options.checked(options)
    _require_readable(path)
    if path.suffix.lower() in LABELLED:
        return _read_labelled(path, options)
    if path.suffix.lower() in WORKBOOKS:
        table, marks, sep = read_workbook(path, chosen), set[str](), None
    else:
        table, marks, sep = read_delimited(path, chosen)
    if chosen.last_row is None:
        refuse_labelled(table)
    table = convert(table, marks, replace(chosen, sep=sep))
    if chosen.last_row is None:
        refuse_unlabelled(table)
    return label_rows(table, chosen)


def _require_readable(path: Path) -> None:
    if path.suffix.lower() in OTHER_FORMATS:
        raise ValueError(f"{path.suffix} files are not read. Save {path.name} as CSV or xlsx.")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(
            f"{path.name} is over the limit of {MAX_BYTES // 10**6} MB. Read the columns you need "
            "with pandas.read_csv(path, usecols=...), and use that DataFrame."
        )


def _read_labelled(path: Path, options: dict[str, Any]) -> pd.DataFrame:
    if options:
        raise ValueError(f"A {path.suffix} file describes itself. Leave out {listing(options)}.")
    try:
        table = LABELLED[path.suffix.lower()](path)
    except Exception as error:  # The readers raise errors of many kinds for a damaged file.
        raise ValueError(f"{path.name} cannot be read ({error}). Save it as CSV.") from None
    # Ages with one label, such as 99 for "refused", must not pass for a category of many levels.
    mixed = [
        name
        for name, column in table.select_dtypes("category").items()
        if len({*map(type, column.cat.categories)}) > 1
    ]
    return table.astype(dict.fromkeys(mixed, object))
