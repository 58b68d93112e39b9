"""Ordinary least squares: the coefficients b that minimise RSS = Σ(y − ŷ)², where ŷ = Xb.

The solution is b = (XᵀX)⁻¹Xᵀy. Forming XᵀX would lose digits, so `engine.qr` finds the same b from
a QR factorisation. Everything else follows from b, and each property below gives its formula.

Source: Weisberg (2014), Applied Linear Regression, 4th edition, chapters 2 and 3.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import inf, nan, sqrt
from typing import Any

import numpy as np
import pandas as pd

from course_engine.fitting.qr import Factors
from course_engine.inputs.design import Design, from_arrays
from course_engine.inputs.validation import Array, frozen
from course_engine.names import spelling_checked
from course_engine.tolerances import SCORE_TOLERANCE
from course_utils.stats import criteria, diagnostics, prediction
from course_utils.stats.report import Report, Table


@spelling_checked
def ols(
    X: Any, y: Any = None, *, data: Any = None, intercept: bool = True, missing: str = "raise"
) -> "Fit":
    """Fit a linear model by least squares, as ``ols("y ~ x + g", data)`` or as ``ols(X, y)``.

    Parameters
    ----------
    X : str, list, array, Series or DataFrame
        A formula, or the predictors with one row per case.
    y : DataFrame, list, array or Series
        The table that the formula reads, or the response.
    data : DataFrame, optional
        Another way to pass the table.
    intercept : bool
        False fits a line through the origin, as ``0 + x`` in a formula does.
    missing : {"raise", "drop"}
        Whether rows with missing values are refused or left out.

    Returns
    -------
    Fit

    Examples
    --------
    >>> fit = ols([1, 2, 3, 4], [2, 3, 7, 8])
    >>> fit.coef.round(2).to_dict(), round(fit.r2, 3)
    ({'Intercept': -0.5, 'x1': 2.2}, 0.931)
    """
    if not isinstance(X, str):
        if y is None or data is not None:
            raise ValueError('Call ols("y ~ x", data) with a formula, or ols(X, y) with arrays.')
        return Fit(Factors(from_arrays(X, y, bool(intercept), missing)))
    from course_engine.inputs.formulas import from_formulas

    formula = X if intercept else f"{X} - 1"
    return Fit(Factors(from_formulas([formula], y if data is None else data, missing)[0]))


@dataclass(frozen=True)
class Search:
    """How a fit's terms were chosen: each rule in turn picked among the candidates' terms."""

    candidates: "Fit"
    rules: tuple[Callable[[Factors], list[str]], ...]


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Report):
    """A least-squares fit with n rows and p predictor columns.

    Attributes
    ----------
    factors : Factors
        The QR factorisation that holds the solution.
    search : Search or None
        How the terms were chosen, if `stepwise` chose them.
    """

    factors: Factors
    search: Search | None = None

    @property
    def searched(self) -> bool:
        """Whether a search chose the terms by looking at y, as `stepwise` does."""
        return self.search is not None

    @property
    def design(self) -> Design:
        """The rows, columns and terms that were fitted."""
        return self.factors.design

    @property
    def formula(self) -> str:
        """The model, written as a formula."""
        return self.design.label

    @property
    def terms(self) -> tuple[str, ...]:
        """The names of the predictors. A category counts once."""
        return tuple(self.design.terms)

    @property
    def n(self) -> int:
        """The number of rows used."""
        return len(self.design.y)

    @property
    def dropped(self) -> int:
        """The number of rows left out for their missing values."""
        return self.design.dropped

    @property
    def df(self) -> int:
        """The residual degrees of freedom, n − p − 1."""
        return self.n - self._k

    @property
    def _k(self) -> int:
        return len(self.factors.names)

    def _named(self, values: Array) -> pd.Series:
        return pd.Series(values.copy(), index=_index(*self.factors.names).view(), copy=False)

    @property
    def coef(self) -> pd.Series:
        """The coefficients, intercept first."""
        return self._named(self.factors.coef)

    @property
    def se(self) -> pd.Series:
        """Classical standard errors, rse · √diag((XᵀX)⁻¹). They assume equal noise in all rows."""
        return self._named(self.rse * self.factors.lengths)

    @property
    def t(self) -> pd.Series:
        """The t statistics, coef / se."""
        return self.coef / self.se

    @property
    def p(self) -> pd.Series:
        """Two-sided p-values of the t tests."""
        from scipy.special import stdtr

        return self._named(2 * stdtr(self.df, -np.abs(self.t.to_numpy())))

    @cached_property
    def residuals(self) -> Array:
        """The residuals, e = y − ŷ."""
        return frozen(self.factors.residuals)

    @cached_property
    def fitted(self) -> Array:
        """The fitted values, ŷ = Xb."""
        return frozen(self.design.y - self.residuals)

    @cached_property
    def leverage(self) -> Array:
        """The leverage h, which is how far a row's ŷ moves when its own y moves by one."""
        return frozen(np.einsum("ij,ij->i", self.factors.Q, self.factors.Q))

    @property
    def rss(self) -> float:
        """The residual sum of squares, Σ(y − ŷ)²."""
        return self.factors.rss

    @cached_property
    def tss(self) -> float:
        """The total sum of squares, Σ(y − ȳ)². It uses ȳ even without an intercept."""
        if self.design.intercept:
            return self.ess + self.rss
        return self.factors.zero_if_rounding(self.design.y.var() * self.n)

    @cached_property
    def ess(self) -> float:
        """The explained sum of squares, Σ(ŷ − ȳ)². With an intercept, TSS = ESS + RSS."""
        if self.design.intercept:
            return self._explained
        return float(np.sum((self.fitted - self.design.y.mean()) ** 2))

    @cached_property
    def _explained(self) -> float:
        """How far the predictors lower the RSS."""
        # R's last column holds y in the orthonormal basis: intercept, predictors, then residual.
        along_predictors = self.factors.R[int(self.design.intercept) : -1, -1]
        return self.factors.zero_if_rounding(np.sum(along_predictors**2))

    @property
    def r2(self) -> float:
        """1 − RSS/TSS. It can be negative without an intercept, and is NaN for a constant y."""
        return 1 - self.rss / self.tss if self.tss > 0 else nan

    @property
    def uncentered_r2(self) -> float:
        """1 − RSS/Σy², which R and statsmodels call R² when there is no intercept."""
        total = float(np.sum(self.design.y**2))
        return 1 - self.rss / total if total > 0 else nan

    @property
    def adj_r2(self) -> float:
        """Adjusted R², 1 − (1 − R²)(n − 1)/(n − p − 1)."""
        return criteria.adjusted_r2(self.rss, self.tss, self.n, self._k)

    @property
    def rmse(self) -> float:
        """The root mean squared error, √(RSS/n)."""
        return sqrt(self.rss / self.n)

    @property
    def rse(self) -> float:
        """The residual standard error, √(RSS/(n − p − 1))."""
        return sqrt(self.rss / self.df)

    @property
    def f(self) -> float:
        """(ESS/p) / (RSS/(n − p − 1)), which tests all the predictors together."""
        p = len(self.design.columns)
        if p == 0 or self._explained == self.rss == 0:
            return nan
        return self._explained / p / self.rse**2 if self.rss > 0 else inf

    @property
    def f_pvalue(self) -> float:
        """The p-value of the F test."""
        from scipy.special import fdtrc

        return float(fdtrc(len(self.design.columns), self.df, self.f))

    @property
    def loglik(self) -> float:
        """The Gaussian log-likelihood, ln L."""
        return criteria.log_likelihood(self.rss, self.n)

    @property
    def aic(self) -> float:
        """Akaike's information criterion, 2k − 2 ln L, with k = p + 2."""
        return criteria.criterion("aic", self.rss, self.n, self._k)

    @property
    def aicc(self) -> float:
        """AIC + 2k(k + 1)/(n − k − 1); infinite when n ≤ k + 1."""
        return criteria.criterion("aicc", self.rss, self.n, self._k)

    @property
    def bic(self) -> float:
        """The Bayesian information criterion, k ln n − 2 ln L."""
        return criteria.criterion("bic", self.rss, self.n, self._k)

    def predict(self, new: Any) -> Array:
        """Compute ŷ for new cases.

        Parameters
        ----------
        new : DataFrame, dict, Series or array
            A table with the model's columns, or an array shaped like X.

        Returns
        -------
        array
            One prediction per case.
        """
        return self.factors.predict(self.design.encode(new))

    def prediction_interval(self, new: Any, level: float = 0.95) -> pd.DataFrame:
        """An interval for the response of one new case, by the jackknife+.

        Parameters
        ----------
        new : table or array
            The new cases, as for `predict`.
        level : float
            The share of new cases that the intervals should cover. This is an average over cases
            like the fitted rows: where the noise is larger than elsewhere, fewer are covered.

        Returns
        -------
        DataFrame
            `fitted`, `low`, `high` and `extrapolated`. A case is extrapolated if a predictor is out
            of range, or if its leverage is larger than that of every fitted row. The limits are
            infinite if there are too few rows for the level (95% needs 19), or if the case belongs
            to a category that has only one row.

        Examples
        --------
        >>> from course_utils import load
        >>> fit = ols("foodexp ~ income", load("engel"))
        >>> fit.prediction_interval({"income": [1000, 6000]})["extrapolated"].tolist()
        [False, True]
        """
        return prediction.prediction_interval(self, new, level)

    @property
    def vif(self) -> pd.Series:
        """The variance inflation factor of each term; generalised, if it has several columns."""
        return diagnostics.vif(self)

    @property
    def influence(self) -> pd.DataFrame:
        """Each row's `leverage`, `cooks_distance`, and `shift_x` for each coefficient x.

        The shift is the coefficient with the row minus the coefficient without it.
        """
        return diagnostics.influence(self)

    def refit(self, y: Array) -> "Fit":
        """Fit the same terms and rows to another response.

        Parameters
        ----------
        y : list, array or Series
            One value for each row that the model used.

        Returns
        -------
        Fit
        """
        return Fit(Factors(self.design.with_response(y)))

    def _summary(self) -> tuple[str, Table, list[str]]:
        table = Table({"coef": self.coef, "se": self.se, "t": self.t, "p": self.p})
        table.loc[table["t"].abs() < SCORE_TOLERANCE, ["coef", "t"]] = (
            0.0  # Never print rounding noise.
        )
        notes = [
            f"R² = {self.r2:z.4f}, adjusted R² = {self.adj_r2:z.4f}, RMSE = {self.rmse:.4g}, "
            f"AIC = {self.aic:.2f}, BIC = {self.bic:.2f}"
        ]
        if self.tss == 0:
            notes.append(
                "R² is undefined: the response is constant, so there is nothing to explain."
            )
        elif self.rss == 0:
            notes.append("The fit is perfect: there is no noise, so t and p mean nothing.")
        if self.searched:
            notes.append(
                "A search chose these terms. The standard errors, p-values and R² do not allow "
                "for that, so they look better than they should."
            )
        notes += self.design.notes()
        return f"Least squares: {self.formula} (n = {self.n})", table, notes


@lru_cache(64)
def _index(*names: str) -> pd.Index:
    """Building an index takes a third as long as a small fit, and simulations reuse the names."""
    return pd.Index(names)
