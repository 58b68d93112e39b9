"""Standard errors from formulas, for even noise and for uneven noise.

An estimate is a weighted sum wᵀy of the responses. So its variance is Σwᵢ²σᵢ², if the rows are
independent and row i has the noise variance σᵢ². The formulas differ in how they estimate σᵢ².

Each function takes one contrast, or several that are to be tested together (see `engine.sample`).

References
----------
Bell and McCaffrey (2002), Survey Methodology 28, 169–181.
Box (1954), Annals of Mathematical Statistics 25, 290–302.
Moulton (1986), Journal of Econometrics 32, 385–397.
"""

from typing import NamedTuple

import numpy as np

from course_engine.inputs.validation import Array
from course_engine.resampling import series
from course_engine.resampling.sample import Sample
from course_engine.resampling.satterthwaite import degrees_of_freedom
from course_engine.resampling.units import Units
from course_engine.tolerances import LEVERAGE_TOLERANCE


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
        from scipy.special import fdtrc

        if self.se == 0:
            return float(size == 0)
        spread = 1 / np.sum((self.matrix / self.se**2) ** 2)
        return float(fdtrc(spread, self.df, (size / self.se) ** 2))


def for_even_noise(sample: Sample, contrasts: Array) -> Covariance:
    """Every row has the same variance σ². For independent rows this is the classical σ²Σw²."""
    variance, matrix, df = sample.variance, contrasts @ contrasts.T, float(sample.df)
    if sample.groups:
        own, shared = _variance_components(sample, sample.groups)
        totals = sample.groups.sums(sample.Q @ contrasts.T)
        return Covariance(own * matrix + shared * totals.T @ totals, df)
    if sample.is_series:
        # Rows that are l steps apart have the correlation ρ to the power l.
        # The residuals' own correlation is too low by about (2 + 4ρ)/n, which is added back. The
        # estimate is uncertain too, the more so as ρ nears 1, and that costs degrees of freedom.
        weights, rho = contrasts @ sample.Q.T, float(series.correlation(sample.residuals))
        rho = min(rho + (2 + 4 * rho) / len(sample.Q), series.MAX_CORRELATION)
        df = max(df * (1 - rho) / (3 + rho), 1)
        with_earlier = weights @ series.rebuild(weights, np.array([rho])).T
        matrix = with_earlier + with_earlier.T - matrix
    return Covariance(variance * matrix, df)


def _variance_components(sample: Sample, groups: Units) -> tuple[float, float]:
    """The variance of a row's own noise, and of the noise that its whole group shares (Moulton).

    As in an analysis of variance, the RSS is split into a part within groups and a part between
    them, and each part is set equal to its expected value.
    """
    between = np.sum(groups.sums(sample.residuals) ** 2 / groups.lengths)
    rss, df_between = sample.variance * sample.df, groups.count - sample.spent_on_group_means.sum()
    if min(df_between, sample.df - df_between) < 0.5:  # The model leaves nothing of one part.
        return sample.variance, 0.0
    own = max(rss - between, 0) / (sample.df - df_between)
    shared = (between - own * df_between) / (groups.lengths @ (1 - sample.spent_on_group_means))
    return (own, shared) if shared > 0 else (sample.variance, 0.0)


def for_uneven_noise(sample: Sample, contrasts: Array) -> Covariance:
    """Each row or group has its own variance, which only its own residuals can show.

    The formula is Σ(w·e)²/(1 − h), known as HC2, or as CR2 for groups. If few rows or groups
    carry the weight, the sum is itself uncertain, and Bell and McCaffrey's degrees of freedom are
    small. Their test still rejects too often if the heaviest rows are also the noisiest. So each
    term is also divided by 1 − s, where s is that row's or group's share of Σw². This is the
    extra caution of HC3, kept to the rows that matter for this estimate.
    """
    weights = sample.Q @ contrasts.T
    adjusted = sample.inflate(weights, 0.5)
    shares = sample.unit_sums(np.vecdot(weights, weights))
    rest = np.maximum(1 - shares / (shares.sum() or 1), LEVERAGE_TOLERANCE)
    scores = sample.unit_sums(adjusted * sample.residuals[:, None]) / np.sqrt(rest)[:, None]
    return Covariance(scores.T @ scores, degrees_of_freedom(sample, weights, adjusted))
