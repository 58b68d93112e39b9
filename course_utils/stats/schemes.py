"""Which resamples to draw: a bootstrap must imitate the way in which the data came about.

- *pairs* draws rows or whole groups with replacement. It assumes least, and suits most tables.
- *wild* adds the residuals to the fit with random signs. It suits rare levels, and a model with a
  term for each group.
- *residual* adds residuals that are drawn from all rows. It suits noise that is known to be even.
- *block* draws blocks of consecutive rows. It suits a series.
- *sieve* adds noise that remembers its past. It suits any series, also one with steps or seasons.

References
----------
Davison and Hinkley (1997), Bootstrap Methods and their Application, chapters 6 and 8.
Cameron, Gelbach and Miller (2008), Review of Economics and Statistics 90, 414–427.
Bühlmann (1997), Bernoulli 3, 123–148.
"""

from contextlib import suppress

from course_engine.resampling.fixed import ClusterWild, Residual, Sieve, Wild
from course_engine.resampling.pairs import Blocks, ClusterPairs, Pairs
from course_engine.resampling.plan import Plan
from course_engine.resampling.sample import Sample
from course_engine.resampling.scheme import Scheme, UnfittableError

ROWS_PER_COEFFICIENT = 4  # With fewer, drawn rows often fit perfectly and give no standard error.
MAX_DRAWN_COEFFICIENTS = 40  # Drawing rows costs k² for k coefficients, and keeping X only k.
TRIAL_RESAMPLES = 500


def choose_scheme(sample: Sample, plan: Plan) -> Scheme:
    """The scheme that the plan names or, if it names none, one that suits the sample.

    The first choice is to draw the rows, groups or blocks themselves. But a resample that misses
    a rare level, or a group with its own term, cannot be fitted. Leaving out many such resamples
    would make the interval too short. So if a trial meets any, X is kept as it is.
    """
    if plan.scheme == "residual":
        return Residual(sample)
    if plan.scheme == "pairs":
        return _drawing_rows(sample, plan)
    if plan.scheme == "block" or (plan.scheme is None and _suits_drawing(sample)):
        with suppress(UnfittableError):
            scheme = _drawing_rows(sample, plan)
            if scheme.passes_trial(TRIAL_RESAMPLES):
                return scheme
    if sample.is_series:
        return Sieve(sample)
    return ClusterWild(sample) if sample.groups else Wild(sample)


def _suits_drawing(sample: Sample) -> bool:
    n, k = sample.Q.shape
    return not sample.is_series and k <= min(MAX_DRAWN_COEFFICIENTS, n / ROWS_PER_COEFFICIENT)


def _drawing_rows(sample: Sample, plan: Plan) -> Scheme:
    if plan.blocks:
        return Blocks(sample, plan.blocks)
    return ClusterPairs(sample, sample.groups) if sample.groups else Pairs(sample)
