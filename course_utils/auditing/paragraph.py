"""The results in words: an answer for a beginner, and a paragraph for a paper."""

from collections.abc import Mapping
from math import expm1, isfinite

import numpy as np
import pandas as pd

from course_utils.auditing import wording
from course_utils.auditing.checks.evidence import FEW_ROWS, OK, WARNING, Finding
from course_utils.auditing.study import Study, estimates
from course_utils.auditing.table import describe
from course_utils.auditing.wording import count, joined, number, p_value
from course_utils.stats.results.explanations import FAR_WIDER

MOST_SENTENCES = 6  # With more coefficients than this, the table says it better.
TOPICS = {
    "shape": "a missed curve",
    "noise": "uneven noise",
    "influence": "influential rows",
    "collinearity": "collinearity",
    "overfitting": "overfitting",
    "dependence": "dependent rows",
    "trend": "a shared trend",
    "groups": "different slopes within and between groups",
    "response": "impossible fitted values",
    "missing": "selective loss of rows",
}


def answer(study: Study, findings: Mapping[str, Finding]) -> list[str]:
    """What each main coefficient says, and whether it can be trusted."""
    lines = [_meaning(study, name) for name in list(study.main_columns)[:MOST_SENTENCES]]
    if (more := len(study.main_columns) - MOST_SENTENCES) > 0:
        lines.append(f"The table has {count(more, 'more coefficient')}.")
    lines += _context(study) + _why_wide(study, findings["noise"])
    if doubts := [TOPICS[check] for check, found in findings.items() if found.undermines]:
        lines.insert(0, f"Do not rely on this answer until you have read about {joined(doubts)}.")
    return lines


def _meaning(study: Study, name: str) -> str:
    estimate, _, low, high, p = study.estimates.loc[name]
    step = "" if _entangled(study, name) else study.names.loc[name, "step"]
    if step:
        size = f"{study.amount(name, abs(estimate))} {'lower' if estimate < 0 else 'higher'}"
        said = f"On average, {study.response} is {size} {step}."
    else:
        said = f"The coefficient of {study.name(name)} is {study.amount(name)}."
    if not isfinite(high - low):
        return f"{said} Its 95% confidence interval is unbounded, so this number tells us little."
    said += f" The 95% confidence interval is {study.interval(name)} ({p_value(p)})."
    scaled = [value * study.names.loc[name, "scale"] for value in (estimate, low, high)]
    if step and study.response.startswith("log(") and max(scaled) < 10:
        change, *ends = (f"{number(100 * expm1(value), 1)}%" for value in scaled)
        said += f" Without the logarithm, that is a change of {change} ({' to '.join(ends)})."
    if low <= 0 <= high:
        said += " The interval includes 0, so the data do not show whether it is above or below 0."
    return said


def _entangled(study: Study, coefficient: str) -> list[str]:
    """The other terms that are made from the same columns, as x² and x:g are for x."""
    j = study.main_columns[coefficient]
    (own,) = (term for term, columns in study.design.terms.items() if j in columns)
    return [t for t in study.fit.terms if t != own and study.reads[t] >= study.reads[own]]


def _context(study: Study) -> list[str]:
    """What the reader must know to understand the coefficients."""
    lines = []
    if study.term is not None:
        others = [c for term in study.fit.terms for c in sorted(study.reads[term], key=str)]
        held = dict.fromkeys(c for c in others if c not in study.reads[study.term])
        if held:
            names = joined(map(study.term_name, held))
            lines.append(f"The model adjusts for {names}.")
        if len(study.main_columns) > 1:
            p = p_value(study.bootstrap.joint_p(study.term))
            lines.append(f"A test of {study.term_name(study.term)} as a whole gives {p}.")
    elif len(study.fit.terms) > 1:
        lines.append("Each estimate is adjusted for the model's other predictors.")
    if built := dict.fromkeys(t for name in study.main_columns for t in _entangled(study, name)):
        lines.append(
            f"The model also has {joined(map(study.term_name, built))}, so a coefficient cannot "
            "be read alone. It holds only where the predictors in those terms are 0, or at their "
            "reference level."
        )
    main = study.estimates.loc[list(study.main_columns)]
    if (unbounded := np.isinf(main["high"] - main["low"])).any():
        unit = "row" if study.groups is None else "group"
        alone = np.isinf(study.bootstrap.se[main.index[unbounded]]).all()
        why = f"it rests on a single {unit}" if alone else f"very few {unit}s say anything about it"
        lines.append(f"An unbounded interval means that the data cannot judge an estimate: {why}.")
    return lines


