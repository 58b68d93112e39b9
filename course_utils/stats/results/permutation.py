"""The result of a permutation test."""

from dataclasses import dataclass

import numpy as np

from course_engine.inputs.validation import Array, frozen
from course_engine.resampling.shuffles import Rearrangements
from course_utils.stats.results.report import Report, Summary, Table

# For each alternative, a function of the statistic that is large when the statistic is extreme.
EXTREMENESS = {"two-sided": np.abs, "greater": np.positive, "less": np.negative}


@dataclass(frozen=True, eq=False, repr=False)
class PermutationTest(Report):
    """The result of `permutation_test`.

    Attributes
    ----------
    statistic : float
        The statistic in the real data. `method` names it.
    null : ndarray
        The statistic in each shuffle.
    p_even : float
        The p-value from the shuffles.
    p_uneven : float or None
        The p-value from the bootstrap, which allows uneven noise. Only the default test has it.
    term, alternative : str
        What was tested, and which values of the statistic count as extreme.
    n : int
        The number of rows used.
    notes : tuple of str
        Why the two p-values lead to different conclusions, if they do.
    """

    statistic: float
    null: Array
    p_even: float
    method: str
    term: str
    alternative: str
    n: int
    _shuffles: Rearrangements
    p_uneven: float | None = None
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        frozen(self.null)

    @property
    def pvalue(self) -> float:
        """The p-value to report: the larger of `p_even` and `p_uneven`."""
        return max(self.p_even, self.p_uneven or 0)

    @property
    def exact(self) -> bool:
        """Whether every possible ordering was used."""
        return self._shuffles.exact

    @property
    def n_resamples(self) -> int:
        """The number B of shuffles."""
        return self._shuffles.total

    @property
    def seed(self) -> int:
        """Passing this number as `rng` repeats the draws."""
        return self._shuffles.seed

    @property
    def failed(self) -> int:
        """How many shuffles could not be fitted. They count against the effect."""
        return self.n_resamples - len(self.null)

    def _summary(self) -> Summary:
        table = Table({"statistic": self.statistic, "p": self.pvalue}, index=[self.method])
        count = f"{self.n_resamples:,}"
        how = f"Exact, over all {count} orderings" if self.exact else f"From {count} shuffles"
        notes = [f"{how}; alternative: {self.alternative}."]
        if self.p_uneven is not None:
            notes.append(
                f"p is the larger of {self.p_even:.3g}, from the shuffles, which assume even "
                f"noise, and {self.p_uneven:.3g}, from the bootstrap, which allows uneven noise."
            )
        if self.failed:
            notes.append(f"Shuffles that failed, and were counted as extreme: {self.failed}.")
        return f"Permutation test of {self.term}", table, [*notes, *self.notes]
