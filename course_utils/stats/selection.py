"""Compare models side by side, by information criteria and by cross-validation.

Only differences between criteria mean anything. For each model,

    Δ = AIC − (the smallest AIC)        Akaike weight = exp(−Δ/2) / Σ exp(−Δ/2)

Source: Burnham and Anderson (2002), Model Selection and Multimodel Inference, chapter 2.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from course_engine.fitting.qr import Factors
from course_engine.inputs.folds import Folds, make_folds
from course_engine.inputs.validation import Array
from course_engine.names import spelling_checked
from course_engine.randomness import seed_from
from course_engine.tolerances import SCORE_TOLERANCE
from course_utils.stats import criteria
from course_utils.stats.crossval import held_out_errors
from course_utils.stats.ols import Fit, require_least_squares
from course_utils.stats.results.report import Table


@spelling_checked
def compare(
    models: Any,
    data: Any = None,
    *,
    missing: str = "raise",
    folds: Any = "auto",
    groups: Any = None,
    time: Any = None,
    rng: Any = None,
) -> pd.DataFrame:
    """Score several models on the same rows and the same folds.

    Parameters
    ----------
    models : list or dict
        Formulas, or fits made by `ols`. The keys of a dict name the models.
    data : DataFrame, optional
        The table for the formulas.
    missing : {"raise", "drop"}
        With "drop", a row that any of the formulas cannot use is left out of all of them.
    folds, groups, time, rng
        These are as in `cross_validate`. ``folds=None`` skips the cross-validation.

    Returns
    -------
    DataFrame
        One row per model, in the order given, with `n`, `adj_r2`, `aic`, `aicc`, `bic`, `cv_rmse`,
        each criterion's `delta_` and the Akaike `weight`. If some model cannot predict some rows,
        `cv_rmse` leaves them out for all models. `cv_n` then counts the rows that were scored,
        and ``attrs["unpredicted"]`` lists the others.

    Examples
    --------
    >>> from course_utils import load
    >>> compare(["y ~ x1", "y ~ x1 + x2"], load("cement"))["aic"].round(1).tolist()
    [102.4, 64.3]
    """
    names, fits = _named_fits(models, data, missing)
    for fit in fits[1:]:
        fits[0].design.require_same_response(fit.design)
    first, sizes = fits[0], np.array([fit.n - fit.df for fit in fits])
    rows = [criteria.scores(fit.rss, fit.tss, fit.n, fit.n - fit.df) for fit in fits]
    table = Table(rows, index=pd.Index(names))
    table.insert(0, "n", first.n)
    if first.dropped:
        table.insert(1, "dropped", first.dropped)
    if folds is not None:
        dates = {name: values for fit in fits for name, values in fit.design.dates.items()}
        shared = make_folds(replace(first.design, dates=dates), folds, groups, time, seed_from(rng))
        _add_held_out_rmse(table, fits, shared)
    for name in criteria.CRITERIA:
        table[f"delta_{name}"] = _distances_from_best(table[name].to_numpy(), sizes)
    support = np.exp(-table["delta_aic"] / 2)
    table["weight"] = support / support.sum()
    return table


def _add_held_out_rmse(table: Table, fits: list[Fit], folds: Folds) -> None:
    """Score all models on the rows that every one of them can predict."""
    remedy = "Or pass folds=None to compare by criteria alone."
    try:
        errors = np.array([held_out_errors(fit, folds) for fit in fits])
    except ValueError as error:
        raise ValueError(f"{error} {remedy}") from None
    scored = ~np.isnan(errors).any(axis=0)
    if not scored.any():
        raise ValueError(f"No row can be predicted by all the models. Use more folds. {remedy}")
    table["cv_rmse"] = [np.sqrt(np.mean(of_model[scored] ** 2)) for of_model in errors]
    if not scored.all():
        table["cv_n"] = len(np.unique(folds.tested[scored]))
        table.attrs["unpredicted"] = list(fits[0].design.rows[np.unique(folds.tested[~scored])])


def _distances_from_best(scores: Array, sizes: Array) -> Array:
    best = scores.min()
    if best == -np.inf:  # Among perfect fits, the smallest wins outright.
        return np.where((scores == best) & (sizes == sizes[scores == best].min()), 0, np.inf)
    if best == np.inf:
        return scores
    return np.where(scores - best < SCORE_TOLERANCE, 0.0, scores - best)


def _named_fits(models: Any, data: Any, missing: str) -> tuple[list[Any], list[Fit]]:
    """A name and a fit for each model, whether it came as a formula or as a fit."""
    names = list(models) if isinstance(models, dict) else None
    given = [] if isinstance(models, str | Fit) else list(models.values() if names else models)
    if not given:
        raise ValueError('compare needs a list of formulas or fits, as in ["y ~ x", "y ~ x + z"].')
    if all(isinstance(model, str) for model in given):
        from course_engine.inputs.formulas import from_formulas

        return names or given, [Fit(Factors(d)) for d in from_formulas(given, data, missing)]
    for fit in given:
        require_least_squares(fit)
    if data is not None:
        raise ValueError("Fits hold their own data. Leave data out, or pass formulas.")
    return names or [fit.formula for fit in given], given
