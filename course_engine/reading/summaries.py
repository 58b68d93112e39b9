"""Refuse rows of totals or means, which a fit would take for cases like any other."""

import re

import numpy as np
import pandas as pd

from course_engine.names import listing
from course_engine.reading.layout import as_text, is_value, is_word

EXACT = 1e-12  # Adding the same numbers in another order changes a sum by less than this share.
_TOTAL = re.compile(r"(.+ )?(sub-?)?totals?|summe|gesamt|[合总小]计")
_ALL = re.compile(r"(all|overall|totals?)\b", re.IGNORECASE)
_STATISTIC = re.compile(r"sum|mean|average|avg|median|mittelwert|平均值?")


def refuse_labelled(table: pd.DataFrame) -> None:
    """Look at both ends of the table for a row that is called Total, Mean or the like."""
    ends = table.iloc[[0, *range(max(1, len(table) - 100), len(table))]]
    labels = {}
    for n, row in zip(ends.index, map(as_text, ends.to_numpy(dtype=object)), strict=True):
        label = next(filter(is_word, row), "") if any(map(is_value, row)) else ""
        labels[n] = re.sub(r" ?\(.*\)|[:.]$", "", label).lower()

    # These words can also be levels of a category, which come in runs or come often.
    runs = {label for n, label in labels.items() if labels.get(n + 1) == label}
    every = list(labels.values())
    once = {label for label in every[-10:] if every.count(label) == 1}
    found = [
        n
        for n, label in labels.items()
        if (_TOTAL.fullmatch(label) and label not in runs)
        or (_STATISTIC.fullmatch(label) and label in once)
    ]
    if found and len(table) > 1:
        raise _refusal(table, found, f"is called {labels[found[0]]!r}")


def refuse_unlabelled(table: pd.DataFrame) -> None:
    """Look for a last row that holds the sums or means of the rows above."""
    gaps = table.isna().to_numpy()
    numbers = table.select_dtypes("number").to_numpy(dtype=float)
    for i in range(max(3, len(table) - 6), len(table)):
        after_blank = table.index[i] > table.index[i - 1] + 1
        set_apart = after_blank or not gaps[:i, gaps[i]].any(axis=0).all()
        if not set_apart and i < len(table) - 1:
            continue
        label = next(filter(is_word, as_text(table.iloc[i])), "")
        filled = np.isfinite(numbers[i])
        row, above = numbers[i, filled], numbers[:i, filled]
        with np.errstate(all="ignore"):
            sums, counts = np.nansum(above, axis=0), np.sum(above == above, axis=0)
            # A named row must hold an exact sum, of too many numbers for that to be chance.
            enough = np.sum(abs(above) > 0, axis=0) >= (2 if _ALL.match(label) else 6)
            enough &= ~np.isclose(above, row, atol=0).any(axis=0)
            if label and (enough & (abs(sums - row) <= EXACT * abs(row))).any():
                raise _refusal(table, [table.index[i]], "holds the sum of the rows above")
            # A row that is set apart may be rounded, by a small share of the column's spread.
            for name, values in [("sum", sums), ("mean", sums / counts)] if set_apart else []:
                rounding = np.sqrt(np.nansum((above - sums / counts) ** 2, axis=0) / counts) / 50
                if (abs(values - row) <= rounding).all() and (rounding > 0).any():
                    raise _refusal(table, [table.index[i]], f"holds the {name} of the rows above")


def _refusal(table: pd.DataFrame, rows: list[int], reason: str) -> ValueError:
    before = table.index[table.index < rows[0]]
    at_end = len(before) >= max(1, len(table) - 10) and rows[-1] - rows[0] < len(rows)
    remedy = f"Delete such rows ({listing(rows)})"
    if at_end:
        remedy = f"Pass last_row={before[-1]} to end the table before it"
    return ValueError(
        f"Row {rows[0]} of the file {reason}, so it looks like a summary and not a case. "
        f"{remedy}, or pass last_row={table.index[-1]} to keep every row."
    )
