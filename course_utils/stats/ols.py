"""Ordinary least squares: the coefficients b that minimise RSS = Σ(y − ŷ)², where ŷ = Xb.

The solution is b = (XᵀX)⁻¹Xᵀy. Forming XᵀX would lose digits, so the engine finds the same b from
a QR factorisation. Everything else follows from b, and each property below gives its formula.

Source: Weisberg (2014), Applied Linear Regression, 4th edition, chapters 2 and 3.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import inf, nan, sqrt
from typing import Any, Self

import numpy as np
import pandas as pd

from course_engine.fitting.qr import Factors
from course_engine.inputs.design import Design, from_arrays
from course_engine.inputs.validation import Array, frozen
from course_engine.names import spelling_checked
from course_utils.stats import criteria, diagnostics, prediction
from course_utils.stats.results.fitted import Fitted
from course_utils.stats.results.least_squares import fit_summary
from course_utils.stats.results.report import Summary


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
class Fit(Fitted):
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
        return self.search is not None

    @property
    def design(self) -> Design:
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
    def df(self) -> int:
        """The residual degrees of freedom, n − p − 1."""
        return self.factors.df

    @property
    def _coefficients(self) -> int:
        return len(self.factors.names)

    @property
    def coef(self) -> pd.Series:
        """The coefficients, intercept first."""
        return self.factors.named(self.factors.coef)

    @property
    def se(self) -> pd.Series:
        """Classical standard errors, rse · √diag((XᵀX)⁻¹). They assume equal noise in all rows."""
        return self.factors.named(self.rse * self.factors.lengths)

    @property
    def t(self) -> pd.Series:
        """The t statistics, coef / se."""
        return self.coef / self.se

    @property
    def p(self) -> pd.Series:
        """Two-sided p-values of the t tests."""
        from scipy.special import stdtr

        return self.factors.named(2 * stdtr(self.df, -np.abs(self.t.to_numpy())))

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
        return criteria.adjusted_r2(self.rss, self.tss, self.n, self._coefficients)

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
        return criteria.criterion("aic", self.rss, self.n, self._coefficients)

    @property
    def aicc(self) -> float:
        """AIC + 2k(k + 1)/(n − k − 1); infinite when n ≤ k + 1."""
        return criteria.criterion("aicc", self.rss, self.n, self._coefficients)

    @property
    def bic(self) -> float:
        """The Bayesian information criterion, k ln n − 2 ln L."""
        return criteria.criterion("bic", self.rss, self.n, self._coefficients)

    vif = property(diagnostics.vif)
    influence = property(diagnostics.influence)
    prediction_interval = prediction.prediction_interval

    def _predict(self, X: Array) -> Array:
        return self.factors.predict(X)

    def _fit_to(self, design: Design) -> Self:
        return type(self)(Factors(design))

    def _summary(self) -> Summary:
        return fit_summary(self)


def require_least_squares(fit: Any) -> None:
    """Refuse anything but a result of `ols`."""
    if not isinstance(fit, Fit):
        raise ValueError(f"Expected a fit made by cu.ols, not a {type(fit).__name__}.")