def _why_wide(study: Study, noise: Finding) -> list[str]:
    """A word for the reader who has seen a far narrower interval in another program."""
    names = list(study.main_columns)
    reported, classical = study.estimates.loc[names], estimates(study.fit).loc[names]
    ratio = (reported["high"] - reported["low"]) / (classical["high"] - classical["low"])
    ratio = ratio[np.isfinite(ratio) & (ratio > FAR_WIDER)]
    if ratio.empty:
        return []
    may_be_even = study.groups is None and study.time is None and noise.verdict != WARNING
    said = (
        f"The interval for {study.name(ratio.idxmax())} is {ratio.max():.1f} times as wide as the "
        "classical one, which assumes that all rows are independent and equally noisy."
    )
    if may_be_even:
        said += " If you knew that before you saw the data, use equal_noise=True."
    return [said]


def paragraph(models: Mapping[str, Study], findings: Mapping[str, Finding]) -> str:
    """Methods and results, with every warning that puts the estimate in doubt."""
    study, *alternatives = models.values()
    fit, lost = study.fit, len(study.data) - study.fit.n
    rows = count(fit.n, "row")
    if lost:
        rows += f", after leaving out {lost:,} with missing values"
    terms = joined(map(study.term_name, fit.terms), most=20)
    if not study.design.intercept:
        terms += ", with no intercept,"
    said = [
        f"We fitted a least-squares regression of {study.response} on {terms} to {rows} "
        f"(R² = {wording.share(fit.r2)})."
    ]
    if study.groups is not None:
        name = study.term_name(study.groups)
        said.append(f"Rows with the same {name} were treated as one group.")
    elif study.time is not None:
        name = study.term_name(study.time)
        said.append(f"Rows were treated as a series, in order of {name}.")
    else:
        said.append("Rows were treated as independent.")
    if study.equal_noise:
        said.append("The noise was assumed to be equally large in all rows.")
    method, drawn = describe(study.bootstrap)
    said.append(f"Confidence intervals (CI) and p-values are from {method} ({drawn}).")

    names = list(study.main_columns)[:MOST_SENTENCES]
    for name in names:
        p = p_value(study.estimates.loc[name, "p"])
        bounded = isfinite(study.estimates.loc[name, "se"])
        interval = f"95% CI {study.interval(name)}" + (f", {p}" if bounded else "")
        said.append(f"The coefficient of {study.name(name)} was {study.amount(name)} ({interval}).")
    said += _context(study)
    for name in names if study.term else ():
        if others := [one.fit.coef[name] for one in alternatives if name in one.fit.coef]:
            ends = dict.fromkeys(study.amount(name, end) for end in (min(others), max(others)))
            span = ("from " if len(ends) > 1 else "") + " to ".join(ends)
            said.append(
                f"In {count(len(others), 'alternative model')}, the coefficient of "
                f"{study.name(name)} was {span}."
            )

    if passed := [TOPICS[check] for check, found in findings.items() if found.verdict == OK]:
        said.append(f"Checks gave no warning of {joined(passed, 10, 'or')}.")
    if fit.df < FEW_ROWS:
        said.append("With so few rows, the checks can miss real faults.")
    for found in sorted(findings.values(), key=lambda found: found.undermines):
        if found.verdict == WARNING:
            said.append(f"Caution: {found.finding}" if found.undermines else found.finding)
    return " ".join(said)


def differences(study: Study) -> pd.DataFrame | None:
    """All pairs of levels, if the question is about one category with three or more levels."""
    if study.term is None or len(study.main_columns) < 2 or len(study.reads[study.term]) > 1:
        return None
    first = next(iter(study.main_columns))
    if not study.names.loc[first, "step"] or _entangled(study, first):
        return None
    return study.bootstrap.differences(study.term)
