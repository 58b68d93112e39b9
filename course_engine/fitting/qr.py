"""The linear algebra under every fit: one QR factorisation, and the basis that it gives.

With A = [1, X] = QR, the columns of Q are an orthonormal basis for the fitted values. Everything
downstream works with Q, where units, offsets and correlated predictors can do no harm.
"""

from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from scipy.linalg import blas, lapack

from course_engine.batches import BATCH_ELEMENTS, on_threads
from course_engine.blas import one_blas_thread
from course_engine.inputs.design import Design
from course_engine.inputs.validation import Array
from course_engine.names import listing
from course_engine.tolerances import NEGLIGIBLE_SHARE, ORTHOGONALITY_TOLERANCE, ROUNDING

MAX_COLUMNS = 2_000
MAX_CELLS = 1_000_000_000


class DependentColumn(ValueError):
    """A column of X repeats earlier ones. `column` is its position."""

    column: int


def require_size(rows: int, columns: int) -> None:
    """Refuse a model too large to hold."""
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise ValueError(
            f"This model has {columns:,} columns and {rows:,} rows; the limits are {MAX_COLUMNS:,} "
            f"columns and {MAX_CELLS:,} cells. Merge levels, drop interactions or sample the rows."
        )


def require_rows(rows: int) -> None:
    """Refuse a table on which no model at all can be fitted and judged."""
    if rows < 2:
        raise ValueError(f"Too few rows: only {rows} complete, and the model needs more.")


def triangle(table: Array) -> Array:
    """The R of table = QR."""
    k = min(table.shape)
    return np.triu(lapack.dgeqrt(min(k, 8), table, overwrite_a=True)[0][:k])


@lru_cache(64)
def _index(*names: str) -> pd.Index:
    """Building an index takes a third as long as a small fit, and simulations reuse the names."""
    return pd.Index(names)


