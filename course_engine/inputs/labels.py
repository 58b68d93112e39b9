"""Read `groups=` and `time=`, which give one label for each row of a model."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from course_engine.inputs import validation
from course_engine.inputs.validation import Array
from course_engine.names import fold, listing

if TYPE_CHECKING:
    from course_engine.inputs.design import Design


def codes_of(design: "Design", given: Any, option: str, ordered: bool) -> Array:
    """Number the labels 0, 1, 2, … in sorted order. `given` is a column name or the labels."""
    if isinstance(given, str):
        if design.data is None:
            raise ValueError(f"This model was fitted to arrays: give {option} one label per row.")
        given = design.data[validation.header(given, design.data)]
    given = design.in_row_order(given, option)
    if getattr(getattr(given, "dtype", None), "ordered", False):
        given = pd.Series(given).cat.codes.replace(-1, np.nan)
    labels = np.asarray(given, dtype=None if hasattr(given, "dtype") else object)
    if labels.shape in (design.kept.shape, (len(design.kept), 1)):
        labels = labels.ravel()[design.kept]
    if labels.shape != design.y.shape:
        raise ValueError(
            f"{option} needs one label for each of the {len(design.y)} rows, "
            f"but its shape is {labels.shape}."
        )
    codes, distinct = pd.factorize(labels, sort=True)
    if ordered and any(isinstance(label, str) for label in distinct):
        raise ValueError(f"Text has no order in time. Give {option} as numbers or dates.")
    if (codes < 0).any():
        rows = listing(design.rows[codes < 0])
        raise ValueError(f"{option} has no label in rows {rows}. Fill them in or drop the rows.")
    return codes


def implied_time(design: "Design") -> Array:
    """Number the rows in time when the caller named no time, and refuse to guess."""
    remedy = (
        "Name the column that gives the order with time=. If the rows are in time order "
        f"already, pass time=range({len(design.y)})."
    )
    dates = design.dates
    if not dates and validation.is_date(design.rows):
        dates = {"the row labels": codes_of(design, design.rows, "time", ordered=True)}
    if dates:
        times, codes = np.unique(np.column_stack([*dates.values()]), axis=0, return_inverse=True)
        if (np.diff(times, axis=0) < 0).any():
            raise ValueError(
                f"{listing(map(repr, dates))} put the rows in different orders. {remedy}"
            )
        return codes.ravel()

    columns = [] if design.data is None else design.data.items()
    hints = {
        name: column.dropna()
        for name, column in columns
        if validation.is_date(column) or fold(name) == "year"
    }
    if hints and not any(column.is_monotonic_increasing for column in hints.values()):
        raise ValueError(f"The rows are not in the order of {listing(map(repr, hints))}. {remedy}")
    return np.arange(len(design.y))
