"""The result of a permutation test, and the count that gives its p-value."""

from dataclasses import dataclass

import numpy as np

from course_engine.inputs.validation import Array, frozen
from course_engine.resampling.shuffles import Shuffles, SignFlips
from course_utils.stats.report import Report, Table

# For each alternative, a function of the statistic that is large when the statistic is extreme.
EXTREMENESS = {"two-sided": np.abs, "greater": np.positive, "less": np.negative}


def shuffled_p_value(
    observed: float, null: Array, side: str, tolerance: float, shuffles: Shuffles | SignFlips
) -> float:
    """The share of the shuffles, and of the real data, that is at least as extreme as the data."""
    toward = EXTREMENESS[side]
    # Ties count as extreme, and so do shuffles that could not be fitted.
    extreme = shuffles.total - int(np.sum(toward(null) < toward(observed) - tolerance))
    real = 0 if shuffles.exact else 1  # A list of all orderings already holds the real one.
    return (extreme + real) / (shuffles.total + real)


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
    exact : bool
        Whether every possible ordering was used.
    seed : int
        Passing it as `rng` repeats the draws.
    notes : tuple of str
        Why the two p-values lead to different conclusions, if they do.
    """

    statistic: float
    null: Array
    p_even: float
    p_uneven: float | None
    exact: bool
    n_resamples: int
    seed: int
    term: str
    method: str
    alternative: str
    n: int
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        frozen(self.null)

    @property
    def pvalue(self) -> float:
        """The p-value to report: the larger of `p_even` and `p_uneven`."""
        return max(self.p_even, self.p_uneven or 0)

    @property
    def failed(self) -> int:
        """How many shuffles could not be fitted. They count against the effect."""
        return self.n_resamples - len(self.null)

    def _summary(self) -> tuple[str, Table, list[str]]:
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
