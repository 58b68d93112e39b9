"""The stated model, fitted to the rows that it can use, with all that the checks need to know."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from course_engine.inputs.formulas import FormulaDesign
from course_engine.inputs.parsing import find_column, parse, variables_in
from course_engine.inputs.validation import Array, header
from course_engine.names import fold, unknown
from course_utils.auditing import wording
from course_utils.stats.bootstrap import bootstrap
from course_utils.stats.ols import Fit
from course_utils.stats.results.bootstrap import Bootstrap
from course_utils.stats.results.report import Table


@dataclass(frozen=True, eq=False)
class Study:
    """One model and its settings. `data` holds every row, also those that were left out."""

    formula: str
    fit: Fit
    data: pd.DataFrame
    needed: list[Any]  # The columns in which a gap rules a row out.
    kept: Array  # Which rows of `data` were fitted.
    term: str | None
    groups: Any
    time: Any
    labels: wording.Labels
    equal_noise: bool
    n_resamples: int
    seed: int

    @property
    def design(self) -> FormulaDesign:
        assert isinstance(self.fit.design, FormulaDesign)
        return self.fit.design

    @cached_property
    def bootstrap(self) -> Bootstrap:
        """Resamples of whole groups if there are groups, of a series if there is a time."""
        return bootstrap(
            self.fit,
            scheme="residual" if self.equal_noise else None,
            groups=self.group_codes,
            time=self.time_codes if self.groups is None else None,
            n_resamples=self.n_resamples,
            rng=self.seed,
        )

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """`estimate`, `se`, `low`, `high` and `p` of every coefficient."""
        return estimates(self.bootstrap)

    @cached_property
    def group_codes(self) -> Array | None:
        return None if self.groups is None else self.design.group_codes(self.column(self.groups))

    @cached_property
    def time_codes(self) -> Array | None:
        return None if self.time is None else self.design.time_codes(self.column(self.time))

    def column(self, name: Any) -> pd.Series:
        """One column of the fitted rows."""
        return self.design.data[header(name, self.data)]

    def variables_of(self, term: str) -> list[str]:
        """The columns that a term is made from, as the formula spells them."""
        return variables_in(one for one in self.design.spec.terms if str(one) == term)

    @cached_property
    def reads(self) -> dict[str, set[Any]]:
        """For each term, the headers of the columns that it is made from."""
        return {t: {header(v, self.data) for v in self.variables_of(t)} for t in self.fit.terms}

    @cached_property
    def group_term(self) -> str | None:
        """The term that gives each group its own intercept (its "fixed effect"), if any."""
        sole = (term for term, columns in self.reads.items() if columns == {self.groups})
        return next((term for term in sole if len(self.design.terms[term]) > 1), None)

    @cached_property
    def main_terms(self) -> list[str]:
        """The terms that the question is about: the stated one, or else all of them."""
        return [self.term] if self.term else [t for t in self.fit.terms if t != self.group_term]

    @cached_property
    def main_columns(self) -> dict[str, int]:
        """The coefficients of those terms, each with its place among the columns of X."""
        return {self.design.columns[j]: j for t in self.main_terms for j in self.design.terms[t]}

    @cached_property
    def names(self) -> pd.DataFrame:
        return wording.coefficients(self.fit, self.labels)

    def name(self, name: Any) -> str:
        """The readable name of a coefficient."""
        return self.names.loc[name, "name"]

    def term_name(self, name: Any) -> str:
        """The readable name of a term or a column."""
        if name in self.fit.terms:
            return wording.term_name(self.design, name, self.labels)
        return wording.readable(str(name), self.labels)

    @property
    def response(self) -> str:
        return wording.readable(self.design.response, self.labels)

    def amount(self, coefficient: str, value: float | None = None) -> str:
        """A value of a coefficient (by default its estimate), in the units of its name."""
        estimate, se = self.estimates.loc[coefficient, ["estimate", "se"]]
        scale = self.names.loc[coefficient, "scale"]
        return wording.number((estimate if value is None else value) * scale, se * scale)

    def interval(self, coefficient: str) -> str:
        """A coefficient's 95% interval, in the units of its name."""
        row = self.estimates.loc[coefficient, ["low", "high", "se"]]
        return wording.limits(*(row * self.names.loc[coefficient, "scale"]))

    def row_name(self, position: int) -> str:
        """A fitted row's label, and its entry in the first column that names every row."""
        label, table = self.design.rows[position], self.design.data
        for _, column in table.items():
            if pd.api.types.is_string_dtype(column) and column.is_unique:
                return f"{label} ({column.iloc[position]})"
        return str(label)


def estimates(result: Fit | Bootstrap) -> pd.DataFrame:
    """The results of a bootstrap, or the classical results of a fit, one row per coefficient."""
    if isinstance(result, Bootstrap):
        coef, ends = result.fit.coef, result.interval()
        low, high = ends["low"], ends["high"]
    else:
        from scipy.special import stdtrit

        coef, margin = result.coef, stdtrit(result.df, 0.975) * result.se
        low, high = coef - margin, coef + margin
    se = result.se.where(np.isfinite(high - low), np.inf)
    return Table({"estimate": coef, "se": se, "low": low, "high": high, "p": result.p})


def columns_of(formula: str, data: pd.DataFrame) -> list[Any]:
    """The columns of the table that a formula reads."""
    return [find_column(name, data) for side in parse(formula, data) for name in variables_in(side)]


def find_term(fit: Fit, wanted: str) -> str:
    """The term that `wanted` means: "b:a" finds ``a:b``, and "dose" finds ``C(dose)``."""

    def parts(term: str) -> set[str]:
        return set(fold(term).replace("`", "").replace(" ", "").replace("np.", "").split(":"))

    assert isinstance(fit.design, FormulaDesign)
    terms = [term for term in fit.design.spec.terms if str(term) != "1"]
    same = [term for term in terms if parts(str(term)) == parts(wanted)]
    made_from = [term for term in terms if parts(":".join(variables_in([term]))) == parts(wanted)]
    if len(same or made_from) != 1:
        raise unknown("term", wanted, fit.terms)
    return str((same or made_from)[0])
