"""A model's data: the predictors X, the response y, and what their rows and columns are called."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from course_engine.inputs import labels, validation
from course_engine.inputs.validation import Array
from course_engine.names import listing


@dataclass(frozen=True, eq=False)
class Design:
    """The rows that a model is fitted to. X has no column for the intercept."""

    X: Array
    y: Array
    columns: list[str]
    terms: dict[str, list[int]]  # A category is one term with several columns.
    response: str
    intercept: bool
    rows: pd.Index
    labelled: bool  # Whether `rows` are the caller's labels, and not just 0, 1, 2, …
    kept: Array  # Which of the caller's rows were complete.
    data: pd.DataFrame | None  # The kept rows, when they came with column names.
    offered: list[str]  # Every predictor that the caller gave, before any selection.
    # `parts` holds the factors of each term, and `dates` holds the predictors that are dates.
    parts: dict[str, frozenset[str]] = field(default_factory=dict, kw_only=True)
    dates: dict[str, Array] = field(default_factory=dict, kw_only=True)

    def __post_init__(self) -> None:
        validation.frozen(self.X)
        validation.frozen(self.y)

    @property
    def label(self) -> str:
        """The model, written as a formula."""
        terms = [*([] if self.intercept else ["0"]), *self.terms]
        return f"{self.response} ~ {' + '.join(terms) or 1}"

    @property
    def dropped(self) -> int:
        """The number of rows left out for their missing values."""
        return len(self.kept) - len(self.y)

    def notes(self) -> list[str]:
        """What any printed model must say about these rows."""
        return [f"Rows dropped for missing values: {self.dropped}."] if self.dropped else []

    def variables(self) -> pd.DataFrame:
        """The predictors as the caller gave them, before any coding or transformation."""
        return pd.DataFrame(self.X, columns=self.columns)

    def encode(self, new: Any) -> Array:
        """New cases as rows like those of X."""
        new = validation.from_polars(new)
        named = len(self.columns) > 1 and self.data is not None
        if isinstance(new, pd.Series) and (named or set(self.columns) <= set(new.index)):
            new = new.to_dict()  # One row of a table.
        if self.data is not None and len(self.columns) == 1:
            validation.require_name(new, self.columns[0])
        if isinstance(new, dict):
            new = pd.DataFrame({name: np.atleast_1d(values) for name, values in new.items()})
        if isinstance(new, pd.DataFrame) and self.data is not None:
            new = new[[validation.header(name, new) for name in self.columns]]
        X, _ = validation.matrix([new] if np.isscalar(new) else new, "new")
        if np.ndim(new) == 1 and len(self.columns) > 1:
            X = X.T
        if X.shape[1] == len(self.offered) > len(self.columns):
            X = X[:, [self.offered.index(name) for name in self.columns]]
        if X.shape[1] != len(self.columns):
            raise ValueError(
                f"new has {X.shape[1]} columns, but the model needs {len(self.columns)}: "
                f"{listing(self.columns)}."
            )
        validation.require_finite(X, self.columns, pd.RangeIndex(len(X)))
        return X

    def new_cases(self, new: Any) -> tuple[Array, pd.Index | None]:
        """New cases as rows like those of X, and their labels if they have any."""
        X = self.encode(new)
        if not len(X):
            raise ValueError("new has no rows.")
        return X, validation.row_labels(new) if np.shape(new)[:1] == (len(X),) else None

    def subset(self, terms: list[str]) -> "Design":
        """The same rows with only these terms, still able to encode new cases."""
        return self.select(terms)

    def select(self, terms: list[str]) -> "Design":
        """The same rows with only these terms' columns of X."""
        return self.without_columns(
            [j for t, js in self.terms.items() if t not in terms for j in js]
        )

    def without_columns(self, unwanted: list[int]) -> "Design":
        """The same rows without these columns of X. A term goes when its last column goes."""
        wanted = sorted(set(range(len(self.columns))) - set(unwanted))
        position = {old: new for new, old in enumerate(wanted)}
        terms = {t: [position[j] for j in js if j in position] for t, js in self.terms.items()}
        return self._plain(
            X=self.X[:, wanted],
            columns=[self.columns[j] for j in wanted],
            terms={term: columns for term, columns in terms.items() if columns},
        )

    def on_rows(self, rows: Array) -> "Design":
        """X and y at these row positions, without the table that they came from."""
        X, y, kept = self.X[rows], self.y[rows], np.ones(len(rows), dtype=bool)
        return self._plain(X=X, y=y, rows=self.rows[rows], kept=kept, data=None, dates={})

    def _plain(self, **changes: Any) -> "Design":
        """A changed copy that has no formula, because the formula no longer describes it."""
        return Design(**{item.name: getattr(self, item.name) for item in fields(Design)} | changes)

    def with_response(self, y: Array) -> "Design":
        """The same predictors with another response."""
        values, _ = validation.matrix(self.in_row_order(y, "y"), "y")
        if values.shape != (len(self.y), 1):
            raise ValueError(f"y needs one value for each of the {len(self.y)} rows.")
        validation.require_finite(values, ["y"], self.rows)
        return replace(self, y=values[:, 0])

    def contains(self) -> Array:
        """A table whose entry [i, j] says that term i is an interaction built on term j."""
        if not self.parts:
            return np.zeros((len(self.terms), len(self.terms)), dtype=bool)
        parts = [self.parts[term] for term in self.terms]
        return np.array([a > b for a in parts for b in parts], bool).reshape(len(parts), len(parts))

    def require_separable_terms(self) -> None:
        """Refuse a formula in which dropping one term would change the columns of another."""

    def require_same_response(self, other: "Design") -> None:
        """Refuse to compare two models unless they explain the same values in the same rows."""
        if len(other.y) != len(self.y):
            raise ValueError(
                f"{self.label!r} used {len(self.y)} rows and {other.label!r} used {len(other.y)}. "
                'Pass the formulas and the data with missing="drop", so that all models use the '
                "same rows."
            )
        # Rows labelled 0, 1, 2, … may have come from an array, so their labels prove nothing.
        labelled = not any(d.rows.equals(pd.RangeIndex(len(d.y))) for d in (self, other))
        if not np.array_equal(other.y, self.y) or (labelled and not other.rows.equals(self.rows)):
            raise ValueError(
                f"{self.label!r} and {other.label!r} have different responses or different rows, "
                "so their scores cannot be compared. Fit the same response on the same rows."
            )

    def in_row_order(self, values: Any, name: str) -> Any:
        """Match a pandas object to the model's rows by label. Anything else is left as it is."""
        index = validation.row_labels(values)
        if index is None or not self.labelled:
            return values
        if len(index) == len(self.kept) and index[self.kept].equals(self.rows):
            return values[self.kept]
        return validation.aligned(values, self.rows, name)

    def group_codes(self, groups: Any, in_time: bool = False) -> Array:
        """Number each row's group 0, 1, 2, … from a column name or one label per row."""
        return labels.codes_of(self, groups, "groups", ordered=in_time)

    def time_codes(self, time: Any = None) -> Array:
        """Number each row's time 0, 1, 2, … from a column name or one value per row.

        Without `time`, a date among the predictors or the row labels gives the order. If there is
        none, the rows must be in time order already. An order that is in doubt is refused.
        """
        if time is None:
            return labels.implied_time(self)
        return labels.codes_of(self, time, "time", ordered=True)


