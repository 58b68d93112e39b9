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

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from course_engine.inputs.validation import Array
from course_engine.tolerances import SCORE_TOLERANCE

METHODS = ["cautious", "studentized", "percentile", "basic", "bca"]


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


@dataclass(frozen=True)
class Draws:
    """Some estimates, and what the bootstrap found out about them."""

    estimate: Array
    shifts: Array  # b* − b, with one row for each resample.
    make_jackknife: Callable[[], Array]
    judged: Array  # False for an estimate whose noise the data cannot show.
    # The cautious and the studentized interval are the widest of those that are given here.
    even: StudentT | None = None
    bootstrap_t: BootstrapT | None = None
    floor: StudentT | None = None

    @cached_property
    def jackknife(self) -> Array:
        """The shifts from leaving out each row. Only BCa asks for them."""
        return self.make_jackknife()

    @property
    def answers(self) -> list[StudentT | BootstrapT]:
        """The intervals of the form b ± margin."""
        return [answer for answer in (self.even, self.bootstrap_t, self.floor) if answer]

    def margins(self, level: float) -> tuple[Array, Array]:
        """The cautious method's margins for even and for uneven noise."""
        if self.even is None:
            raise ValueError('Only method="cautious" has an answer for even and for uneven noise.')
        even, *uneven = (answer.margin(level) for answer in self.answers)
        return even, np.where(self.judged, np.max(uneven, axis=0), np.inf)


def ratio(values: Array, scale: Array) -> Array:
    """|values|/scale, where 0/0 counts as zero and anything else over 0 as infinite."""
    return np.divide(abs(values), scale, out=np.where(values == 0, 0, np.inf), where=scale > 0)


def require_level(level: Any, resamples: int) -> None:
    """Refuse a confidence level that is not a share, or that lies beyond the draws."""
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    if (resamples + 1) * (1 - float(level)) < 1 - SCORE_TOLERANCE:
        raise ValueError(f"{resamples} resamples are too few for level={level}. Raise n_resamples.")


def limits(method: str, draws: Draws, level: float) -> Array:
    """The low limits in the first row, and the high limits in the second."""
    if draws.answers:
        return _around(draws, np.max([answer.margin(level) for answer in draws.answers], axis=0))
    ends = _around(draws, np.zeros(len(draws.estimate)))
    for j in np.flatnonzero(draws.judged).tolist():
        ends[:, j] += _from_percentiles(method, draws, j)(level)
    return ends


def simultaneous(parts: Iterable[Draws], level: float, pointwise: float) -> Array:
    """The estimate, low and high of intervals that all hold together, one interval in each row.

    They are bootstrap-t intervals whose q comes from the largest t* of each resample. Without
    standard errors, the standard deviation of the draws takes their place. An interval from a
    formula is used at the higher level `pointwise`.
    """
    columns, largest = [], np.zeros(1)
    for draws in parts:
        spread = np.where(draws.judged, draws.shifts.std(axis=0), 0)
        own = draws.bootstrap_t or BootstrapT(spread, ratio(draws.shifts * draws.judged, spread))
        largest = np.maximum(largest, own.t.max(axis=1))
        formulas = [answer.margin(pointwise) for answer in (draws.even, draws.floor) if answer]
        least = np.max([np.where(draws.judged, 0, np.inf), *formulas], axis=0)
        columns.append([draws.estimate, own.se, least])
    estimate, se, least = np.hstack(columns)
    margin = np.maximum(BootstrapT(se, largest[:, None]).margin(level), least)
    return np.column_stack([estimate, estimate - margin, estimate + margin])


def _around(draws: Draws, margin: Array) -> Array:
    """b − margin and b + margin. An estimate that cannot be judged has infinite limits."""
    margin = np.where(draws.judged, margin, np.inf)
    return np.array([draws.estimate - margin, draws.estimate + margin])


def p_values(method: str, draws: Draws) -> Array:
    """For each estimate, the smallest α at which the 1 − α interval leaves out zero."""
    if draws.answers:
        each = [answer.p_value(draws.estimate) for answer in draws.answers]
        return np.where(draws.judged, np.max(each, axis=0), 1)
    p = np.ones(len(draws.estimate))
    for j in np.flatnonzero(draws.judged).tolist():
        shifts_at, too_small = _from_percentiles(method, draws, j), 1 / (len(draws.shifts) + 1)
        while p[j] - too_small > SCORE_TOLERANCE:  # Each step halves the range that holds p.
            alpha = (too_small + p[j]) / 2
            low, high = draws.estimate[j] + shifts_at(1 - alpha)
            too_small, p[j] = (alpha, p[j]) if low <= 0 <= high else (too_small, alpha)
    return p


def _from_percentiles(method: str, draws: Draws, j: int) -> Callable[[float], Array]:
    """A function from a level to the two limits of estimate j, as shifts from the estimate."""
    shifts = draws.shifts[:, j]
    move = _bca(shifts, draws.jackknife[:, j]) if method == "bca" and shifts.any() else np.asarray

    def shifts_at(level: float) -> Array:
        quantiles = np.quantile(shifts, move(np.array([1 - level, 1 + level]) / 2))
        return -quantiles[::-1] if method == "basic" else quantiles

    return shifts_at


def _bca(shifts: Array, jackknife: Array) -> Callable[[Array], Array]:
    """A function that moves percentiles, to allow for the bias z₀ and the acceleration a."""
    tied = np.abs(shifts) <= SCORE_TOLERANCE * shifts.std()
    z0 = ndtri(np.mean((shifts < 0) & ~tied) + np.mean(tied) / 2)
    if not (np.isfinite(z0) and np.ptp(jackknife) > 0):
        raise ValueError(
            "The BCa interval is undefined here: leaving out a row never changes the estimate, "
            'or all draws lie on one side of it. Use method="percentile".'
        )
    influence = (jackknife.mean() - jackknife) / np.ptp(jackknife)
    a = np.sum(influence**3) / (6 * np.sum(influence**2) ** 1.5)

    def move(tails: Array) -> Array:
        z = z0 + ndtri(tails)
        # As a·z nears 1, the percentile reaches the last draw, and it can go no further.
        return ndtr(z0 + z / np.maximum(1 - a * z, SCORE_TOLERANCE))

    return move
