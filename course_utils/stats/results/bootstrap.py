"""The result of a bootstrap: its intervals, p-values and bands."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from course_engine.blas import one_blas_thread
from course_engine.inputs.terms import columns_to_test, level_rows
from course_engine.inputs.validation import Array, require_level
from course_engine.resampling.freedman_lane import contrasts_to_test
from course_engine.resampling.refitted import Refits
from course_engine.tolerances import SCORE_TOLERANCE
from course_utils.stats.ols import Fit
from course_utils.stats.results import bands, explanations
from course_utils.stats.results.draws import Draws, of_refits
from course_utils.stats.results.model import Model
from course_utils.stats.results.report import Report, Summary, Table
from course_utils.stats.standard_errors import for_even_noise

if TYPE_CHECKING:
    from course_utils.stats.bootstrap import Resamples


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Report):
    """The draws of a bootstrap, and what follows from them.

    Attributes
    ----------
    fit : Fit or Model
        The fit that was resampled.
    scheme, method : str
        What was drawn, and how the draws become intervals.
    """

    fit: Fit | Model
    scheme: str
    method: str
    _resamples: "Resamples | Refits"
    _coef: Draws

    @property
    def n_resamples(self) -> int:
        """The number B of resamples."""
        return self._resamples.plan.total

    @property
    def seed(self) -> int:
        """Passing this number as `rng` repeats the draws."""
        return self._resamples.plan.seed

    @property
    def drawn(self) -> str:
        """What a resample is made of, such as "11 groups"."""
        return self._resamples.plan.describe(self.scheme, self.fit.n)

    @property
    def failed(self) -> int:
        """How many resamples could not be fitted and were left out."""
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
        return pd.Series(self._coef.p_values(self.method), index=self._names)

    @property
    def notes(self) -> list[str]:
        """Why an interval is unbounded, or far wider than even noise would make it."""
        if not isinstance(self.fit, Fit):
            return []
        sample = cast("Resamples", self._resamples).scheme.sample
        return explanations.of_intervals(
            sample, self.fit.factors.contrasts, self._coef, self._names
        )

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
        self._require_level(level)
        names = self._names
        return Table(self._coef.limits(self.method, level).T, names, ["low", "high"])

    def answers(self, level: float = 0.95) -> pd.DataFrame:
        """The two intervals of the cautious method, of which `interval` gives the wider.

        Parameters
        ----------
        level : float, default 0.95
            The share of samples in which an interval should hold the true value.

        Returns
        -------
        DataFrame
            The columns `even_low`, `even_high`, `uneven_low` and `uneven_high`.
        """
        self._require_level(level)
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

        Returns
        -------
        float
        """
        if not isinstance(self.fit, Fit):
            raise ValueError("joint_p needs a fit from cu.ols. Use cu.permutation_test.")
        factors, resamples = self.fit.factors, cast("Resamples", self._resamples)
        contrasts = contrasts_to_test(factors, columns_to_test(self.fit.design, term)[1])
        b = resamples.scheme.sample.estimates(contrasts)
        with one_blas_thread():
            even = for_even_noise(resamples.scheme.sample, contrasts)
            p_even = even.p_value(np.sqrt(factors.zero_if_rounding(np.sum(b**2))))
            return max(p_even, resamples.uneven_p_value(contrasts))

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
        X, index = self.fit.design.new_cases(new)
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
        self._require_level(level)
        parts, each_level = bands.divide(len(X), self.n_resamples), level
        with one_blas_thread():
            if isinstance(self.fit, Fit):
                factors, resamples = self.fit.factors, cast("Resamples", self._resamples)
                b, contrasts = factors.predict(X), factors.coordinates(X)
                if baseline is not None:
                    b -= factors.predict(baseline)
                    contrasts -= factors.coordinates(baseline)
                if simultaneous:
                    each_level = bands.level_of_each(contrasts, level)
                draws = (resamples.draws(self.method, b[i], contrasts[i]) for i in parts)
            else:
                draws = (of_refits(cast(Refits, self._resamples), X[i]) for i in parts)
            if simultaneous:
                return bands.simultaneous(draws, level, each_level)
            return bands.pointwise(draws, self.method, level)

    def _require_level(self, level: float) -> None:
        """Refuse a level that is not a share, or that lies beyond the draws."""
        require_level(level)
        count = len(self._coef.shifts)
        if (count + 1) * (1 - level) < 1 - SCORE_TOLERANCE:
            raise ValueError(f"{count} resamples are too few for level={level}. Raise n_resamples.")

    def _summary(self) -> Summary:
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
