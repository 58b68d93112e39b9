"""Numbers and names, as a reader of a paper expects to see them."""

import re
from collections.abc import Iterable, Mapping
from math import floor, isfinite, isnan, log10, prod

import pandas as pd

from course_engine.inputs.design import Design
from course_engine.inputs.formulas import FormulaDesign
from course_engine.inputs.parsing import NAME
from course_engine.inputs.validation import as_dates, is_date
from course_engine.names import fold
from course_utils.stats.ols import Fit

Labels = Mapping[str, str]
DAY, YEAR = 86_400, 31_557_600  # In seconds, which is how a formula counts dates.


def number(value: float, se: float = 0) -> str:
    """Three significant digits, or as many decimals as show two digits of the standard error.

    >>> number(25234.2), number(-0.012345), number(0.1002345, se=0.00021)
    ('25,234', '−0.0123', '0.10023')
    """
    if not isfinite(value):
        return "undefined" if isnan(value) else "∞" if value > 0 else "−∞"
    size, digits = (se, 2) if 0 < se < float("inf") else (abs(value), 3)
    decimals = max(digits - 1 - floor(log10(size)), 0) if size else 0
    text = f"{value:z,.{decimals}f}" if decimals <= 9 and abs(value) < 1e15 else f"{value:.3g}"
    return text.replace("-", "−")


def limits(low: float, high: float, se: float = 0) -> str:
    """The two ends of an interval."""
    bounded = isfinite(low) or isfinite(high)
    return f"{number(low, se)} to {number(high, se)}" if bounded else "unbounded"


def p_value(p: float) -> str:
    """A p-value, with enough digits to show on which side of 0.05 it lies.

    >>> p_value(0.0001), p_value(0.0496), p_value(0.31)
    ('p < 0.001', 'p = 0.0496', 'p = 0.31')
    """
    if isnan(p):
        return "p undefined"
    decimals = 2 if p >= 0.1 else 4 if round(p, 3) == 0.05 else 3
    return "p < 0.001" if p < 0.001 else f"p = {p:.{decimals}f}"


def percent(share: float) -> str:
    """A share as a percentage that is never rounded to nothing."""
    return "under 1%" if share < 0.01 else f"{share:.0%}"


def share(r2: float) -> str:
    """R² to three decimals, or to six if it would otherwise look like 1."""
    return number(r2, 1e-5 if 0.999 < r2 < 1 else 0.01)


def count(n: int, noun: str) -> str:
    """A number with its noun: "1 row", "1,200 rows"."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def joined(items: Iterable[object], most: int = 6, last: str = "and") -> str:
    """Items as they stand in a sentence: "a, b and c"."""
    words = list(map(str, items))
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} others"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def readable(expression: str, labels: Labels) -> str:
    """A column's name, or one factor of a formula, with its label and without the Python.

    >>> readable("I(dose ** 2)", {"dose": "Dose"}), readable("np.log(`pay ($)`)", {})
    ('Dose²', 'log(pay ($))')
    """
    known = {fold(name): label for name, label in labels.items()}
    if fold(expression) in known:
        return known[fold(expression)]
    if not re.fullmatch(r"(np\.)?\w+\(.*\)|`.*`", expression):
        return expression
    bare = re.sub(r"^C\((`[^`]*`|\w+)(,.*)?\)$", r"\1", expression)
    bare = re.sub(r"^I\((.*)\)$", r"\1", bare).replace(" ** 2", "²").replace(" ** 3", "³")

    def relabel(match: re.Match[str]) -> str:
        name = match[0].strip("`") if "`" in match[0] else match[0].removeprefix("np.")
        return known.get(fold(name), name)

    return re.sub(NAME.replace(r"[\w.]*", r"[^\W²³]*(?:\.\w+)*"), relabel, bare)


def term_name(design: Design, term: str, labels: Labels) -> str:
    """A whole term, with × between the factors of an interaction."""
    if not isinstance(design, FormulaDesign):
        return readable(term, labels)
    (found,) = (one for one in design.spec.terms if str(one) == term)
    return " × ".join(readable(factor.expr, labels) for factor in found.factors)


def level_name(level: object) -> str:
    """A category's level, with 1.0 written as 1."""
    return re.sub(r"^(-?\d+)\.0$", r"\1", str(level))


def coefficients(fit: Fit, labels: Labels) -> pd.DataFrame:
    """How to speak of each coefficient.

    `name` is its readable name. `scale` turns it into that name's units: it is 1, except that a
    slope along dates is shown per day or per year. `step` ends the sentence "y is b higher …", and
    is empty for a coefficient that has no such simple meaning.
    """
    design = fit.design
    rows = {name: (labels.get(name, name), 1, "") for name in fit.coef.index}
    if isinstance(design, FormulaDesign):
        variables = design.variables()
        for term in (one for one in design.spec.terms if str(one) != "1"):
            # formulaic names a column by its factors, each with its level: x:g[T.b].
            pattern = ":".join(rf"{re.escape(f.expr)}(?:\[(.*)\])?" for f in term.factors)
            factors = [
                (readable(f.expr, labels), _reference(design, f), variables.get(f.expr))
                for f in term.factors
            ]
            for column in (design.columns[j] for j in design.terms[str(term)]):
                if match := re.fullmatch(pattern, column, re.DOTALL):
                    parts = zip(factors, match.groups(), strict=True)
                    names, scales, steps = zip(*(_part(*f, at) for f, at in parts), strict=True)
                    step = steps[0] if len(steps) == 1 else ""
                    rows[column] = " × ".join(names), prod(scales), step
    return pd.DataFrame(rows.values(), list(rows), ["name", "scale", "step"])


def _part(name: str, base: str | None, values: pd.Series | None, level: str | None) -> tuple:
    """The name, scale and step of one factor."""
    if level is not None and level.startswith("T.") and base is not None:
        level = level_name(level[2:])
        return f"{name} {level} against {base}", 1, f"when {name} is {level} than when it is {base}"
    if level is not None:
        return f"{name} {level_name(level)}", 1, ""
    if values is not None and is_date(values):
        dates = as_dates(values)
        long = (dates.max() - dates.min()).total_seconds() > 2 * YEAR
        unit, scale = ("year", YEAR) if long else ("day", DAY)
        return f"{name} (per {unit})", scale, f"when {name} is one {unit} later"
    if values is not None and set(values.unique()) == {0, 1}:
        return name, 1, f"when {name} is 1 than when it is 0"
    return name, 1, f"when {name} is larger by 1"


def _reference(design: FormulaDesign, factor: object) -> str | None:
    """The level with which a category's other levels are compared, if there is one."""
    if factor not in design.spec.factor_contrasts:
        return None
    coding = design.spec.factor_contrasts[factor].get_coding_matrix()
    return next(map(level_name, coding.index[(coding == 0).all(axis=1)]), None)


def capitalised(name: str) -> str:
    """A name at the start of a line. Symbols such as x and pH stay as they are."""
    return name[0].upper() + name[1:] if re.match(r"[a-z]{3,}(\s|²|³|$)", name) else name
