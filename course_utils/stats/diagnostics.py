"""Two questions about a fit: do its predictors overlap, and does one row decide its answer?"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from course_engine.inputs.validation import Array
from course_engine.tolerances import LEVERAGE_TOLERANCE, SCORE_TOLERANCE
from course_utils.stats.results.report import Table

if TYPE_CHECKING:
    from course_utils.stats.ols import Fit


def vif(fit: "Fit") -> pd.Series:
    """The variance inflation factor of each term.

    For a term of one column, VIF = 1 / (1 − R²), where R² comes from predicting that column from
    the other predictors. A term of several columns gets the generalised form

        GVIF = det(S[term]) · det(S⁻¹[term]),

    where S = XᵀX for the centred predictors, and [term] keeps that term's rows and columns.

    References
    ----------
    Fox and Monette (1992), "Generalized collinearity diagnostics", JASA 87, 178–183.
    """
    first = int(fit.design.intercept)
    root = fit.factors.R[first:-1, first:-1]  # S = rootᵀ · root
    inverse = fit.factors.contrasts[first:]  # S⁻¹ = inverse · inverseᵀ
    factors = {
        term: np.exp(_log_determinant(root[:, columns]) + _log_determinant(inverse[columns].T))
        for term, columns in fit.design.terms.items()
    }
    return pd.Series(factors, dtype=float, name="vif")


def _log_determinant(columns: Array) -> float:
    """ln det(AᵀA), from the QR factors of A, because forming AᵀA would lose half the digits."""
    return 2 * np.log(np.abs(np.diag(np.linalg.qr(columns, mode="r")))).sum()


def fixes_own_fit(fit: "Fit") -> Array:
    """Which rows have leverage 1, as the only row of a category does."""
    return 1 - fit.leverage < LEVERAGE_TOLERANCE


def held_out_errors(fit: "Fit") -> Array:
    """e / (1 − h): each row's error when the model is fitted without it. NaN where h = 1."""
    return fit.residuals / np.where(fixes_own_fit(fit), np.nan, 1 - fit.leverage)


def influence(fit: "Fit") -> pd.DataFrame:
    """What each row does to the fit, found without refitting.

    With residual e, leverage h, k coefficients and residual standard error s, row i has

        shift = b − (b without row i) = (XᵀX)⁻¹ xᵢ · e / (1 − h),
        Cook's distance = h · (e / (1 − h))² / (k s²).

    Returns
    -------
    DataFrame
        Each row's `leverage`, its `cooks_distance`, and `shift_x` for each coefficient x.

    References
    ----------
    Cook (1977), "Detection of influential observation in linear regression", Technometrics 19,
    15–18. Belsley, Kuh and Welsch (1980), *Regression Diagnostics*, call the shift DFBETA.
    """
    errors = held_out_errors(fit)
    weights = fit.factors.Q @ fit.factors.contrasts.T  # b = weightsᵀ · y
    shifts = weights * errors[:, None]
    # A row with h = 1 leaves some coefficients as they are. The others can't be found without it.
    unused = np.abs(weights) < SCORE_TOLERANCE * np.linalg.norm(weights, axis=0)
    shifts[unused] = 0
    with np.errstate(invalid="ignore"):  # A perfect fit gives 0 / 0.
        cooks_distance = fit.leverage * errors**2 / (len(fit.coef) * fit.rse**2)
    names = ["leverage", "cooks_distance", *(f"shift_{name}" for name in fit.coef.index)]
    return Table(np.column_stack([fit.leverage, cooks_distance, shifts]), fit.design.rows, names)
