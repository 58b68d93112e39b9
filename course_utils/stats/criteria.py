"""Information criteria: scores that weigh how well a model fits against how large it is.

With L for the likelihood and k for the number of parameters, smaller is better in each of

    AIC  = 2k − 2 ln L                       Akaike (1974)
    AICc = AIC + 2k(k + 1)/(n − k − 1)       Hurvich and Tsai (1989)
    BIC  = k ln n − 2 ln L                   Schwarz (1978)

In these functions, `coefficients` counts the intercept too. The variance of the noise is one more
parameter, so k = coefficients + 1, as in R's AIC() and BIC().
"""

from math import inf, log, nan, pi

import numpy as np

from course_engine.inputs.validation import Array
from course_engine.tolerances import SCORE_TOLERANCE

CRITERIA = ["aic", "aicc", "bic"]


def log_likelihood(rss: float, n: int) -> float:
    """ln L = −(n/2)(ln(2π RSS/n) + 1), the Gaussian log-likelihood at its peak."""
    return -n / 2 * (log(2 * pi * rss / n) + 1) if rss > 0 else inf


def penalty(name: str, n: int, coefficients: int) -> float:
    """The penalty for size: 2k (AIC), 2kn/(n − k − 1) (AICc) or k ln n (BIC)."""
    k = coefficients + 1
    if name == "aicc":
        return 2 * k * n / (n - k - 1) if n > k + 1 else inf
    return 2 * k if name == "aic" else k * log(n)


def criterion(name: str, rss: float, n: int, coefficients: int) -> float:
    """penalty − 2 ln L. Smaller is better.

    >>> round(criterion("aic", rss=563 / 42, n=8, coefficients=2), 4)
    32.8324
    """
    for_size = penalty(name, n, coefficients)
    return inf if for_size == inf else for_size - 2 * log_likelihood(rss, n)


def r_squared(y: Array, errors: Array) -> float:
    """1 − Σe²/Σ(y − ȳ)², for the errors of any model. It is NaN when y is constant."""
    return float(1 - np.mean(errors**2) / y.var()) if np.ptp(y) > 0 else nan


def adjusted_r2(rss: float, tss: float, n: int, coefficients: int) -> float:
    """1 − (RSS/(n − p − 1)) / (TSS/(n − 1))."""
    value = 1 - (rss / (n - coefficients)) / (tss / (n - 1)) if tss > 0 else nan
    # With no predictor the value is exactly zero, and should not print as rounding error.
    return 0.0 if abs(value) < SCORE_TOLERANCE else value


def scores(rss: float, tss: float, n: int, coefficients: int) -> dict[str, float]:
    """Adjusted R² and the three criteria, as one row of a table."""
    row = {name: criterion(name, rss, n, coefficients) for name in CRITERIA}
    return {"adj_r2": adjusted_r2(rss, tss, n, coefficients), **row}
