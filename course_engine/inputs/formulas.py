"""Turn a formula such as ``"y ~ x + g"`` and a table into a design, with formulaic."""

import re
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import DataMismatchWarning, FormulaicError

from course_engine.fitting.qr import require_rows, require_size
from course_engine.inputs import categories, validation
from course_engine.inputs.design import Design
from course_engine.inputs.parsing import find_column, parse, variables_in
from course_engine.inputs.validation import Array
from course_engine.tolerances import ENCODING_TOLERANCE

# Code makes a category with C(), or by making text, as x.astype(str) does.
MAY_MAKE_LEVELS = r"""\bC\(|\bstr|["']"""


@dataclass(frozen=True, eq=False)
class FormulaDesign(Design):
    """A design that remembers how its columns were made, to make them again for new cases."""

    data: pd.DataFrame
    lhs: Any
    spec: Any
    levels: dict[str, list[Any] | None]  # For each variable on the right; None means numbers.

    def variables(self) -> pd.DataFrame:
        columns = {name: self.data[validation.header(name, self.data)] for name in self.levels}
        return pd.DataFrame(columns).astype({n: "category" for n in columns if self.levels[n]})

    def encode(self, new: Any) -> Array:
        new = validation.from_polars(new)
        if isinstance(new, pd.Series) and set(self.levels) <= set(new.index):
            new = new.to_dict()  # One row of a table.
        if isinstance(new, dict):
            one_row = all(np.ndim(value) == 0 for value in new.values())
            new = pd.DataFrame([new] if one_row else new)
        if not isinstance(new, pd.DataFrame):
            if len(self.levels) != 1 or np.ndim(new) > 1:
                raise ValueError(f"new must be a table with the columns {list(self.levels)}.")
            (name,) = self.levels
            validation.require_name(new, name)
            new = pd.DataFrame({name: np.atleast_1d(new)})
        if self._unrepeatable:
            raise ValueError(
                f"{self._unrepeatable[0]!r} depends on other rows, so it would mean something else "
                "for new cases. Use center(x) or scale(x), or make it a column of the table."
            )
        for name in self.levels:
            was, now = (
                validation.is_date(table[validation.header(name, table)])
                for table in (self.data, new)
            )
            if was != now:
                raise ValueError(
                    f"{name!r} was fitted as {'dates' if was else 'no date'}. Give the same kind."
                )
        X = self._columns_for(new)
        validation.require_finite(X, self.columns, new.index)
        return X

    def _columns_for(self, rows: pd.DataFrame) -> Array:
        return _evaluate(self.spec, rows, self.levels)[0][:, int(self.intercept) :]

    @cached_property
    def _unrepeatable(self) -> list[str]:
        """Columns such as I(x - x.mean()), found by making their extreme rows again, alone."""
        computed = [js[0] for name, js in self.terms.items() if "(" in name]
        ends = {int(pick(self.X[:, j])) for j in computed for pick in (np.argmin, np.argmax)}
        scale = np.abs(self.X).max(axis=0)
        wrong = np.zeros(len(self.columns), dtype=bool)
        for i in ends:
            wrong |= ~(
                np.abs(self._columns_for(self.data.iloc[[i]])[0] - self.X[i])
                <= ENCODING_TOLERANCE * scale
            )
        return list(compress(self.columns, wrong))

    def subset(self, terms: list[str]) -> Design:
        rhs = SimpleFormula([term for term in self.spec.terms if str(term) in ["1", *terms]])
        return replace(_build(self.lhs, rhs, self.data, self.kept), y=self.y, dates=self.dates)

    def require_separable_terms(self) -> None:
        # In x:g + x:h, whichever term comes first also stands in for the absent x.
        present = [{f for f in term.factors if f.expr != "1"} for term in self.spec.terms]
        bases = [
            frozenset(factors - {category})
            for factors in present
            for category in factors & set(self.spec.factor_contrasts)
        ]
        if any(bases.count(base) > 1 and base not in present for base in bases):
            raise ValueError(
                "Dropping one of these terms would change the columns of another. Add the part "
                "that they share: the intercept for 0 + g + h, or x for x:g + x:h."
            )


def from_formulas(formulas: list[str], data: Any, missing: str) -> list[Design]:
    """One design per formula, all on the same rows."""
    data = validation.from_polars(data)
    if not isinstance(data, pd.DataFrame | dict):
        raise ValueError('A formula needs a DataFrame, as in ols("y ~ x", cu.load("table.csv")).')
    data = pd.DataFrame(data)
    sides = [parse(formula, data) for formula in formulas]
    names = dict.fromkeys(name for pair in sides for side in pair for name in variables_in(side))
    used = list(dict.fromkeys(find_column(name, data) for name in names))
    kept = validation.complete_rows(data[used].isna().to_numpy(), used, data.index, missing)
    data = data[kept].copy()
    require_rows(len(data))
    return [_build(lhs, rhs, data, kept) for lhs, rhs in sides]


