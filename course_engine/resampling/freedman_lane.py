"""Test statistics for some columns of a least-squares fit, on many shuffles at once.

Write Z for the other terms, x̃ for a tested column once Z is regressed out, and e for the residuals
of the model with Z alone. Every statistic of a shuffled e is built on the score Σx̃e.
"""

import numpy as np

from course_engine.fitting.qr import Factors
from course_engine.inputs.design import from_arrays
from course_engine.inputs.validation import Array
from course_engine.resampling.sample import Sample
from course_engine.resampling.stacks import Products, invert, times
from course_engine.resampling.units import Units
from course_engine.tolerances import (
    LEVERAGE_TOLERANCE,
    ORTHOGONALITY_TOLERANCE,
    RIDGE,
    ROUNDING,
    TIE_TOLERANCE,
)


def _rotation(factors: Factors, tested: list[int]) -> tuple[Array, float]:
    """Turn the basis Q so that its last columns span x̃. Also give the length of the last x̃."""
    others = [j for j in range(len(factors.names)) if j not in tested]
    rotation, triangle = np.linalg.qr(factors.R[:-1, others + tested])
    return rotation * np.sign(triangle.diagonal()), abs(triangle[-1, -1])


def contrasts_to_test(factors: Factors, tested: list[int]) -> Array:
    """Orthonormal contrasts that are all zero exactly when the tested coefficients are."""
    return _rotation(factors, tested)[0][:, -len(tested) :].T


class FreedmanLane:
    """The test of the columns `tested`, after removing the means of each of the `groups`.

    Shuffles within groups keep each group's mean, so those means are no evidence. The rows of all
    arrays are sorted by group. To shuffle all rows together, pass them as one group. Flipping signs
    keeps no mean, so for that pass None.
    """

    def __init__(
        self, factors: Factors, tested: list[int], groups: Units | None, statistic: str
    ) -> None:
        self.statistic, n, q = statistic, len(factors.design.y), len(tested)
        self.labels = factors.design.rows
        classical = "t" if q == 1 else "F"
        names = {"cautious": classical, "t": classical, "robust": "robust score"}
        self.method = names.get(statistic, statistic)
        rotation, x_length = _rotation(factors, tested)
        basis = factors.Q @ rotation
        if np.sum(basis[:, :-q].sum(axis=0) ** 2) < n * (1 - LEVERAGE_TOLERANCE):
            raise ValueError("Shuffling keeps the mean of y, so the model needs an intercept.")
        table = np.column_stack([basis, factors.design.y - factors.centre[-1]])
        if groups:
            means = groups.sums(table) / groups.lengths[:, None]
            table = table[groups.order] - np.repeat(means, groups.lengths, axis=0)
        self.Z = _orthonormal(table[:, : -q - 1])
        rest = table[:, -q - 1 :] - self.Z @ (self.Z.T @ table[:, -q - 1 :])
        self.X = _orthonormal(rest[:, :-1])
        self.df = n - (groups.count if groups else 0) - self.Z.shape[1] - self.X.shape[1]
        self.varies_within = self.X.shape[1] == q and self.df > 0
        if self.X.shape[1] == q == 1:
            self.X *= np.sign(self.X[:, 0] @ rest[:, 0])
        self.x_length = x_length * np.linalg.norm(rest[:, 0])

        self.e_length = float(np.sqrt(factors.zero_if_rounding(rest[:, -1] @ rest[:, -1])))
        self.e = rest[:, -1] / (self.e_length or np.inf)  # At length 1, no statistic has units.
        self.products = Products(self.X) if statistic == "robust" else None
        # Statistics this close differ only by the rounding in the data, and so are ties.
        rounding = factors.basis_error + factors.residual_rounding / (self.e_length or np.inf)
        self.tolerance = (TIE_TOLERANCE + rounding / 4) * (n**0.5 if self.products else 1)

    def within_groups(self, groups: Units, clustered: bool) -> tuple[Sample, Array]:
        """The model with a term for each group, and the contrasts to test in it."""
        codes, Q = groups.codes[groups.order], np.hstack([self.X, self.Z])
        if not clustered:  # Leverages of single rows must include the groups' own terms.
            Q = np.hstack([Q, np.eye(groups.count)[codes] / np.sqrt(groups.lengths)])
        coordinates, units = self.e @ Q, Units.groups(codes) if clustered else None
        residuals = self.e - Q @ coordinates
        sample = Sample(Q, coordinates, residuals, self.df, self.labels[groups.order], units)
        return sample, np.eye(self.X.shape[1], Q.shape[1])  # The first columns of Q span x̃.

    def evidence(self, e: Array) -> Array:
        """For each row of shuffled residuals, a bounded number that ranks as the statistic does."""
        scores, along_others = e.dot(self.X), e.dot(self.Z)
        if self.products is not None:
            n, e = e.shape[1], e - along_others @ self.Z.T
            meats = self.products.gram(e**2) * n
            if scores.shape[1] == 1:
                return scores[:, 0] * np.sqrt(n / (meats[:, 0, 0] + RIDGE))
            return np.sqrt(n * np.abs(np.vecdot(scores, times(invert(meats)[0], scores))))
        size = scores[:, 0] if scores.shape[1] == 1 else np.linalg.norm(scores, axis=1)
        if self.statistic == "slope":
            return size
        # This is the partial correlation. The t, the F and the partial R² all rise with it.
        return size / np.sqrt(np.maximum(1 - np.vecdot(along_others, along_others), RIDGE))

    def values(self, evidence: Array) -> Array:
        """The statistic itself."""
        q = self.X.shape[1]
        evidence = np.where(np.abs(evidence) <= TIE_TOLERANCE, 0.0, evidence)
        if self.statistic == "slope":
            return evidence * self.e_length / self.x_length
        if self.statistic == "r2":
            return evidence**2
        if self.statistic != "robust":
            unexplained = np.where(1 - evidence**2 > 3 * ROUNDING, 1 - evidence**2, 0)
            with np.errstate(divide="ignore"):
                evidence = evidence * np.sqrt(self.df / q / unexplained)
        return evidence if q == 1 else evidence**2


def fit_of_means(
    factors: Factors, tested: list[int], groups: Units
) -> tuple[Factors, list[int]] | None:
    """A fit with one row for each group, and the positions of the tested columns in it.

    It is None if a tested column varies within the groups, because such a fit would lose it.
    """
    X, first = factors.design.X, int(factors.design.intercept)
    constant = np.flatnonzero(groups.constant_columns(X))
    if not np.isin(tested, constant + first).all():
        return None
    if groups.count <= len(constant) + 1:
        raise ValueError(
            f"{groups.count} groups are too few to test this, because the model already spends "
            f"{len(constant) + 1} coefficients on differences between them. Test a term that "
            "varies within the groups, or leave out groups."
        )
    # This is each group's mean response, without the effects of whatever varies within groups.
    per_group = X[groups.order[groups.starts]][:, constant]
    means = per_group @ factors.coef[constant + first]
    means += groups.sums(factors.residuals) / groups.lengths
    positions = (np.searchsorted(constant + first, tested) + 1).tolist()
    return Factors(from_arrays(per_group, means, True, "raise")), positions


def _orthonormal(table: Array) -> Array:
    """An orthonormal basis for columns of length at most 1, without those that have vanished."""
    squares, vectors = np.linalg.eigh(table.T @ table)
    kept = squares > ORTHOGONALITY_TOLERANCE
    return table @ (vectors[:, kept] / np.sqrt(squares[kept]))