class Factors:
    """The triangle R of the centred table [1, X, y], and the least-squares solution in it."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.names = ["Intercept"] * design.intercept + design.columns
        n, k = len(design.y), len(self.names)
        if k == 0:
            raise ValueError("The model is empty: give it an intercept or a predictor.")
        if n <= k:
            raise ValueError(
                f"Too few rows: {n} cannot estimate the noise and {k} coefficients "
                f"({listing(self.names)}). Add rows or drop terms."
            )
        require_size(n, k)
        self.df = n - k
        # Centring removes large offsets before they cost digits.
        self.centre = np.zeros(k + 1)
        if design.intercept:
            self.centre[1:k], self.centre[k] = design.X.sum(axis=0) / n, design.y.sum() / n
        # Stacking the triangles of blocks of rows gives a small table with the same R.
        step = max(BATCH_ELEMENTS // (k + 1), 8 * k)
        blocks = [slice(i, i + step) for i in range(0, n, step)]
        with one_blas_thread(n * k):
            parts = on_threads(self._triangle, blocks)
            self.R = triangle(np.vstack(parts)) if len(parts) > 1 else parts[0]
            self._inspect()
            self._solve(blocks)

    def _centred(self, X: Array, extra: int = 0) -> Array:
        first, k = int(self.design.intercept), len(self.names)
        table = np.empty((len(X), k + extra), order="F")
        table[:, :first] = 1
        np.subtract(X, self.centre[first:k], out=table[:, first:k])
        return table

    def _triangle(self, rows: slice) -> Array:
        table = self._centred(self.design.X[rows], extra=1)
        table[:, -1] = self.design.y[rows] - self.centre[-1]
        return triangle(table)

    def _inspect(self) -> None:
        """Solve R for every column, y included, and refuse predictors that repeat each other."""
        R, k, n = self.R, len(self.names), len(self.design.y)
        spread = np.hypot.reduce(R, axis=0)
        size = spread + abs(self.centre) * n**0.5
        for name, value in zip([*self.names, self.design.response], size.tolist(), strict=True):
            if value and not 1e-100 < value < 1e100:
                raise ValueError(f"{name!r} is too large or too small to square. Change its units.")
        # Column j of `mixtures` is the mix of earlier columns that comes closest to column j, and
        # R[j, j] is what that mix misses. A miss no larger than the rounding in the mix is zero.
        diagonal = R.diagonal()
        unit = R / (diagonal + (diagonal == 0))[:, None]
        unit.flat[:: k + 2] = 1
        mixtures = lapack.dtrtri(unit, unitdiag=True)[0]
        noise = (size * ROUNDING).dot(abs(mixtures))
        pairs = list(zip(abs(diagonal[:k]).tolist(), noise.tolist(), strict=False))
        for j, (miss, rounding) in enumerate(pairs):
            if miss <= rounding:
                raise self._dependence(j, abs(mixtures[:, j]) * spread)
        # This is the largest relative error that rounding in X can cause in a column of Q.
        self.basis_error = max(rounding / miss for miss, rounding in pairs)
        self.residual_rounding = float(noise[k])  # Residuals shorter than this are zero.
        self.rss = self.zero_if_rounding(diagonal[k] ** 2)
        self.inverse, self.slopes = mixtures[:k, :k] / diagonal[:k], -mixtures[:k, k]

    def _leftover(self, rows: slice) -> Array:
        """What the residuals of these rows still have along each basis vector."""
        table = self._centred(self.design.X[rows])
        residuals = (self.design.y[rows] - self.centre[-1]) - table @ self.slopes
        return residuals.dot(self._in_basis(table))

    def _solve(self, blocks: list[slice]) -> None:
        k = len(self.names)
        # Fitting the residuals once more wins back a digit that rounding took.
        refinement = self.inverse @ sum(on_threads(self._leftover, blocks))
        # Row j of `contrasts` turns coordinates in the basis Q into coefficient j.
        self.contrasts, self.coef = self.inverse.copy(), self.slopes + refinement
        if self.design.intercept:
            self.contrasts[0] -= self.centre[:k] @ self.inverse
            self.coef[0] += self.centre[k] - self.centre[:k] @ self.slopes
            self.coef[0] -= self.centre[:k] @ refinement
        self.lengths = np.hypot.reduce(self.contrasts, axis=1)
        if self.rss == 0:
            self.coef[np.abs(self.coef) <= self.residual_rounding * self.lengths] = 0

    def _dependence(self, j: int, shares: Array) -> ValueError:
        first = int(self.design.intercept)
        partners = [
            self.names[i] for i in range(first, j) if shares[i] > NEGLIGIBLE_SHARE * shares.max()
        ]
        what = f"an exact combination of {listing(map(repr, partners))}" if partners else "constant"
        error = DependentColumn(
            f"{self.names[j]!r} is {what}, so its effect cannot be told apart. Leave it out."
        )
        error.column = j - first
        return error

    def named(self, values: Array) -> pd.Series:
        """One value for each coefficient, under its name."""
        return pd.Series(values.copy(), index=_index(*self.names).view(), copy=False)

    def zero_if_rounding(self, squares: float) -> float:
        """A sum of squares, with mere rounding noise set to zero so that it never ranks models."""
        return float(squares) if squares > self.residual_rounding**2 else 0.0

    def rss_of(self, columns: list[int]) -> float:
        """The RSS with only these columns of X. It needs R alone, not the rows."""
        first = int(self.design.intercept)
        chosen = [*range(first), *(j + first for j in columns), -1]
        return self.zero_if_rounding(triangle(self.R[:, chosen])[-1, -1] ** 2)

    def predict(self, X: Array) -> Array:
        """Fitted values at the rows of X."""
        return self._centred(X) @ self.slopes + self.centre[-1]

    def coordinates(self, X: Array) -> Array:
        """The rows of X in the basis Q."""
        return self._in_basis(self._centred(X))

    def _in_basis(self, table: Array) -> Array:
        return blas.dtrsm(1.0, self.R[:-1, :-1], table, side=1, overwrite_b=True)

    @cached_property
    def Q(self) -> Array:
        """The orthonormal basis itself, one row per case."""
        with one_blas_thread(len(self.design.y) * len(self.names)):
            Q = self.coordinates(self.design.X)
            # Nearly dependent columns leave Q a little skew, and a second pass straightens it.
            if self.basis_error > ORTHOGONALITY_TOLERANCE:
                Q = blas.dtrsm(1.0, np.linalg.cholesky(Q.T @ Q).T, Q, side=1, overwrite_b=True)
            return Q

    @cached_property
    def residuals(self) -> Array:
        """y − ŷ, worked out on centred data so that an offset in y costs nothing."""
        if self.rss == 0:
            return np.zeros(len(self.design.y))
        with one_blas_thread(self.Q.size):
            return (self.design.y - self.centre[-1]) - self.Q @ self.R[:-1, -1]
