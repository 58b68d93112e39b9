"""Checks of single rows: those that decide the answer, and those that were left out."""

from dataclasses import replace

import numpy as np
import pandas as pd

from course_engine.inputs.validation import is_date, numbers
from course_engine.tolerances import NEGLIGIBLE_SHARE
from course_utils.auditing.checks.evidence import ALPHA, NOT_CHECKED, OK, WARNING, Finding, anova
from course_utils.auditing.pictures import Picture
from course_utils.auditing.study import Study
from course_utils.auditing.wording import count, joined, level_name, number, percent
from course_utils.stats.diagnostics import held_out_errors
from course_utils.stats.ols import Fit, ols

MOST_OUTLIERS = 5  # More outliers than this are a pattern, which `shape` and `noise` look for.
SOME_MISSING, MANY_MISSING = 0.05, 0.2  # Some matter if they differ. Many matter in any case.
LARGE_DIFFERENCE = 0.3  # In standard deviations: between Cohen's "small" and "medium".


def influence(study: Study) -> Finding:
    """Refit without the suspect rows, and see whether an estimate or its precision changes."""
    fit, names = study.fit, list(study.main_columns)
    if fit.df < 3:
        return Finding(NOT_CHECKED, "There are too few rows to leave one out.")
    shifts = fit.influence[[f"shift_{name}" for name in names]].to_numpy()
    if np.isnan(shifts).any():
        row, j = np.argwhere(np.isnan(shifts))[0]
        said = f"The estimate for {study.name(names[j])} rests on row {study.row_name(row)} alone."
        advice = "Collect more rows like it, or merge its level with another level."
        return Finding(WARNING, said, advice, True)

    # A move matters if it exceeds the classical standard error, and half of the reported one.
    se = fit.se[names].to_numpy()
    matters = np.maximum(se, np.nan_to_num(study.estimates.loc[names, "se"] / 2, posinf=0))
    row, j = divmod(int(np.argmax(np.abs(shifts) / matters)), len(names))
    suspects = _outliers(fit)
    weights = fit.factors.Q @ fit.factors.contrasts[fit.coef.index.get_loc(names[j])]
    if weights[row] ** 2 > weights @ weights / 2 and row not in suspects:
        suspects.append(row)  # It says more about this coefficient than all others together.

    name, rest = names[j], _without(fit, suspects) if suspects else None
    if rest is not None:
        at = fit.coef.index.get_indexer(names)
        moves = np.abs(rest.coef.to_numpy()[at] - fit.coef[names].to_numpy()) / matters
        if (noisy := rest.rse < fit.rse / 2) or moves.max() > 1:
            j = int(moves.argmax())
            sizes = np.abs(shifts[suspects, j])  # Outliers that hardly move it need not be named.
            suspects = suspects if noisy else list(np.compress(sizes > sizes.max() / 5, suspects))
            return _influential(study, suspects, names[j], shifts[:, j])
    without = study.amount(name, fit.coef[name] - shifts[row, j])
    said = (
        f"No row decides the answer. Row {study.row_name(row)} has the most influence: without it, "
        f"the estimate for {study.name(name)} moves from {study.amount(name)} to {without}."
    )
    return Finding(OK, said, picture=_shifts(study, name, shifts[:, j], [row]))