def _build(lhs: Any, rhs: Any, data: pd.DataFrame, kept: Array) -> Design:
    levels = _levels(rhs, data)
    factors = {factor.expr: factor for term in rhs for factor in term.factors}
    widths = {expr: _width(factor, data, levels) for expr, factor in factors.items()}
    require_size(len(data), sum(prod(widths[f.expr] for f in term.factors) for term in rhs))

    # A plain response must be numbers, but a computed one may read text, as I(sex == "male") does.
    computed = any(factor.eval_method.value == "python" for factor in lhs[0].factors)
    response_levels = _levels(lhs, data) if computed else dict.fromkeys(variables_in(lhs))
    if _width(lhs[0].factors[0], data, response_levels) > 1:
        raise ValueError(f"The response {lhs} must be one column of numbers.")
    y, _ = _evaluate(lhs, data, response_levels)
    X, spec = _evaluate(rhs, data, levels)
    if y.shape[1] != 1:
        raise ValueError(f"The response {lhs} must be one column of numbers.")
    first = int("1" in map(str, spec.terms))
    X, columns = X[:, first:], list(spec.column_names[first:])
    validation.require_finite(np.hstack([X, y]), [*columns, str(lhs)], data.index)
    terms = {
        str(t): [j - first for j in js] for t, js in spec.term_indices.items() if str(t) != "1"
    }
    parts = {str(term): frozenset(factor.expr for factor in term.factors) for term in spec.terms}
    read = {name: data[validation.header(name, data)] for name in levels}
    dates = {n: validation.numbers(c, n) for n, c in read.items() if validation.is_date(c)}
    return FormulaDesign(
        X=X,
        y=y[:, 0],
        columns=columns,
        terms=terms,
        response=str(lhs),
        intercept=bool(first),
        rows=data.index,
        labelled=True,
        kept=kept,
        data=data,
        offered=columns,
        lhs=lhs,
        spec=spec,
        levels=levels,
        parts=parts,
        dates=dates,
    )


def _levels(side: Any, data: pd.DataFrame) -> dict[str, list[Any] | None]:
    """For each variable on one side of a formula, its levels, or None if it holds numbers."""
    code = " ".join(factor.expr for term in side for factor in term.factors)
    levels = {}
    for name in variables_in(side):
        declared = re.search(rf"\bC\(\s*`?{re.escape(name)}`?\s*[,)]", code) is not None
        levels[name] = categories.levels_of(data[validation.header(name, data)], name, declared)
    return levels


def _width(factor: Any, data: pd.DataFrame, levels: dict[str, Any]) -> int:
    """About how many columns a factor will make, found before they can fill the memory."""
    plain = re.fullmatch(r"C\(`?([^`(),]*)`?(,.*)?\)", factor.expr)
    name = plain[1] if plain else factor.expr
    if name in levels:
        return len(levels[name]) - 1 if levels[name] else 1
    if not re.search(MAY_MAKE_LEVELS, factor.expr):
        return 1
    # The code is run once inside a function that only counts the levels that it makes.
    counter = Formula(f"0 + _count_levels({factor.expr})")
    functions = {"C": lambda values, *_, **__: pd.Categorical(values), "_count_levels": _count}
    count = int(_evaluate(counter, data, levels, functions)[0][0, 0])
    categories.require_few_levels(factor.expr, count)
    return max(count - 1, 1)


def _count(values: Any) -> Array:
    """The number of levels among computed values, once for each row. Numbers have none."""
    is_category = isinstance(values, pd.Categorical) or np.asarray(values).dtype.kind in "OU"
    return np.full(len(values), len(pd.unique(np.ravel(values))) if is_category else 0)


def _evaluate(
    side: Any, data: pd.DataFrame, levels: dict[str, Any], functions: dict[str, Any] | None = None
) -> tuple[Array, Any]:
    """One side of a formula as a float array, and formulaic's record of how it was made."""
    context = {"sqrt": np.sqrt, **(functions or {})}
    columns = {
        name: categories.prepared(data[validation.header(name, data)], name, known)
        for name, known in levels.items()
    }
    frame = pd.DataFrame(columns, index=pd.RangeIndex(len(data)))
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("error", DataMismatchWarning)
            made = side.get_model_matrix(frame, context=context, output="numpy", na_action="ignore")
    except (FormulaicError, DataMismatchWarning) as error:
        hint = " Write a power as I(x**2)." if "^" in str(error) else ""
        raise ValueError(f"{error}{hint}") from None
    return np.array(made, dtype=float), made.model_spec
