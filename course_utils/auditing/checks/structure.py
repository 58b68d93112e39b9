"""Checks of rows that belong together, in groups or in time."""

import numpy as np
import pandas as pd

from course_engine.inputs.validation import Array, is_date, numbers
from course_engine.resampling.plan import MIN_UNITS
from course_engine.tolerances import NEGLIGIBLE_SHARE
from course_utils.auditing.checks.evidence import (
    ALPHA,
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
from course_utils.auditing.wording import number

VARIANCE_FACTOR = 1.5  # Dependence matters once it makes the variance of a mean this much larger.
DRIFT = 0.5  # A series drifts if it has this correlation with its own previous value.
# Residuals with lag-one correlation r forget their past about n(1 − r) times in n rows. Those of
# unrelated random walks seldom do so more often than this, however long they are.
RETURNS = 35
CHANGE = 1 / 3  # A slope that changes by this share of its size tells a different story.


def dependence(study: Study) -> Finding:
    """Measure how alike the residuals are within groups, and from one time to the next."""
    stated = [name for name in (study.groups, study.time) if name is not None]
    results = []
    if study.group_codes is not None and study.group_term is None:
        results.append(_within_groups(study, study.groups, study.group_codes, ALPHA))
    if study.time_codes is not None:
        results.append(_over_time(study, study.time, study.time_codes, ALPHA))
    if not stated:
        return _overlooked(study)
    if not results:
        return Finding(OK, "Each group has its own intercept, and whole groups are resampled.")
    serious, said, picture = max(results, key=lambda result: result[0])
    if not serious:
        return Finding(OK, f"The rows look nearly independent. {said}", picture=picture)
    model = "mixed model" if study.groups is not None else "time-series model"
    advice = (
        "The interval already allows for this, so report it and not the classical one. "
        f"A {model} (not in this course) may give a more precise answer."
    )
    return Finding(WARNING, f"The rows are not independent. {said}", advice, picture=picture)


def _overlooked(study: Study) -> Finding:
    """With no groups or time stated, try the unused columns that look like either."""
    unused = study.design.data.drop(columns=study.needed).dropna(axis="columns")
    read = [name for name in study.needed if is_date(study.data[name])]
    tries: list[tuple] = []
    for name, column in [*unused.items(), *((name, study.column(name)) for name in read)]:
        codes = pd.factorize(column, sort=is_date(column))[0]
        levels, runs = codes.max() + 1, 1 + np.count_nonzero(np.diff(codes))
        names_cases = not pd.api.types.is_numeric_dtype(column) or runs == levels
        if is_date(column) and levels > study.fit.n / 2:
            tries.append(("time", _over_time, name, codes))
        elif names_cases and MIN_UNITS <= levels <= study.fit.n / 2:
            tries.append(("groups", _within_groups, name, codes))
    for option, measure, name, codes in tries:
        serious, said, picture = measure(study, name, codes, ALPHA / len(tries))
        if serious:
            said = f"The rows were treated as independent, but they seem not to be. {said}"
            advice = f"The interval may be too narrow. Run the audit again with {option}={name!r}."
            if codes.max() < 2 * MIN_UNITS:
                advice += " With so few groups, it may be better to add that column to the formula."
            return Finding(WARNING, said, advice, True, picture)
    advice = "If rows share a person or a place, give groups=. If they form a series, give time=."
    return Finding(NOT_CHECKED, "No groups and no time were given.", advice)


def _within_groups(study: Study, name: str, codes: Array, alpha: float) -> tuple:
    e, size = study.fit.residuals, study.fit.n / (codes.max() + 1)
    f, p = anova(e, codes)
    correlation = (f - 1) / (f - 1 + size)  # The intraclass correlation.
    label = study.term_name(name)
    said = f"Residuals of the same {label} have a correlation of {number(correlation, 0.1)}."
    rank = np.argsort(np.argsort(group_means(e, codes)))[codes] + 1
    x_label = f"{label}, in order of mean residual"
    picture = Picture("Are residuals alike within groups?", x_label, "Residual", rank, e)
    # In large groups, even a small correlation makes the variance much larger.
    return p < alpha and f > VARIANCE_FACTOR, said, picture


def _over_time(study: Study, name: str, times: Array, alpha: float) -> tuple:
    from scipy.special import ndtr

    e = study.fit.residuals
    r, pairs = _autocorrelation(e, times, study.group_codes)
    said = f"Each residual has a correlation of {number(r, 0.1)} with the one before it."
    title = "Do residuals stay high or low for a while?"
    picture = Picture(title, study.term_name(name), "Residual", study.column(name), e)
    serious = ndtr(-r * np.sqrt(pairs)) < alpha and 1 + r > VARIANCE_FACTOR * (1 - r)
    return serious, said, picture


def _autocorrelation(values: Array, times: Array, groups: Array | None) -> tuple[float, int]:
    """The correlation of each value with its group's previous one, and the number of such pairs."""
    groups = np.zeros_like(times) if groups is None else groups
    series = pd.Series(values - values.mean()).groupby([groups, times]).mean()
    before = series.groupby(level=0).shift()
    total = np.sum(series**2) * before.count() / len(series)
    return (float(np.sum(series * before) / total) if total else 0.0), before.count()


def trend(study: Study) -> Finding:
    """Look for a relation that may only come from two series that both drift."""
    times, fit, X = study.time_codes, study.fit, study.design.X
    if times is None:
        return Finding(NOT_CHECKED, "No time was given.")
    drift = {
        name: _autocorrelation(X[:, j], times, study.group_codes)[0]
        for name, j in study.main_columns.items()
    }
    drifting = [name for name in drift if drift[name] > DRIFT]
    if not drifting:
        name = max(drift, key=lambda name: drift[name])
        said = f"{study.name(name)} has a correlation of {number(drift[name], 0.1)}"
        return Finding(OK, f"The predictors do not drift: {said} with its previous value.")

    added = add_columns(study, numbers(study.column(study.time), "time")[:, None])
    slopes = {name: added.coef[study.main_columns[name]] for name in drifting}
    name = max(drifting, key=lambda name: _change(study, name, slopes[name]))
    x, y = X[:, study.main_columns[name]], study.design.y
    picture = Picture(
        "Do the two series drift together?",
        study.term_name(study.time),
        "Standardised value",
        study.column(study.time),
        (y - y.mean()) / y.std(),
        second=(x - x.mean()) / x.std(),
        legend=(study.response, study.name(name)),
    )
    moved = (
        f"With a trend over time in the model, the estimate for {study.name(name)} is "
        f"{study.amount(name, slopes[name])} in place of {study.amount(name)}."
    )
    r, pairs = _autocorrelation(fit.residuals, times, study.group_codes)
    if study.groups is None and r > DRIFT and pairs * (1 - r) < max(RETURNS, pairs / 20):
        said = (
            f"The series drift, and the residuals stay away from zero for long periods (their "
            f"autocorrelation is {r:.2f}). Unrelated series often look related in this way."
        )
        advice = (
            "Do not trust this interval. Add any season or trend that the model lacks. If the "
            "warning stays, analyse the changes from each time to the next (differences)."
        )
        return Finding(WARNING, said, advice, True, picture)
    if added.p < ALPHA and _change(study, name, slopes[name]) > CHANGE:
        said = f"The response and the predictor both drift over time. {moved}"
        return Finding(WARNING, said, "Add the time to the formula as a term.", True, picture)
    if added.p == 1:
        moved = "The model already has a trend over time."
    return Finding(OK, f"Drift does not clearly change the answer. {moved}", picture=picture)


def _change(study: Study, name: str, other: float) -> float:
    """How far another estimate lies from the model's, as a share of the larger of the two."""
    own = study.fit.coef[name]
    return abs(other - own) / max(abs(other), abs(own), study.fit.se[name])


def groups(study: Study) -> Finding:
    """Compare the slope within groups with the slope between their means (Mundlak, 1978)."""
    codes, X, y = study.group_codes, study.design.X, study.design.y
    if codes is None:
        return Finding(NOT_CHECKED, "No groups were given.")
    if study.group_term is not None:
        return Finding(OK, "Each group has its own intercept, so the slopes are within groups.")
    means = np.column_stack([group_means(column, codes)[codes] for column in X.T])
    varies = (X - means).std(axis=0) > NEGLIGIBLE_SHARE * X.std(axis=0)
    differs = means.std(axis=0) > NEGLIGIBLE_SHARE * X.std(axis=0)
    both = {name: j for name, j in study.main_columns.items() if varies[j] and differs[j]}
    if not both:
        return Finding(OK, "No predictor of interest varies both within and between groups.")
    y_means = group_means(y, codes)[codes]
    within, between = _slopes(X - means, y - y_means, varies), _slopes(means, y_means, differs)
    tests = {name: add_columns(study, means[:, [j]]).p for name, j in both.items()}
    changes = {name: _change(study, name, within[j]) for name, j in both.items()}
    serious = [name for name in both if tests[name] < ALPHA / len(both) and changes[name] > CHANGE]
    name = max(serious or both, key=lambda name: changes[name])
    j = both[name]
    said = f"Within groups, the slope of {study.name(name)} is {study.amount(name, within[j])}."
    if differs.sum() < codes.max():
        said += f" Between the means of the groups, it is {study.amount(name, between[j])}."
    title = "Each line is fitted within one group"
    picture = Picture(title, study.name(name), study.response, X[:, j], y, groups=codes)
    if not serious:
        said = f"No difference is both clear and large. {said}"
        return Finding(OK, said, picture=picture)
    said = f"The estimate of {study.amount(name)} mixes two different slopes. {said}"
    column = study.groups if str(study.groups).isidentifier() else f"`{study.groups}`"
    advice = f"To compare rows within the same group, add C({column}) to the formula."
    return Finding(WARNING, said, advice, True, picture)


def _slopes(X: Array, y: Array, usable: Array) -> Array:
    """Least-squares slopes on the usable columns, which may repeat each other."""
    slopes, columns = np.zeros(X.shape[1]), X[:, usable]
    spread = columns.std(axis=0)
    slopes[usable] = np.linalg.lstsq((columns - columns.mean(axis=0)) / spread, y)[0] / spread
    return slopes
