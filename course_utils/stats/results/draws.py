"""Keep a bootstrap's draws, and apply the formulas of `intervals` to all its estimates."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from course_engine.inputs.validation import Array
from course_engine.resampling.refitted import Refits
from course_engine.tolerances import SCORE_TOLERANCE
from course_utils.stats import intervals
from course_utils.stats.intervals import BootstrapT, StudentT


@dataclass(frozen=True)
class Draws:
    """Some estimates, and what the bootstrap found out about them."""

    estimate: Array
    shifts: Array  # These are the b* − b, with one row for each resample.
    make_jackknife: Callable[[], Array]
    judged: Array  # This is False for an estimate whose noise the data cannot show.
    # The cautious and the studentized interval are the widest of those that are given here.
    even: StudentT | None = None
    bootstrap_t: BootstrapT | None = None
    floor: StudentT | None = None

    @cached_property
    def _jackknife(self) -> Array:
        """The shifts from leaving out each row. Only BCa asks for them."""
        return self.make_jackknife()

    @property
    def _answers(self) -> list[StudentT | BootstrapT]:
        """The intervals of the form b ± margin."""
        return [answer for answer in (self.even, self.bootstrap_t, self.floor) if answer]

    def margins(self, level: float) -> tuple[Array, Array]:
        """The cautious method's margins for even and for uneven noise."""
        if self.even is None:
            raise ValueError('Only method="cautious" has an answer for even and for uneven noise.')
        even, *uneven = (answer.margin(level) for answer in self._answers)
        return even, np.where(self.judged, np.max(uneven, axis=0), np.inf)

    def limits(self, method: str, level: float) -> Array:
        """The low limits in the first row, and the high limits in the second."""
        shifts = np.outer([-1, 1], np.full(len(self.estimate), np.inf))
        if self._answers:
            widest = np.max([answer.margin(level) for answer in self._answers], axis=0)
            shifts[:, self.judged] = np.outer([-1, 1], widest[self.judged])
        else:
            for j in np.flatnonzero(self.judged).tolist():
                shifts[:, j] = self._from_percentiles(method, j)(level)
        return self.estimate + shifts

    def p_values(self, method: str) -> Array:
        """For each estimate, the smallest α at which the 1 − α interval leaves out zero."""
        if self._answers:
            each = [answer.p_value(self.estimate) for answer in self._answers]
            return np.where(self.judged, np.max(each, axis=0), 1)
        p = np.ones(len(self.estimate))
        for j in np.flatnonzero(self.judged).tolist():
            shifts_at, too_small = self._from_percentiles(method, j), 1 / (len(self.shifts) + 1)
            while p[j] - too_small > SCORE_TOLERANCE:  # Each step halves the range that holds p.
                alpha = (too_small + p[j]) / 2
                low, high = self.estimate[j] + shifts_at(1 - alpha)
                too_small, p[j] = (alpha, p[j]) if low <= 0 <= high else (too_small, alpha)
        return p

    def _from_percentiles(self, method: str, j: int) -> Callable[[float], Array]:
        """A function from a level to the two limits of estimate j, as shifts from the estimate."""
        shifts = self.shifts[:, j]
        if method == "bca" and shifts.any():
            z0, a = intervals.bca_constants(shifts, self._jackknife[:, j])
            return partial(intervals.bca, shifts, z0=z0, a=a)
        return partial(intervals.basic if method == "basic" else intervals.percentile, shifts)


def of_refits(refits: Refits, X: Array | None) -> Draws:
    """The draws of a refitted model's predictions at X or, without X, of its parameters."""
    estimate, shifts = refits.shifts(X)
    jackknife = partial(refits.jackknife, X, estimate)
    return Draws(estimate, shifts, jackknife, np.ones(len(estimate), dtype=bool))
