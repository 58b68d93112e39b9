"""Standard errors from formulas, for even noise and for uneven noise.

An estimate is a weighted sum wᵀy of the responses. So its variance is Σwᵢ²σᵢ², if the rows are
independent and row i has the noise variance σᵢ². The formulas differ in how they estimate σᵢ².

Each function takes one contrast, or several that are to be tested together.
A contrast c is a short vector that gives the weights, as w = Qc.

References
----------
Bell and McCaffrey (2002), Survey Methodology 28, 169–181.
Box (1954), Annals of Mathematical Statistics 25, 290–302.
Moulton (1986), Journal of Econometrics 32, 385–397.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from course_engine.inputs.validation import Array
from course_engine.resampling import series
from course_engine.resampling.moulton import variance_components
from course_engine.resampling.sample import Sample
from course_engine.resampling.satterthwaite import degrees_of_freedom
from course_engine.tolerances import LEVERAGE_TOLERANCE
from course_utils.stats.intervals import StudentT


class Covariance(NamedTuple):
    """The covariance matrix V of some estimates, and the degrees of freedom that it rests on."""

    matrix: Array
    df: float

    @property
    def se(self) -> float:
        """The standard error; for several estimates, the root of their summed variances."""
        return float(np.sqrt(abs(self.matrix.trace())))

    def p_value(self, size: float) -> float:
        """The p-value for estimates of this total size, by Box's approximation.

        (size/SE)² follows an F distribution whose first degrees of freedom are (tr V)²/tr V². For
        one estimate this is the t test, and for even noise it is the usual F test.
        """
        if self.se == 0:
            return float(size == 0)
        spread = 1 / np.sum((self.matrix / self.se**2) ** 2)
        return float(fdtrc(spread, self.df, (size / self.se) ** 2))


def for_even_noise(sample: Sample, contrasts: Array) -> Covariance:
    """Every row has the same variance σ². For independent rows this is the classical σ²Σw².

    In groups, a part τ² of that variance is shared by the whole group (Moulton). The variance is
    then (σ² − τ²)Σw² + τ²ΣW², where W is the sum of a group's weights.

    In a series, rows that are l steps apart have the correlation λρˡ: a share λ of the noise is a
    slow drift. The data say little about λ and ρ, and that lowers the degrees of freedom.
    """
    variance, matrix, df = sample.variance, contrasts @ contrasts.T, float(sample.df)
    if sample.groups:
        own, shared = variance_components(sample, sample.groups)
        totals = sample.groups.sums(sample.Q @ contrasts.T)
        return Covariance(own * matrix + shared * totals.T @ totals, df)
    if sample.is_series and variance > 0:
        return Covariance(*sample.drift_models.covariance(contrasts))
    return Covariance(variance * matrix, df)


def robust(sample: Sample, contrasts: Array) -> Covariance:
    """Each row or group has its own variance, which only its own residuals can show.

    The formula is Σ(w·e)²/(1 − h), known as HC2, or as CR2 for groups. If few rows or groups
    carry the weight, the sum is itself uncertain, and Bell and McCaffrey's degrees of freedom are
    small. Their test still rejects too often if the heaviest rows are also the noisiest. So each
    term is also divided by 1 − s, where s is that row's or group's share of Σw². This is the
    extra caution of HC3, kept to the rows that matter for this estimate.

    In a series, the formula is applied to what is new at each step, since that is independent.
    """
    weights, residuals = sample.Q @ contrasts.T, sample.residuals
    if sample.is_series:
        weights, residuals = series.prewhitened(weights, residuals)
    adjusted = sample.inflate(weights, 0.5)
    shares = sample.unit_sums(np.vecdot(weights, weights))
    rest = np.maximum(1 - shares / (shares.sum() or 1), LEVERAGE_TOLERANCE)
    scores = sample.unit_sums(adjusted * residuals[:, None]) / np.sqrt(rest)[:, None]
    return Covariance(scores.T @ scores, degrees_of_freedom(sample, weights, adjusted))


def one_by_one(
    formula: Callable[[Sample, Array], Covariance], sample: Sample, contrasts: Array
) -> StudentT:
    """Apply one of the formulas to each estimate alone, to give its interval b ± t·SE."""
    se, df = np.zeros(len(contrasts)), np.ones(len(contrasts))
    lengths = np.hypot.reduce(contrasts, axis=1)
    for j in np.flatnonzero(lengths):  # At length 1, no square of a contrast can overflow.
        covariance = formula(sample, contrasts[[j]] / lengths[j])
        se[j], df[j] = lengths[j] * covariance.se, covariance.df
    return StudentT(se, df)
