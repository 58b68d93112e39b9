"""The options of `load`, and the error that asks for one."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from course_engine.names import choose, fold

TOP_ROWS = 200


@dataclass(frozen=True)
class Options:
    """See `load` for what each one means."""

    sep: str | None = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None
    header: Sequence[Any] = ("auto",)
    first_row: int | None = None
    last_row: int | None = None
    decimal: str | None = None
    dayfirst: bool | None = None
    yearfirst: bool = False
    na_values: Any = ()
    text: Sequence[str] = ()

    @classmethod
    def checked(cls, given: dict[str, Any]) -> "Options":
        """Options from keywords, where one value may stand for a list of one."""
        for name in given:
            choose("option", name, [field.name for field in fields(cls)])
        lists: dict[str, Any] = {n: _as_list(given[n]) for n in ("header", "text") if n in given}
        return cls(**given | lists)

    def keeps(self, column: object) -> bool:
        """Whether a column is to stay as it is written."""
        return fold(column) in map(fold, self.text)

    def missing_in(self, column: object) -> set[str]:
        """The further cells that mean "missing" in a column."""
        given = self.na_values
        if isinstance(given, dict):
            given = {fold(name): cells for name, cells in given.items()}.get(fold(column), [])
        return set(map(str, _as_list(given)))

    @property
    def depth(self) -> int:
        """How many rows to look at, to learn how the file is laid out."""
        rows = TOP_ROWS + max(r for r in [0, self.first_row, *self.header] if isinstance(r, int))
        return min(rows, self.last_row or rows)

    def __post_init__(self) -> None:
        rows = [row for row in self.header if row not in ("auto", None)]
        rows += [row for row in (self.first_row, self.last_row) if row is not None]
        if not self.header or not all(type(row) is int and row >= 1 for row in rows):
            raise ValueError(
                "header=, first_row= and last_row= count rows from 1, as a spreadsheet does: "
                "header=1 is the first row, and header=None says that there are no column names."
            )
        if self.sep is not None and (len(str(self.sep).encode()) != 1 or self.sep in '"\r\n'):
            raise ValueError(f"sep= takes one character, such as ';' or '\\t', not {self.sep!r}.")
        if self.decimal is not None:
            choose("decimal mark", self.decimal, [".", ","])
        if self.dayfirst not in (None, True, False) or self.yearfirst not in (True, False):
            raise ValueError("dayfirst= and yearfirst= take True or False.")


def _as_list(value: Any) -> list[Any]:
    return list(value) if pd.api.types.is_list_like(value) else [value]


def bad_cell(cells: pd.Series, row: int, problem: str, remedy: str) -> ValueError:
    """The error for one cell of a column that is indexed by the file's row numbers."""
    return ValueError(
        f"{cells[row]!r} in column {cells.name!r}, row {row} of the file, {problem}. "
        f"{remedy}, or keep the column as it is written with text=[{cells.name!r}]."
    )
