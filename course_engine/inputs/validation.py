"""Check the caller's data once, at the door, and copy it into plain float arrays."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from course_engine.names import choose, fold, listing, unknown

Array = NDArray[Any]


def frozen(values: Array) -> Array:
    """Make an array read-only, so that a result cannot be changed by accident."""
    values.flags.writeable = False
    return values


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """Refuse an option that is not a whole number between `low` and `high`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def require_level(level: Any) -> None:
    """Refuse a confidence level that is not a share."""
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")


def header(name: str, data: pd.DataFrame) -> Any:
    """Find the column that a name means, whatever its letter case and spacing, as formulas do.

    Parameters
    ----------
    name : str
        The name as someone typed it.
    data : DataFrame
        The table to look in.

    Returns
    -------
    label
        The column's header, as `data` spells it.
    """
    exact = [column for column in data.columns if column == name]
    matches = exact or [column for column in data.columns if fold(column) == fold(name)]
    if not matches:
        raise unknown("column", name, data.columns)
    if len(matches) > 1:
        raise ValueError(f"{name!r} matches the columns {listing(map(repr, matches))}. Rename one.")
    return matches[0]


def from_polars(values: Any) -> Any:
    """A polars DataFrame as a pandas one. Anything else is returned as it is."""
    if not hasattr(type(values), "get_columns"):
        return values
    return pd.DataFrame({column.name: column.to_numpy() for column in values.get_columns()})


def is_date(column: pd.Series) -> bool:
    """Whether a column holds dates, of any of pandas' or Python's types."""
    return pd.api.types.infer_dtype(column) in ("datetime64", "datetime", "date", "period")


def date_columns(values: Any) -> list[int]:
    """The positions of the columns that hold dates, in a list, array, Series or DataFrame."""
    if not isinstance(values, pd.DataFrame) and np.asarray(values).dtype.kind in "biuf":
        return []
    return [j for j, (_, column) in enumerate(pd.DataFrame(values).items()) if is_date(column)]


def require_name(new: Any, predictor: str) -> None:
    """Refuse a Series that is named after something other than the model's one predictor."""
    if (
        isinstance(new, pd.Series)
        and isinstance(new.name, str)
        and fold(new.name) != fold(predictor)
    ):
        raise ValueError(
            f"The new values are called {new.name!r}, but the model predicts from {predictor!r}. "
            "Pass that column or, if these values are the right ones, pass new.to_numpy()."
        )


def as_dates(column: pd.Series) -> pd.Series:
    """Dates of any type as pandas timestamps. A period counts from its start."""
    is_period = isinstance(column.dtype, pd.PeriodDtype)
    return column.dt.to_timestamp() if is_period else pd.to_datetime(column)


def numbers(column: pd.Series, name: str) -> Array:
    """One column as floats. Dates count seconds since 1970; a gap becomes NaN."""
    if column.dtype == object:
        column = column.infer_objects()
    if is_date(column):
        column = as_dates(column)
        column = column - pd.Timestamp(0, tz=column.dt.tz)
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind == "c":
        raise ValueError(f"{name!r} holds complex numbers. Use their real part or their size.")
    if column.dtype.kind not in "biuf":
        parsed = pd.to_numeric(column.astype(object), errors="coerce")
        if len(text := column[parsed.isna() & column.notna()]):
            raise ValueError(
                f"{name!r} must hold numbers, but row {text.index[0]} holds {text.iloc[0]!r}. "
                "Correct that cell or, if this predictor is a category, use a formula."
            )
        column = parsed
    return column.to_numpy(dtype=float, na_value=np.nan)


def matrix(values: Any, name: str) -> tuple[Array, list[str]]:
    """A float copy of a list, array, Series or DataFrame with one row per case, and its names."""
    labels = []
    if isinstance(values, pd.Series) and isinstance(values.name, str):
        labels = [values.name]
    if isinstance(values, pd.DataFrame) and not isinstance(values.columns, pd.RangeIndex):
        labels = [str(column) for column in values.columns]
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(float), np.nan)
    is_pandas = isinstance(values, pd.Series | pd.DataFrame)
    if not is_pandas:
        values = np.asarray(values)
    if values.ndim not in (1, 2):
        raise ValueError(f"{name} needs one row per case, but its shape is {values.shape}.")
    if not is_pandas and values.dtype.kind in "biuf":
        return np.array(values[:, None] if values.ndim == 1 else values, dtype=float), labels
    frame = pd.DataFrame(values)
    table = np.empty(frame.shape, order="F")
    for j, (_, column) in enumerate(frame.items()):
        table[:, j] = numbers(column, labels[j] if labels else name)
    return table, labels


def row_labels(values: Any) -> pd.Index | None:
    """The index of a pandas object; None for anything else."""
    return values.index if isinstance(values, pd.Series | pd.DataFrame) else None


def aligned(values: Any, rows: pd.Index | None, name: str) -> Any:
    """Put a pandas object in the order of `rows`. Anything else is matched by position."""
    index = row_labels(values)
    if index is None or rows is None or index.equals(rows):
        return values
    if not (index.is_unique and rows.is_unique and rows.isin(index).all()):
        raise ValueError(
            f"The row labels of {name} do not match those of the other data. Give both the same "
            f"index, or pass {name}.to_numpy() to match the rows by position."
        )
    return values.loc[rows]


def complete_rows(gaps: Array, names: list[str], rows: pd.Index, missing: str) -> Array:
    """Which rows have no gap. Gaps are refused unless the caller asked to drop them."""
    choose("missing option", missing, ["raise", "drop"])
    if missing == "raise" and gaps.any():
        raise ValueError(
            f"Missing values: {locate(gaps, names, rows)}. "
            'Fill them in, or pass missing="drop" to leave those rows out.'
        )
    return gaps.sum(axis=1) == 0


def require_finite(table: Array, names: list[str], rows: pd.Index) -> None:
    """Refuse infinite and undefined values, such as the logarithm of zero."""
    if not np.isfinite(table).all():
        raise ValueError(
            f"Missing, infinite or undefined values: {locate(~np.isfinite(table), names, rows)}. "
            "Correct or remove those rows. (A logarithm needs values above zero.)"
        )


def locate(marked: Array, names: list[str], rows: pd.Index) -> str:
    """Say in which columns and rows the marked cells lie."""
    columns = np.flatnonzero(marked.any(axis=0))
    return "; ".join(f"{names[j]!r} in rows {listing(rows[marked[:, j]])}" for j in columns[:12])
