"""Checks of the model itself: its shape, noise, predictors, accuracy and possible values."""

from typing import Any

import numpy as np
import pandas as pd

from course_engine.fitting.qr import Factors
from course_engine.inputs.validation import Array, is_date
from course_engine.tolerances import NEGLIGIBLE_SHARE
from course_utils.auditing.checks.evidence import (
    ALPHA,
    FEW_ROWS,
    NOT_CHECKED,
    OK,
    WARNING,
    Finding,
    add_columns,
    anova,
    group_means,
)
from course_utils.auditing.pictures import Picture
from course_utils.auditing.study import Study
from course_utils.auditing.wording import count, level_name, number, percent
from course_utils.stats.crossval import cross_validate
from course_utils.stats.diagnostics import fixes_own_fit
from course_utils.stats.ols import Fit, ols

CURVE_SHARE = 0.05  # A curve that holds this share of the RSS is a quarter as large as the noise.
NOISE_RATIO = 2  # Below this ratio, weighting the rows would gain little precision.
LARGE_VIF = 10  # The usual limit. The interval is then three times as wide as it could be.
ERROR_RATIO, R2_DROP = 1.25, 0.1  # Held-out errors must be worse on both scales to matter.
IMPOSSIBLE_SHARE = 0.05  # Fewer impossible fitted values than this hardly change a slope.
FITTED = "the fitted value"


def _axes(study: Study) -> dict[str, Array]:
    """The numeric predictors as the model uses them (log x, say), and the fitted values."""
    design, axes, seen = study.design, {}, []
    for term, columns in study.reads.items():
        if len(design.terms[term]) == 1 and len(columns) == 1 and columns not in seen:
            axes[study.term_name(term)] = design.X[:, design.terms[term][0]]
            seen.append(columns)
    if len(design.columns) > len(axes) or len(axes) > 1:
        # Rounding makes fitted values that are equal on paper equal here too.
        step = NEGLIGIBLE_SHARE * (np.ptp(study.fit.fitted) or 1)
        axes[FITTED] = np.round(study.fit.fitted / step) * step
    return {name: x for name, x in axes.items() if len(np.unique(x)) > 2}


def _as_given(study: Study, name: str, x: Any) -> Any:
    """For a picture: dates as dates, where the model has turned them into seconds."""
    given = study.design.variables().items()
    return next((c for n, c in given if is_date(c) and study.term_name(n) == name), x)


def shape(study: Study) -> Finding:
    """Let the fit bend along each predictor in turn, and see how far the RSS falls."""
    fit, axes = study.fit, _axes(study)
    if not axes or fit.df < 2:
        return Finding(NOT_CHECKED, "There are too few different values to show a curve.")
    bends = {name: add_columns(study, _bends(x, fit.df)) for name, x in axes.items()}
    clear = [name for name, bend in bends.items() if bend.p < ALPHA / len(bends)]
    # A predictor says more about the remedy than the fitted value does.
    name = max(clear or bends, key=lambda name: bends[name].gain / (1 + (name == FITTED)))
    share = bends[name].gain / fit.rss
    # A small curve still matters if the model itself explains hardly more.
    large = share > CURVE_SHARE or bends[name].gain > max(fit.ess / 2, CURVE_SHARE / 10 * fit.rss)
    said = f"A curve along {name} would explain {percent(share)} of the remaining variation"
    title = "Do the residuals follow a curve?"
    picture = Picture(
        title, name, "Residual", _as_given(study, name, axes[name]), fit.residuals, summary="mean"
    )
    if not (clear and large):
        why = "but this could be chance" if large else "which is too little to matter"
        return Finding(OK, f"{said}, {why}.", picture=picture)
    advice = (
        "Try the logarithm of the response or of the predictor, or add a squared term such as "
        "I(x**2). An interaction may also be missing. Until then, a slope is only an average."
    )
    return Finding(WARNING, f"The model misses a curve. {said}.", advice, True, picture)


def _bends(x: Array, df: int) -> Array:
    """Columns that let a line bend at two places, or one parabola if the data are few."""
    values = np.unique(x)
    if df < FEW_ROWS or len(values) < 5:
        return (x - x.mean())[:, None] ** 2
    return np.maximum(x[:, None] - np.quantile(values, [1 / 4, 3 / 4]), 0)


