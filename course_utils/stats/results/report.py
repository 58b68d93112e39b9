"""How results print: a title, a short table and notes, as text or as HTML."""

from html import escape
from typing import Any

import pandas as pd

from course_engine.writing.text import as_text, printable


class Table(pd.DataFrame):
    """A DataFrame that prints long names whole, and never reads them as HTML or as maths.

    Parameters
    ----------
    data, index, columns
        These are as in `pandas.DataFrame`.
    """

    @property
    def _constructor(self) -> Any:
        return Table

    def _layout(self) -> dict[str, Any]:
        rough = [name for name in ("t", "p", "weight") if name in self.select_dtypes(float)]
        formatters = dict.fromkeys(rough, "{:.3g}".format)
        return {"float_format": "{:.6g}".format, "formatters": formatters, "max_rows": 60}

    def __repr__(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            return printable(self.to_string(**self._layout()))

    def _repr_html_(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            html = self.to_html(**self._layout(), border=0)
        return as_text(html)


Summary = tuple[str, Table, list[str]]  # These are the title, the table and the notes.


class Report:
    """An immutable result that prints what its `_summary` returns."""

    def _summary(self) -> Summary:
        raise NotImplementedError

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A result cannot be changed, so {name!r} cannot be set.")

    def __repr__(self) -> str:
        title, table, notes = self._summary()
        return printable("\n".join([title, repr(table), *notes]))

    def _repr_html_(self) -> str:
        title, table, notes = self._summary()
        title, *notes = (as_text(escape(line)) for line in [title, *notes])
        return f"<p><strong>{title}</strong></p>{table._repr_html_()}<p>{'<br>'.join(notes)}</p>"
