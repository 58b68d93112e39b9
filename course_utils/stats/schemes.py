"""Which resamples to draw: a bootstrap must imitate the way in which the data came about.

========  ===========================================  ===================================
Scheme    A resample is                                It suits
========  ===========================================  ===================================
pairs     rows or whole groups, drawn with replacement  most tables
wild      the fit, plus residuals with random signs     rare levels, and a term per group
residual  the fit, plus residuals drawn from all rows   noise that is known to be even
block     blocks of consecutive rows                    a series
sieve     the fit, plus noise that remembers its past   a series with steps or seasons
========  ===========================================  ===================================

References
----------
Davison and Hinkley (1997), Bootstrap Methods and their Application, chapters 6 and 8.
Cameron, Gelbach and Miller (2008), Review of Economics and Statistics 90, 414–427.
Bühlmann (1997), Bernoulli 3, 123–148.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import numpy as np

from course_engine import batches
from course_engine.resampling.fixed import ClusterWild, Residual, Sieve, Wild
from course_engine.resampling.pairs import Blocks, ClusterPairs, Pairs
from course_engine.resampling.sample import Sample
from course_engine.resampling.scheme import Scheme, UnfittableError
from course_engine.resampling.units import Units
from course_utils.stats.models import Model, require_model
from course_utils.stats.ols import Fit

T = TypeVar("T")

SCHEMES = ["pairs", "wild", "residual", "block", "sieve"]
MIN_UNITS = 5  # With fewer groups or blocks, too few different resamples exist.
ROWS_PER_COEFFICIENT = 4  # With fewer, drawn rows often fit perfectly and give no standard error.
MAX_DRAWN_COEFFICIENTS = 40  # Drawing rows costs k² for k coefficients, and keeping X only k.
TRIAL_RESAMPLES = 500


def require_fixed_model(fit: Fit | Model) -> None:
    """Refuse a fit that a search chose: its resamples would treat it as fixed in advance."""
    require_model(fit)
    if fit.searched:
        raise ValueError(
            "A search chose this model on these same rows, so its intervals would be too narrow "
            "and its p-values too small. Use the full model that you searched, or fit the chosen "
            "formula to other rows. cu.cross_validate does allow for the search."
        )


def with_scheme(
    work: Callable[[Scheme], T], sample: Sample, name: str | None, blocks: Units | None = None
) -> T:
    """Call `work` with the scheme of this name or, without a name, with one that suits the sample.

    The first choice is to draw the rows, groups or blocks themselves, which assumes least. But a
    resample that misses a rare level, or a group with its own term, cannot be fitted. Leaving out
    such resamples would make the interval too short. So if there are any, X is kept as it is.
    """
    if name == "residual":
        return work(Residual(sample))
    if name == "pairs":
        return work(_drawing_rows(sample, blocks))
    if name == "block" or (name is None and _suits_drawing(sample)):
        with suppress(UnfittableError):
            scheme = _drawing_rows(sample, blocks)
            if _trial_succeeds(scheme):
                return work(scheme)
    if sample.is_series:
        return work(Sieve(sample))
    return work(ClusterWild(sample) if sample.groups else Wild(sample))


def _suits_drawing(sample: Sample) -> bool:
    n, k = sample.Q.shape
    return not sample.is_series and k <= min(MAX_DRAWN_COEFFICIENTS, n / ROWS_PER_COEFFICIENT)


def _drawing_rows(sample: Sample, blocks: Units | None) -> Scheme:
    if len(sample.unchecked):
        raise UnfittableError("Over a third of the resamples cannot be fitted.")
    if blocks:
        return Blocks(sample, blocks)
    return ClusterPairs(sample, sample.groups) if sample.groups else Pairs(sample)


def _trial_succeeds(scheme: Scheme) -> bool:
    """Whether some trial resamples can all be fitted. The user's seed plays no part in them."""
    if isinstance(scheme, Pairs):
        # A level with m rows has h ≥ 1/m, and a resample misses it with the probability exp(−m).
        h = scheme.sample.leverage.clip(1 / scheme.n)
        if np.sum(h * np.exp(-1 / h)) < 0.1 / TRIAL_RESAMPLES:
            return True
    return all(
        len(scheme.draw(batches.generator(0, number), size).shifts) == size
        for number, size in batches.split(TRIAL_RESAMPLES, scheme.width)
    )
