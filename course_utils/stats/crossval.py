"""Cross-validation: predict each row with a model that never saw it.

Divide the rows into folds. For each fold, fit the model to the training rows and predict the fold.
Then pool the errors e = y − ŷ of all folds:

    RMSE = √mean(e²)        R² = 1 − Σe² / Σ(y − ȳ)²

Whatever used y to build the model must be repeated in each fold, and that includes a search.

Source: Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, section 7.10.
"""

from functools import cache
from typing import Any

import numpy as np

from course_engine.batches import with_progress
from course_engine.fitting import heldout
from course_engine.fitting.qr import Factors
from course_engine.inputs.folds import Folds, make_folds
from course_engine.inputs.validation import Array, frozen
from course_engine.names import spelling_checked
from course_engine.randomness import seed_from
from course_utils.stats.criteria import r_squared
from course_utils.stats.ols import Fit, Search
from course_utils.stats.results.crossval import CrossValidation
from course_utils.stats.results.fitted import require_model
from course_utils.stats.results.model import Model


@spelling_checked
def cross_validate(
    fit: Fit | Model,
    *,
    folds: Any = "auto",
    groups: Any = None,
    time: Any = None,
    rng: Any = None,
    n_jobs: int | None = None,
) -> CrossValidation:
    """Estimate how far the model's predictions will miss on new rows.

    Parameters
    ----------
    fit : Fit or Model
        A result of `ols`, `stepwise` or `fit_model`.
    folds : int, str or list of pairs
        A number of folds, "loo" to leave out one row at a time, "forward" to predict later rows
        from earlier ones, or (train, test) pairs of row positions. The default is ten shuffled
        folds or, with `time`, five forward ones.
    groups, time : str or array, optional
        A column name, or one value per row. With `groups`, whole groups are held out. With
        `time`, each fold is predicted from the rows that come before it.
    rng : int or numpy.random.Generator, optional
        The seed of the shuffle. The same seed gives the same folds.
    n_jobs : int, optional
        How many processes refit a model from `fit_model`. Use -1 for one on each core.

    Returns
    -------
    CrossValidation
        Print it, or use its `rmse`, `r2` and `predictions`.

    Examples
    --------
    >>> from course_utils import ols
    >>> round(cross_validate(ols([1, 2, 3, 4], [2, 3, 7, 8]), folds="loo").rmse, 3)
    1.152
    """
    require_model(fit)
    seed = seed_from(rng)
    split = make_folds(fit.design, folds, groups, time, seed)
    errors = held_out_errors(fit, split, n_jobs)
    predicted = ~np.isnan(errors)
    y, rows, errors = fit.design.y, split.tested[predicted], errors[predicted]
    with np.errstate(invalid="ignore"):  # A row with no prediction gets 0/0, which is NaN.
        mean_error = np.bincount(rows, errors, fit.n) / np.bincount(rows, minlength=fit.n)
    return CrossValidation(
        fit=fit,
        predictions=frozen(y - mean_error),
        rmse=float(np.sqrt(np.mean(errors**2))),
        r2=r_squared(y[rows], errors),
        unpredicted=fit.design.rows[np.unique(split.tested[~predicted])],
        own_term=heldout.own_term(fit.design, split.groups)[0] if isinstance(fit, Fit) else "",
        folds=len(split),
        method=split.method,
        seed=seed,
    )


def held_out_errors(fit: Fit | Model, folds: Folds, n_jobs: int | None = None) -> Array:
    """y − ŷ for the rows `folds.tested`, with NaN where the training rows give no prediction."""
    if isinstance(fit, Model):
        return heldout.by_refitting(fit.recipe, fit.design, folds, n_jobs)
    if fit.search:
        errors = _errors_of_search(fit.search, folds)
    else:
        errors = heldout.LeastSquares(fit.factors, folds).all_errors()
    if np.isnan(errors).all():
        raise ValueError(
            f"{fit.formula!r} can predict no held-out row: too few training rows remain, or each "
            "held-out row has a level that they lack. Use more folds or fewer terms."
        )
    return errors


def _errors_of_search(search: Search, folds: Folds) -> Array:
    """Let each fold's training rows choose their own terms, and test that choice on the fold."""
    design, errors = search.candidates.design, []

    @cache
    def model_with(*terms: str) -> heldout.LeastSquares:
        return heldout.LeastSquares(Factors(design.select(list(terms))), folds)

    for fold in with_progress(range(len(folds)), len(folds)):
        terms, train = list(design.terms), folds.train(fold)
        for rule in search.rules:
            terms = rule(heldout.fit_to_rows(design.select(terms), train))
        errors.append(model_with(*terms).errors(fold))
    return np.concatenate(errors)
