"""A least-squares fit, reduced to what resampling needs.

The columns of Q are an orthonormal basis for the fitted values. Any estimate, such as a coefficient
or a prediction, is a weighted sum wᵀy of the responses, with w = Qc. The short vector c is called
the estimate's *contrast*.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from course_engine.fitting.qr import Factors
from course_engine.inputs.validation import Array
from course_engine.resampling.drift import DriftModels
from course_engine.resampling.units import Units
from course_engine.tolerances import LEVERAGE_TOLERANCE, NEGLIGIBLE_SHARE


@dataclass(frozen=True, eq=False)
class Sample:
    """The basis, the residuals and their degrees of freedom, and how the rows are related.

    A *unit* is a group if there are groups, and a row otherwise.
    """

    Q: Array
    coordinates: Array  # This is Qᵀy, the fit in the basis Q.
    residuals: Array
    df: int
    labels: Array  # What the user calls each row.
    groups: Units | None = None
    is_series: bool = False  # If so, the rows are in time order.

    @classmethod
    def of(
        cls, factors: Factors, groups: Units | None = None, order: Array | None = None
    ) -> "Sample":
        """The sample of a fit. For a series, `order` lists the rows in time order."""
        rows = slice(None) if order is None else order
        Q, labels = factors.Q[rows], factors.design.rows[rows]
        coordinates, residuals = factors.R[:-1, -1], factors.residuals[rows]
        return cls(Q, coordinates, residuals, factors.df, labels, groups, order is not None)

    @cached_property
    def variance(self) -> float:
        """The noise variance, RSS divided by its degrees of freedom."""
        return float(self.residuals @ self.residuals) / self.df

    def estimates(self, contrasts: Array) -> Array:
        """The estimates for these contrasts. With an intercept, they hold for the centred y."""
        return contrasts @ self.coordinates

    def unit_sums(self, values: Array) -> Array:
        """The total of `values` over the rows of each unit."""
        return self.groups.sums(values) if self.groups else values

    @cached_property
    def leverage(self) -> Array:
        """The leverage h of each row."""
        return np.einsum("ij,ij->i", self.Q, self.Q)

    @cached_property
    def _group_leverages(self) -> list[tuple[Array, Array, Array]]:
        """A group's leverage is a matrix, U·diag(h)·Uᵀ. Groups of one size are stacked together."""
        assert self.groups is not None
        stacks = []
        for size in np.unique(self.groups.lengths):
            starts = self.groups.starts[self.groups.lengths == size]
            rows = self.groups.order[starts[:, None] + np.arange(size)]
            U, roots, _ = np.linalg.svd(self.Q[rows], full_matrices=False)
            stacks.append((rows, U, roots**2))
        return stacks

    @cached_property
    def spent_on_group_means(self) -> Array:
        """The leverage of each group's mean: 1 if the group has its own term, else less."""
        assert self.groups is not None
        return np.sum(self.groups.sums(self.Q) ** 2, axis=1) / self.groups.lengths

    @cached_property
    def drift_models(self) -> DriftModels:
        """For a series, the ways in which its noise may be correlated."""
        return DriftModels(self.Q, self.residuals, self.df)

    def inflate(self, values: Array, power: float) -> Array:
        """Divide each column by (1 − h) to this power, or do the same with each group's matrix."""
        if self.groups is None:
            return values * _inflation(self.leverage, power)[:, None]
        inflated = values.copy()
        for rows, U, h in self._group_leverages:
            inflated[rows] += U @ ((_inflation(h, power) - 1)[:, :, None] * (U.mT @ values[rows]))
        return inflated

    @cached_property
    def unchecked(self) -> Array:
        """The contrasts that one unit decides alone (h = 1). No residual shows their noise."""
        if self.groups is None:
            return self.Q[self.leverage > 1 - LEVERAGE_TOLERANCE]
        found = []
        for rows, U, h in self._group_leverages:
            for group, column in np.argwhere(h > 1 - LEVERAGE_TOLERANCE):
                found.append(U[group, :, column] @ self.Q[rows[group]])
        return np.reshape(found, (-1, self.Q.shape[1]))

    def can_judge(self, contrasts: Array) -> Array:
        """Which estimates owe nothing to an unchecked contrast."""
        owed = np.linalg.norm(contrasts @ self.unchecked.T, axis=1)
        return owed <= NEGLIGIBLE_SHARE * np.hypot.reduce(contrasts, axis=1)

    def judgeable_part(self, contrasts: Array) -> Array:
        """The orthonormal mixtures of orthonormal contrasts that can be judged."""
        owed = contrasts @ self.unchecked.T
        squares, mixtures = np.linalg.eigh(owed @ owed.T)
        return mixtures[:, squares <= NEGLIGIBLE_SHARE**2].T @ contrasts

    def jackknife(self) -> Array:
        """How far the fit moves in the basis Q when each unit is left out: −q·e/(1 − h)."""
        return -self.unit_sums(self.Q * self.inflate(self.residuals[:, None], 1))


def _inflation(h: Array, power: float) -> Array:
    """1/(1 − h) to this power. Where h = 1 the residual is zero, and must stay zero."""
    return np.where(h > 1 - LEVERAGE_TOLERANCE, np.inf, 1 - h) ** -power
