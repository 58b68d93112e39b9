"""An interval for the response of one new case, by the jackknife+.

Leave out row i, refit, and note two things: the error rᵢ on row i, and the prediction ŷᵢ for the
new case. With m = ⌈level · (n + 1)⌉,

    high = the m-th smallest of ŷᵢ + |rᵢ|,    low = the m-th largest of ŷᵢ − |rᵢ|.

Least squares needs no refitting, because rᵢ = eᵢ / (1 − hᵢ) and ŷᵢ = ŷ − wᵢ rᵢ. Here e is the
residual, h is the leverage, and wᵢ is the weight that row i has in the prediction ŷ.

Source: Barber, Candès, Ramdas and Tibshirani (2021), Annals of Statistics 49, 486–507.
"""

from math import ceil, inf
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from course_engine.fitting.jackknife_plus import margins, out_of_range
from course_engine.inputs.validation import require_level
from course_engine.tolerances import LEVERAGE_TOLERANCE, SCORE_TOLERANCE
from course_utils.stats.diagnostics import fixes_own_fit, held_out_errors
from course_utils.stats.results.report import Table

if TYPE_CHECKING:
    from course_utils.stats.ols import Fit


def prediction_interval(fit: "Fit", new: Any, level: float = 0.95) -> pd.DataFrame:
    """An interval for the response of one new case, by the jackknife+.

    Parameters
    ----------
    new : table or array
        The new cases, as for `predict`.
    level : float, default 0.95
        The share of new cases that the intervals should cover. This is an average over cases
        like the fitted rows: where the noise is larger than elsewhere, fewer are covered.

    Returns
    -------
    DataFrame
        `fitted`, `low`, `high` and `extrapolated`. A case is extrapolated if a predictor is out
        of range, or if its leverage is larger than that of every fitted row. The limits are
        infinite if there are too few rows for the level (95% needs 19), or if the case belongs
        to a category that has only one row.

    Examples
    --------
    >>> from course_utils import load, ols
    >>> fit = ols("foodexp ~ income", load("engel"))
    >>> fit.prediction_interval({"income": [1000, 6000]})["extrapolated"].tolist()
    [False, True]
    """
    require_level(level)
    X, index = fit.design.new_cases(new)
    fitted, cases = fit.factors.predict(X), fit.factors.coordinates(X)
    alone = fixes_own_fit(fit)
    errors = held_out_errors(fit)[~alone]
    m = ceil(level * (len(errors) + 1) - SCORE_TOLERANCE)
    below, above = margins(cases, fit.factors.Q[~alone], errors, m)

    # No held-out error says how good a prediction is if it rests on a row with h = 1.
    leverage = np.sum(cases**2, axis=1)
    untested = np.sum((cases @ fit.factors.Q[alone].T) ** 2, axis=1) > LEVERAGE_TOLERANCE * leverage
    below[untested] = above[untested] = inf

    unusual = leverage > fit.leverage[~alone].max() * (1 + LEVERAGE_TOLERANCE)
    limits = {"fitted": fitted, "low": fitted - below, "high": fitted + above}
    return Table(limits | {"extrapolated": unusual | out_of_range(fit.design, X)}, index=index)
