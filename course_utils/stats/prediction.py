"""An interval for one new case, by the jackknife+."""

from math import ceil, inf
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from course_engine.inputs.design import Design
from course_engine.inputs.validation import Array, row_labels
from course_engine.tolerances import LEVERAGE_TOLERANCE, SCORE_TOLERANCE
from course_utils.stats.diagnostics import fixes_own_fit, held_out_errors
from course_utils.stats.report import Table

if TYPE_CHECKING:
    from course_utils.stats.ols import Fit

CELLS_AT_ONCE = 2**18  # New cases are taken a few at a time, so that the memory stays small.


def prediction_interval(fit: "Fit", new: Any, level: float) -> pd.DataFrame:
    """The jackknife+ interval for each new case.

    Leave out row i, refit, and note two things: the error rᵢ on row i, and the prediction ŷᵢ for
    the new case. With m = ⌈level · (n + 1)⌉,

        high = the m-th smallest of ŷᵢ + |rᵢ|,    low = the m-th largest of ŷᵢ − |rᵢ|.

    Least squares needs no refitting, because rᵢ = eᵢ / (1 − hᵢ) and ŷᵢ = ŷ − wᵢ rᵢ, where wᵢ is
    the weight that row i has in the prediction ŷ.

    References
    ----------
    Barber, Candès, Ramdas and Tibshirani (2021), "Predictive inference with the jackknife+",
    Annals of Statistics 49, 486–507.
    """
    if not isinstance(level, float) or not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    X = fit.design.encode(new)
    if not len(X):
        raise ValueError("new has no rows.")
    fitted, cases = fit.factors.predict(X), fit.factors.coordinates(X)
    alone = fixes_own_fit(fit)
    errors, basis = held_out_errors(fit)[~alone], fit.factors.Q[~alone]
    m = ceil(level * (len(errors) + 1) - SCORE_TOLERANCE)

    below, above = np.full(len(X), inf), np.full(len(X), inf)
    if m <= len(errors):
        step = max(CELLS_AT_ONCE // len(errors), 1)
        for start in range(0, len(X), step):
            some = slice(start, start + step)
            moves = (cases[some] @ basis.T) * errors  # ŷ − ŷᵢ
            below[some] = np.partition(np.abs(errors) + moves, m - 1)[:, m - 1]
            above[some] = np.partition(np.abs(errors) - moves, m - 1)[:, m - 1]

    # No held-out error says how good a prediction is if it rests on a row with h = 1.
    leverage = np.sum(cases**2, axis=1)
    untested = np.sum((cases @ fit.factors.Q[alone].T) ** 2, axis=1) > LEVERAGE_TOLERANCE * leverage
    below[untested] = above[untested] = inf

    unusual = leverage > fit.leverage[~alone].max() * (1 + LEVERAGE_TOLERANCE)
    columns = {
        "fitted": fitted,
        "low": fitted - below,
        "high": fitted + above,
        "extrapolated": unusual | _out_of_range(fit.design, X),
    }
    return Table(columns, index=row_labels(new) if np.shape(new)[:1] == fitted.shape else None)


def _out_of_range(design: Design, X: Array) -> Array:
    """Which new cases have a predictor below its smallest or above its largest fitted value."""
    margin = SCORE_TOLERANCE * np.ptp(design.X, axis=0)
    outside = (design.X.min(axis=0) - margin > X) | (design.X.max(axis=0) + margin < X)
    variables = design.variables()
    for j in np.flatnonzero(outside.any(axis=0)):
        # x² can be smaller than ever for an x in mid-range. So a computed column counts only if
        # it keeps the order of a variable, as log(x) does.
        if design.columns[j] not in variables:
            steps = (
                np.diff(design.X[np.argsort(values.to_numpy()), j])
                for _, values in variables.select_dtypes(exclude="category").items()
            )
            outside[:, j] &= any((step >= 0).all() or (step <= 0).all() for step in steps)
    return outside.any(axis=1)