def _outliers(fit: Fit) -> list[int]:
    """Rows that lie too far from the fit to be chance, as positions.

    Two outliers can hide each other. So rows are taken out one by one, and all those are returned
    up to the last that fails Bonferroni's test, as in Rosner's (1983) procedure.
    """
    from scipy.special import stdtr

    rest: Fit | None = fit
    left, taken, found = list(range(fit.n)), [], 0
    for _ in range(min(MOST_OUTLIERS, 1 + fit.df // 10)):
        if rest is None or rest.rss == 0:
            break
        drops = np.nan_to_num(rest.residuals * held_out_errors(rest))  # The fall in the RSS.
        i = int(drops.argmax())
        variance = max(rest.rss - drops[i], NEGLIGIBLE_SHARE * rest.rss) / (rest.df - 1)
        taken.append(left.pop(i))
        if 2 * rest.n * stdtr(rest.df - 1, -np.sqrt(drops[i] / variance)) < ALPHA:
            found = len(taken)
        rest = _without(fit, taken)
    return taken[:found]


def _without(fit: Fit, rows: list[int]) -> Fit | None:
    """The same columns fitted to the other rows, if those are enough."""
    X, y = (np.delete(values, rows, axis=0) for values in (fit.design.X, fit.design.y))
    try:
        return ols(X, y, intercept=fit.design.intercept)
    except ValueError:
        return None


def _influential(study: Study, rows: list[int], name: str, shifts: np.ndarray) -> Finding:
    kept = np.delete(np.arange(study.fit.n), rows)
    try:
        rest = replace(study, fit=ols(study.formula, study.design.data.iloc[kept]))
        after = f"it is {rest.amount(name)} ({rest.interval(name)})"
    except (ValueError, KeyError):
        after = "the data are too few to give an interval"
    who, them = ("Row", "it") if len(rows) == 1 else ("Rows", "them")
    said = (
        f"{who} {joined(map(study.row_name, sorted(rows)))} strongly "
        f"{'affects' if len(rows) == 1 else 'affect'} the answer. With {them}, the estimate for "
        f"{study.name(name)} is {study.amount(name)} (95% interval {study.interval(name)}). "
        f"Without {them}, {after}."
    )
    advice = (
        "Compare these rows with the original records, and correct any mistake. If the values are "
        "right, keep them, and report the answer both with and without them."
    )
    return Finding(WARNING, said, advice, True, _shifts(study, name, shifts, rows))


def _shifts(study: Study, name: str, shifts: np.ndarray, rows: list) -> Picture:
    position, scale = np.arange(study.fit.n), study.names.loc[name, "scale"]
    return Picture(
        "How far does each row move the estimate?",
        "Fitted rows, in the order of the table",
        f"Shift of {study.name(name)}",
        position,
        shifts * scale,
        marked=np.isin(position, rows),
        notes={row: f"row {study.design.rows[row]}" for row in rows},
    )


def missing(study: Study) -> Finding:
    """Count the rows that were left out, and compare what is known of them with the others."""
    data, dropped = study.data, ~study.kept
    if not dropped.any():
        return Finding(OK, "No row was left out.")
    gaps = [study.term_name(name) for name in study.needed if data[name].isna().any()]
    said = (
        f"{count(dropped.sum(), 'row')} of {len(data):,} ({percent(dropped.mean())}) had no value "
        f"for {joined(gaps, last='or')}, and could not be used."
    )
    differences = []
    for name, values, style in _comparable(study):
        known = np.isfinite(values)
        values, codes = values[known], dropped[known].astype(int)
        if codes.sum() > 1 and np.ptp(values) > 0:
            gone, stayed = values[codes == 1].mean(), values[codes == 0].mean()
            words = f"{name} is {style(gone)} in those rows and {style(stayed)} in the others"
            differences.append((anova(values, codes)[1], abs(gone - stayed) / values.std(), words))
    clear = [d for d in differences if d[0] < ALPHA / len(differences) and d[1] > LARGE_DIFFERENCE]
    if clear:
        said += f" They differ from the rest: {min(clear)[2]}."
    elif differences:
        said += " They do not clearly differ from the rest in the values that they have."
    if dropped.mean() < (SOME_MISSING if clear else MANY_MISSING):
        return Finding(OK, said)
    advice = (
        "Find out why the values are missing, and say which cases your answer describes. "
        "Multiple imputation (not in this course) can make use of incomplete rows."
    )
    return Finding(WARNING, said, advice, True)


def _comparable(study: Study) -> list:
    """Each column that the audit reads, as numbers: a name, the values and how to word a mean."""
    found: list = []
    for name in study.needed:
        column, label = study.data[name], study.term_name(name)
        if is_date(column):
            found.append((f"the mean {label}", numbers(column, label), _as_date))
        elif name == study.groups:
            continue
        elif pd.api.types.is_numeric_dtype(column):
            found.append((f"the mean of {label}", numbers(column, label), number))
        else:
            for level in column.value_counts().index[:10]:
                is_level = np.where(column.isna(), np.nan, column.isin([level]))
                found.append((f"the share of {label} {level_name(level)}", is_level, percent))
    return found


def _as_date(seconds: float) -> str:
    return str(pd.Timestamp(round(seconds), unit="s").date())
