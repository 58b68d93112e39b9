"""Any other model, given as two functions: one that fits and one that predicts.

The bootstrap and the permutation test need nothing else. Least squares has shortcuts, but here
every resample and every shuffle is really refitted.
"""

from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from course_engine.batches import MAX_FAILURES
from course_engine.fitting.qr import require_rows
from course_engine.inputs.design import from_arrays
from course_engine.inputs.recipe import Recipe
from course_engine.inputs.terms import rarest_level
from course_engine.inputs.validation import Array
from course_engine.names import spelling_checked
from course_engine.randomness import generator
from course_engine.resampling.plan import Plan
from course_engine.resampling.refitted import Refits
from course_utils.stats.intervals import METHODS_WITH_SE
from course_utils.stats.results.bootstrap import Bootstrap
from course_utils.stats.results.draws import of_refits
from course_utils.stats.results.model import Model, fitted_model

OVERFITTED_R2 = 0.5  # A model that explains this much of a shuffled y is judged on held-out rows.


@spelling_checked
def fit_model(
    X: Any,
    y: Any,
    *,
    fit: Callable[[Any, Array], Any],
    predict: Callable[[Any, Any], Any],
    missing: str = "raise",
) -> Model:
    """Wrap a model so that `bootstrap`, `cross_validate` and `permutation_test` accept it.

    Parameters
    ----------
    X, y : list, array, Series or DataFrame
        The predictors and the response, as numbers, with one row per case.
    fit : function
        ``fit(X, y)`` returns the parameters: numbers, a dict of numbers, or any object.
    predict : function
        ``predict(parameters, X)`` returns one prediction per row. Both functions get a copy of X:
        a DataFrame if you gave one, and otherwise an array with as many dimensions.
    missing : {"raise", "drop"}
        Whether rows with missing values are refused or left out.

    Returns
    -------
    Model

    Examples
    --------
    >>> median = fit_model([1, 2, 3], [4, 9, 5], fit=lambda x, y: np.median(y),
    ...                    predict=lambda level, x: np.full(len(x), level))
    >>> median.residuals
    array([-1.,  4.,  0.])
    """
    if not (callable(fit) and callable(predict)):
        raise ValueError("fit and predict must be functions: fit(X, y) and predict(parameters, X).")
    design = from_arrays(X, y, False, missing)
    require_rows(len(design.y))
    headers = list(X.columns) if isinstance(X, pd.DataFrame) else None
    recipe = Recipe(fit, predict, flat=np.ndim(X) == 1, headers=headers)
    return fitted_model(design, recipe)


def bootstrap(model: Model, plan: Plan, method: str) -> Bootstrap:
    """Refit the model to resamples of rows, groups or blocks or, with a rare level, of signs."""
    if plan.scheme == "sieve":
        raise ValueError('The sieve scheme needs a fit from cu.ols. Use scheme="block".')
    if method in METHODS_WITH_SE:
        raise ValueError('This model has no standard errors. Use method="percentile" or "bca".')
    if plan.order is not None:
        plan = plan.in_blocks(model.n)
    scheme = plan.scheme or "pairs"

    # The model may not notice that a resample has lost a level, so we check beforehand. A level
    # with m of the n rows is missed with the probability (1 − m/n)ⁿ.
    rarest = rarest_level(model.design) if scheme == "pairs" and len(model.coef) else None
    if rarest and (1 - rarest[2] / model.n) ** model.n > MAX_FAILURES:
        if plan.scheme == "pairs":
            raise ValueError(
                "Many resamples would miss the level {!r} = {}, which has {} row(s). Leave out "
                'scheme="pairs", and one that keeps every row is used.'.format(*rarest)
            )
        scheme = "wild"

    # A model that overfits has residuals near zero. Its held-out errors show the real noise.
    noise = model.held_out_residuals if scheme in ("residual", "wild") else np.empty(0)
    plan = replace(plan, scheme=scheme)
    refits = Refits(model.recipe, model.design, model.parameters, plan, model.fitted, noise)
    return Bootstrap(model, scheme, method, refits, of_refits(refits, None))


def measure_of(fit: Any, statistic: Any, seed: int) -> tuple[str, Callable[[Any], float]]:
    """A name for the statistic of a permutation test, and the function of a fit that gives it."""
    if callable(statistic):
        return "your statistic", statistic
    if np.ptp(fit.design.y) == 0:
        return "r2", lambda _: 0.0  # A constant y has no R², and gives no evidence.
    if statistic is None:
        # The choice looks only at a shuffled y, so it cannot favour the real data.
        shuffled = generator(seed, 0).permutation(fit.design.y)
        if fit.refit(shuffled).r2 > OVERFITTED_R2:
            return "held-out r2", attrgetter("held_out_r2")
    return "r2", attrgetter("r2")