def noise(study: Study) -> Finding:
    """Compare the size of the residuals between the parts of the data (Levene's idea)."""
    fit, usable = study.fit, ~fixes_own_fit(study.fit)
    sizes = np.abs(fit.residuals[usable]) / np.sqrt(1 - fit.leverage[usable])
    splits = {}
    for name, x in _axes(study).items():
        thirds = np.minimum(3 * pd.Series(x).rank(pct=True).to_numpy(), 2.5).astype(int)
        splits[name] = x, pd.Series(np.array(["low", "in the middle", "high"])[thirds])
    for name, column in study.design.variables().items():
        if column.dtype == "category" or column.nunique() == 2:
            splits[study.term_name(name)] = column, column.astype(str).map(level_name)

    results = []
    for name, (x, parts) in splits.items():
        parts = parts[usable]
        enough = (parts.map(parts.value_counts()) >= 4).to_numpy()  # Fewer can't show a spread.
        codes, levels = pd.factorize(parts[enough])
        if len(levels) > 1:
            spread = group_means(sizes[enough], codes)
            # With many levels the two extremes differ by chance, so the outer sixths stand in.
            low, high = np.argsort(spread)[[len(levels) // 6, -1 - len(levels) // 6]]
            ratio = spread[high] / max(spread[low], NEGLIGIBLE_SHARE * fit.rse)
            # The square root makes the sizes nearly normal, as the tests assume.
            p = anova(np.sqrt(sizes[enough]), codes)[1]
            if isinstance(x, np.ndarray):  # A steady rise shows sooner in a correlation.
                p = 2 * min(p, _correlation_p(pd.Series(x[usable]).rank(), np.sqrt(sizes)))
            results.append((p, ratio, name, x, levels[high], levels[low]))
    if not results:
        return Finding(NOT_CHECKED, "There are too few rows to compare the noise between them.")
    serious = [r for r in results if r[0] < ALPHA / len(results) and r[1] >= NOISE_RATIO]
    _, ratio, name, x, high, low = min(serious or results, key=lambda result: result[0])
    times = f"{ratio:.1f}" if ratio < 100 else "over 100"
    said = f"The residuals are {times} times as large where {name} is {high} as where it is {low}"
    title = "Are the residuals equally large everywhere?"
    picture = Picture(
        title, name, "Residual", _as_given(study, name, x), fit.residuals, summary="spread"
    )
    if not serious:
        why = "but this could be chance" if ratio >= NOISE_RATIO else "which is even enough"
        return Finding(OK, f"{said}, {why}.", picture=picture)
    advice = (
        "Leave out equal_noise=True, because the interval is not valid with it."
        if study.equal_noise
        else "The interval already allows for this. The logarithm of the response, or weighted "
        "least squares (not in this course), may give a more precise answer."
    )
    said = f"The noise is uneven (heteroscedasticity). {said}."
    return Finding(WARNING, said, advice, study.equal_noise, picture)


def _correlation_p(x: pd.Series, y: Array) -> float:
    return float(np.nan_to_num(ols(x.to_numpy(), y).p.iloc[1], nan=1))


def collinearity(study: Study) -> Finding:
    """Find the largest variance inflation factor among the terms that the question is about."""
    # x overlaps with x² and with x:g by construction, so only the first term of each column counts.
    plain: dict[frozenset, str] = {}
    for term, columns in study.reads.items():
        if len(columns) == 1 and term != study.group_term:
            plain.setdefault(frozenset(columns), term)
    asked = set().union(*(study.reads[term] for term in study.main_terms))
    judged = [term for columns, term in plain.items() if columns <= asked]
    if len(plain) < 2 or not judged:
        return Finding(OK, "There are no two separate predictors that could overlap.")
    fit = study.fit
    if len(plain) < len(fit.terms):
        fit = Fit(Factors(study.design.subset(list(plain.values()))))
    terms = fit.design.terms
    vif = pd.Series({term: fit.vif[term] ** (1 / len(terms[term])) for term in judged})
    term = vif.idxmax()
    said = f"The variance inflation factor (VIF) of {study.term_name(term)} is {vif[term]:,.1f}"
    if vif[term] < LARGE_VIF:
        return Finding(OK, f"The predictors can be told apart. {said}, which is below {LARGE_VIF}.")
    with np.errstate(invalid="ignore"):
        overlap = np.nan_to_num(abs(np.corrcoef(fit.design.X.T)))[terms[term]].max(axis=0)
    partner = max((t for t in terms if t != term), key=lambda t: overlap[terms[t]].max())
    said = (
        f"The predictors overlap. {said}, which makes its interval about "
        f"{np.sqrt(vif[term]):,.1f} times as wide. "
        f"It overlaps most with {study.term_name(partner)}."
    )
    advice = (
        "The interval already allows for this. If two predictors measure the same thing, keep one. "
        "Do not remove a predictor that you need to adjust for."
    )
    return Finding(WARNING, said, advice)


def overfitting(study: Study) -> Finding:
    """Compare the errors on held-out rows with the errors on the same rows when fitted."""
    fit = study.fit
    held_out: dict[str, Any]
    if study.groups is not None and study.group_term is None:
        held_out = {"groups": study.group_codes}
    elif study.time is not None:
        held_out = {"time": study.time_codes}
    else:
        held_out = {"folds": "loo"}
    try:
        cv = cross_validate(fit, rng=study.seed, **held_out)
    except ValueError:
        return Finding(NOT_CHECKED, "The model cannot be fitted when rows are held out.")
    fitted = np.sqrt(np.mean(fit.residuals[np.isfinite(cv.predictions)] ** 2))
    said = (
        f"The typical error (RMSE) is {number(fitted)} on fitted rows and {number(cv.rmse)} on "
        f"held-out rows ({cv.method})."
    )
    drop = (cv.rmse**2 - fitted**2) / (fit.tss / fit.n)
    # The first forward folds learn from few rows, so even a right model does somewhat worse.
    limit = ERROR_RATIO**2 if "time" in held_out else ERROR_RATIO
    if cv.rmse <= limit * fitted or drop <= R2_DROP:
        return Finding(OK, said)
    advice = (
        "This matters for prediction, and R² looks better than it should, so report the held-out "
        "error. Keep every term that your design needs, such as blocks or subjects."
    )
    return Finding(WARNING, f"The model does clearly worse on new rows. {said}", advice)


def response(study: Study) -> Finding:
    """See whether the response has natural limits, and whether the fitted values pass them."""
    y, fitted = study.design.y, study.fit.fitted
    low, high = 0, np.inf
    if len(np.unique(y)) == 2:
        kind, remedy, low, high = "has only two values", "logistic regression", y.min(), y.max()
    elif y.min() < 0 or study.response.startswith(("log(", "log2(", "log10(")):
        return Finding(OK, "The response has no natural limit that a fitted value could pass.")
    elif (y == y.round()).all():
        kind, remedy = "is a whole number that is never negative", "Poisson regression, for counts"
    else:
        kind, remedy = "is never negative", "gamma regression"
    margin = NEGLIGIBLE_SHARE * np.ptp(y)
    impossible = (fitted < low - margin) | (fitted > high + margin)
    where = "below 0" if high == np.inf else f"outside the range from {low:g} to {high:g}"
    said = f"The response {kind}. The model gives {count(impossible.sum(), 'fitted value')} {where}"
    # A line that ends just below 0, as a calibration line may at its blank, does no harm.
    far = max(low - fitted.min(), fitted.max() - high) > y.std() / 20
    if not impossible.any():
        return Finding(OK, f"The response {kind}. No fitted value is {where}.")
    if impossible.mean() < IMPOSSIBLE_SHARE or not far:
        return Finding(OK, f"{said}, but too few or too close to the limit to matter.")
    advice = (
        "A straight line cannot be right near the limit. This calls for a generalised linear "
        f"model (not in this course), such as {remedy}."
    )
    if y.min() > 0 and high == np.inf:
        advice += " You can also try the logarithm of the response."
    title = "The marked fitted values are impossible"
    picture = Picture(title, "Fitted value", study.response, fitted, y, marked=impossible)
    said += f" ({percent(impossible.mean())} of the rows)."
    return Finding(WARNING, said, advice, True, picture)