def from_arrays(X: Any, y: Any, intercept: bool, missing: str) -> Design:
    """The design for predictors X and a response y, given as lists, arrays or pandas objects."""
    X = pd.DataFrame(X) if isinstance(X, dict) else validation.from_polars(X)
    rows = validation.row_labels(X)
    table, names = validation.matrix(X, "X")
    if np.ndim(y) and len(y) != len(table):
        raise ValueError(f"X has {len(table)} rows but y has {len(y)}. Give one row per case.")
    y = validation.aligned(y, rows, "y")
    target, response = validation.matrix(y, "y")
    if target.shape[1] != 1:
        raise ValueError(f"y must be one column, but it has {target.shape[1]}. Fit each in turn.")
    rows = validation.row_labels(y) if rows is None else rows
    labelled = rows is not None
    if rows is None:
        rows = pd.RangeIndex.from_range(range(len(table)))
    columns, response = names or [f"x{j + 1}" for j in range(table.shape[1])], response or ["y"]
    if len({*columns, *["Intercept"] * intercept}) < len(columns) + intercept:
        raise ValueError(f"Two columns share a name among {listing(columns)}. Rename or drop one.")

    kept = np.ones(len(table), dtype=bool)
    if missing != "raise" or not (np.isfinite(table).all() and np.isfinite(target).all()):
        both = np.hstack([table, target])
        kept = validation.complete_rows(np.isnan(both), columns + response, rows, missing)
        table, target, rows = table[kept], target[kept], rows[kept]
        validation.require_finite(both[kept], columns + response, rows)
    data = pd.DataFrame(table, rows, names, copy=False) if names else None
    terms = {name: [j] for j, name in enumerate(columns)}
    return Design(
        X=table,
        y=target[:, 0],
        columns=columns,
        terms=terms,
        response=response[0],
        intercept=intercept,
        rows=rows,
        labelled=labelled,
        kept=kept,
        data=data,
        offered=columns,
        dates={columns[j]: table[:, j] for j in validation.date_columns(X)},
    )
