"""The result of a bootstrap: its intervals, p-values and bands."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from course_engine.blas import one_blas_thread
from course_engine.inputs.terms import columns_to_test, level_rows
from course_engine.inputs.validation import Array, row_labels
from course_engine.resampling.freedman_lane import contrasts_to_test
from course_engine.resampling.refitted import RefitRun
from course_engine.resampling.scheme import Run
from course_engine.tolerances import SCORE_TOLERANCE
from course_utils.stats import cautious, explanations, intervals
from course_utils.stats.intervals import Draws
from course_utils.stats.models import Model
from course_utils.stats.ols import Fit
from course_utils.stats.report import Report, Table
from course_utils.stats.standard_errors import for_even_noise

BAND_CELLS = 2**22  # Resamples × points that are held in memory at once.


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Report):
    """The draws of a bootstrap, and what follows from them.

    Attributes
    ----------
    scheme, method : str
        What was drawn, and how the draws become intervals.
    drawn : str
        What a resample is made of, such as "11 groups".
    seed : int
        Passing it as `rng` repeats the draws.
    """

    fit: Fit | Model
    scheme: str
    method: str
    n_resamples: int
    seed: int
    drawn: str
    _run: Run | RefitRun
    _coef: Draws

    @property
    def failed(self) -> int:
        """How many resamples could not be fitted and were left out. It is at most 1%."""
        return self.n_resamples - len(self._coef.shifts)

    @property
    def draws(self) -> pd.DataFrame:
        """The coefficients of every resample, one row each."""
        return pd.DataFrame(self._coef.estimate + self._coef.shifts, columns=self._names)

    @property
    def se(self) -> pd.Series:
        """The standard deviation of each coefficient's draws; infinite if it has no interval."""
        spread = self._coef.shifts.std(axis=0, ddof=1)
        return pd.Series(np.where(self._coef.judged, spread, np.inf), index=self._names)

    @property
    def p(self) -> pd.Series:
        """For each coefficient, the smallest α at which the 1 − α interval leaves out zero."""
        return pd.Series(intervals.p_values(self.method, self._coef), index=self._names)

    @property
    def notes(self) -> list[str]:
        """Why an interval is unbounded, or far wider than even noise would make it."""
        if not (isinstance(self.fit, Fit) and isinstance(self._run, Run)):
            return []
        sample, contrasts = self._run.scheme.sample, self.fit.factors.contrasts
        return explanations.of_intervals(sample, contrasts, self._coef, self._names)

    @property
    def _names(self) -> pd.Index:
        if not len(names := self.fit.coef.index):
            raise ValueError("This model's parameters are not numbers. Use band(new) instead.")
        return names

    def interval(self, level: float = 0.95) -> pd.DataFrame:
        """A confidence interval for each coefficient.

        Parameters
        ----------
        level : float, default 0.95
            The share of samples in which the interval should hold the true value.

        Returns
        -------
        DataFrame
            The columns `low` and `high`. They are infinite if the data cannot bound a coefficient.
        """
        intervals.require_level(level, len(self._coef.shifts))
        names = self._names
        return Table(intervals.limits(self.method, self._coef, level).T, names, ["low", "high"])

    def answers(self, level: float = 0.95) -> pd.DataFrame:
        """The two intervals of the cautious method, of which `interval` gives the wider.

        Returns
        -------
        DataFrame
            The columns `even_low`, `even_high`, `uneven_low` and `uneven_high`.
        """
        intervals.require_level(level, len(self._coef.shifts))
        even, uneven = self._coef.margins(level)
        b, names = self._coef.estimate, ["even_low", "even_high", "uneven_low", "uneven_high"]
        return Table(
            np.column_stack([b - even, b + even, b - uneven, b + uneven]), self._names, names
        )

    def joint_p(self, term: str | list[str] | None = None) -> float:
        """The cautious p-value of the claim that all coefficients of some terms are zero.

        Parameters
        ----------
        term : str or list of str, optional
            Each term is tested with the interactions that contain it. The default is all terms.
        """
        if not (isinstance(self.fit, Fit) and isinstance(self._run, Run)):
            raise ValueError("joint_p needs a fit from cu.ols. Use cu.permutation_test.")
        contrasts = contrasts_to_test(self.fit, columns_to_test(self.fit.design, term)[1])
        coordinates = self.fit.factors.R[:-1, -1]
        size = np.sqrt(self.fit.factors.zero_if_rounding(np.sum((contrasts @ coordinates) ** 2)))
        with one_blas_thread():
            even = for_even_noise(self._run.scheme.sample, contrasts).p_value(size)
            return max(even, cautious.uneven_p_value(self._run, contrasts, coordinates))

    def band(self, new: Any, level: float = 0.95, *, simultaneous: bool = False) -> pd.DataFrame:
        """Intervals for the mean response at new cases. They are not for single observations.

        Parameters
        ----------
        new : DataFrame, dict or array-like
            The predictors of the new cases.
        level : float, default 0.95
            The share of samples in which an interval should hold the true mean.
        simultaneous : bool, default False
            Whether `level` applies to all the intervals together, and not to each alone.

        Returns
        -------
        DataFrame
            The columns `fitted`, `low` and `high`.
        """
        X = self.fit.design.encode(new)
        if not len(X):
            raise ValueError("new has no rows.")
        index = row_labels(new) if np.shape(new)[:1] == (len(X),) else None
        return Table(self._limits(X, None, level, simultaneous), index, ["fitted", "low", "high"])

    def differences(self, term: str, level: float = 0.95) -> pd.DataFrame:
        """Every difference between two levels of a category, with intervals that hold together.

        Parameters
        ----------
        term : str
            The category.
        level : float, default 0.95
            The share of samples in which all the intervals should hold their true values.

        Returns
        -------
        DataFrame
            One row for each pair of levels, with the columns `difference`, `low` and `high`.
        """
        levels, rows = level_rows(self.fit.design, term)
        earlier, later = np.triu_indices(len(levels), 1)
        names = [f"{levels[j]} − {levels[i]}" for i, j in zip(earlier, later, strict=True)]
        table = self._limits(rows[later], rows[earlier], level, simultaneous=True)
        return Table(table, names, ["difference", "low", "high"])

    def _limits(self, X: Array, baseline: Array | None, level: float, simultaneous: bool) -> Array:
        """The estimate and limits of each prediction at X, less that at the baseline if given."""
        intervals.require_level(level, len(self._coef.shifts))
        step = max(BAND_CELLS // max(self.n_resamples, 2048), 1)
        parts = [slice(start, start + step) for start in range(0, len(X), step)]
        pointwise = level
        each: Iterator[Draws]
        with one_blas_thread():
            if isinstance(self.fit, Fit) and isinstance(run := self._run, Run):
                estimate, contrasts = self.fit.factors.predict(X), self.fit.factors.coordinates(X)
                if baseline is not None:
                    estimate -= self.fit.factors.predict(baseline)
                    contrasts -= self.fit.factors.coordinates(baseline)
                if simultaneous:
                    pointwise = cautious.pointwise_level(contrasts, level)
                each = (
                    cautious.separately(run, self.method, estimate[i], contrasts[i]) for i in parts
                )
            else:
                refitted = cast(RefitRun, self._run)
                each = (Draws(*refitted.at(X[part])) for part in parts)
            if simultaneous:
                return intervals.simultaneous(each, level, pointwise)
            tables = [[d.estimate, *intervals.limits(self.method, d, level)] for d in each]
        return np.hstack(tables).T

    def _summary(self) -> tuple[str, Table, list[str]]:
        title = f"Bootstrap: {self.n_resamples:,} {self.scheme} resamples of {self.drawn}"
        notes = [f"Resamples left out as unfittable: {self.failed}."] if self.failed else []
        if self.fit.coef.empty:
            return title, Table(), ["The parameters are not numbers: use band(new).", *notes]
        table = Table({"estimate": self.fit.coef, "se": self.se})
        try:
            table[["low", "high"]] = self.interval()
        except ValueError as error:
            return title, table, [str(error), *notes]
        table["p"] = self.p
        is_noise = table["estimate"].abs() < SCORE_TOLERANCE * table["se"].replace(np.inf, 0)
        table.loc[is_noise, "estimate"] = 0.0  # Rounding noise differs between computers.
        meaning = f"low and high are the limits of the 95% {self.method} interval."
        if self.method == "cautious":
            table["± even"], table["± uneven"] = self._coef.margins(0.95)
            meaning += " It uses the larger of the margins for even and for uneven noise."
        return title, table, [meaning, *self.notes, *notes]
