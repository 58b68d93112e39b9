"""Load a table: one that comes with the course, one that a teacher added, or your own file."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from course_engine.inputs.validation import from_polars, header
from course_engine.names import fold, listing, unknown
from course_engine.reading import SUFFIXES, read_file
from course_utils.folders import course_folder

__all__ = ["header", "load"]

BUNDLED = {path.stem: path for path in sorted(Path(__file__).with_name("tables").glob("*.csv"))}


def load(source: Any, **options: Any) -> pd.DataFrame:
    """Read a table by its name, or a CSV, TSV, Excel, OpenDocument, Stata or SPSS file by its path.

    Parameters
    ----------
    source : str, path or DataFrame
        The course's tables are anscombe, cement, engel, gapminder, grunfeld, penguins and wine.
        Other names are looked for in the folder ``data`` beside the notebook.
    **options
        A file needs an option only where it can be read in two ways, and the error then names
        it. Rows are numbered from 1, as a spreadsheet shows them.

        sep, decimal         the character between cells, and the decimal mark
        encoding, sheet      a text file's encoding if not UTF-8, and a workbook's sheet
        header               the row of column names, a list of rows to join, or None
        first_row, last_row  the first and the last row of data
        dayfirst, yearfirst  whether 01-02-03 starts with the day, or with the year
        na_values            further cells that mean "missing": [-999], or {"age": [-999]}
        text                 columns to keep as they are written

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> load("cement").shape
    (13, 5)
    """
    if not options and isinstance(table := from_polars(source), pd.DataFrame):
        return table.copy()
    if not isinstance(source, str | PathLike):
        raise ValueError(f"Give a table's name or a file's path, not a {type(source).__name__}.")
    if isinstance(source, str) and fold(source) in BUNDLED:
        source = BUNDLED[fold(source)]
        if not options:
            return pd.read_csv(source)
    if "://" in str(source):
        raise ValueError(f"{source!r} is a web address. Download the file, then give its path.")
    path = Path(source).expanduser()
    return read_file(path if path.is_file() else _teachers_table(path), options)


def _teachers_table(path: Path) -> Path:
    """The file of this name in the data folder beside the notebook, or in the course's own."""
    names = list(BUNDLED)
    for folder in Path("data"), course_folder() / "data":
        files = sorted(file for file in folder.glob("*") if file.suffix.lower() in SUFFIXES)
        found = [file for file in files if fold(path) in (fold(file.stem), fold(file.name))]
        if len(found) > 1:
            raise ValueError(f"{path.name!r} may mean {listing(found)}. Give the file's path.")
        if found:
            return found[0]
        names += [file.stem for file in files]
    if path.is_dir():
        raise ValueError(f"{str(path)!r} is a folder. Give the path of a file in it.")
    if not (folder := path.parent.resolve()).is_dir():
        raise ValueError(f"There is no folder {str(folder)!r}, so no file {path.name!r} in it.")
    names += sorted(file.name for file in folder.iterdir() if file.is_file())
    raise ValueError(
        f"{unknown('table or file', path.name, names)} (Files were looked for in {folder}.)"
    )
