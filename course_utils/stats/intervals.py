"""Confidence intervals and p-values from bootstrap draws.

Write b for an estimate, b* for its value in a resample, and SE and SE* for their standard errors.

- *percentile*: the middle 95% of the b*.
- *basic*: the percentile interval, reflected about b.
- *bca*: percentiles that are moved to allow for bias and for skew.
- *studentized*, or bootstrap-t: b ± q·SE, where 95% of the t* = |b* − b|/SE* are at most q.
- *cautious*: the wider of two intervals, one for even noise and one for uneven noise.

The p-value of each method is the smallest α at which its 1 − α interval leaves out zero.

References
----------
Efron and Tibshirani (1993), An Introduction to the Bootstrap, chapters 12 to 14.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from course_engine.inputs.validation import Array
from course_engine.tolerances import SCORE_TOLERANCE

METHODS_WITH_SE = ["cautious", "studentized"]
METHODS = [*METHODS_WITH_SE, "percentile", "basic", "bca"]


@dataclass(frozen=True)
class StudentT:
    """The interval b ± t·SE, with the quantile t of Student's distribution."""

    se: Array
    df: Array

    def margin(self, level: float) -> Array:
        """Half the width of each interval."""
        return stdtrit(self.df, (1 + level) / 2) * self.se

    def p_value(self, estimate: Array) -> Array:
        """The two-sided p-value of each estimate."""
        return 2 * stdtr(self.df, -ratio(estimate, self.se))


@dataclass(frozen=True)
class BootstrapT:
    """The interval b ± q·SE, with a quantile q of the resamples' t*."""

    se: Array
    t: Array  # It has one row for each resample, and one column for each estimate.

    def margin(self, level: float) -> Array:
        """Half the width of each interval. Of 9,999 sorted t*, q is number 9,500."""
        rank = min(ceil(level * (len(self.t) + 1) - SCORE_TOLERANCE), len(self.t))
        q = np.partition(self.t, rank - 1, axis=0)[rank - 1]
        return np.where(self.se > 0, q, 0) * self.se

    def p_value(self, estimate: Array) -> Array:
        """(m + 1)/(B + 1), where m of the B resamples have a t* as large as the data's |b|/SE."""
        as_large = (self.t >= ratio(estimate, self.se)) & ((self.se > 0) | (estimate == 0))
        return (as_large.sum(axis=0) + 1) / (len(self.t) + 1)


def ratio(values: Array, scale: Array) -> Array:
    """|values|/scale, where 0/0 counts as zero and anything else over 0 as infinite."""
    return np.divide(abs(values), scale, out=np.where(values == 0, 0, np.inf), where=scale > 0)


def percentile(shifts: Array, level: float) -> Array:
    """The percentile interval of one estimate. Its limits, like `shifts`, are counted from b."""
    return np.quantile(shifts, _tails(level))


def basic(shifts: Array, level: float) -> Array:
    """If b* lies above b, then b probably lies above the truth. So the limits are reflected."""
    return -percentile(shifts, level)[::-1]


def bca(shifts: Array, level: float, z0: float, a: float) -> Array:
    """Each tail α moves to Φ(z₀ + z/(1 − a·z)), where z = z₀ + Φ⁻¹(α) and Φ is the normal CDF."""
    z = z0 + ndtri(_tails(level))
    # As a·z nears 1, the percentile reaches the last draw, and it can go no further.
    return np.quantile(shifts, ndtr(z0 + z / np.maximum(1 - a * z, SCORE_TOLERANCE)))


def bca_constants(shifts: Array, jackknife: Array) -> tuple[float, float]:
    """The bias z₀ = Φ⁻¹(share of b* below b), and the acceleration a = Σd³/(6(Σd²)^1.5).

    `jackknife` holds the estimates without each row in turn, and d is their mean minus each one.
    """
    tied = np.abs(shifts) <= SCORE_TOLERANCE * shifts.std()
    z0 = ndtri(np.mean((shifts < 0) & ~tied) + np.mean(tied) / 2)
    if not (np.isfinite(z0) and np.ptp(jackknife) > 0):
        raise ValueError(
            "The BCa interval is undefined here: leaving out a row never changes the estimate, "
            'or all draws lie on one side of it. Use method="percentile".'
        )
    d = (jackknife.mean() - jackknife) / np.ptp(jackknife)
    return z0, np.sum(d**3) / (6 * np.sum(d**2) ** 1.5)


def _tails(level: float) -> Array:
    return np.array([1 - level, 1 + level]) / 2
