"""The errors of a model on rows that were left out of its fit.

Least squares needs no refit. Fitting the training rows' residuals to the orthonormal basis Q gives
the change from the full fit. A row that the training rows cannot predict gets the error NaN.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from course_engine.batches import with_progress
from course_engine.blas import one_blas_thread
from course_engine.fitting.qr import DependentColumn, Factors, triangle
from course_engine.inputs.design import Design
from course_engine.inputs.folds import Folds
from course_engine.inputs.recipe import Recipe
from course_engine.inputs.validation import Array
from course_engine.refits import refits
from course_engine.tolerances import (
    NEGLIGIBLE_SHARE,
    RANK_TOLERANCE,
    SHORTCUT_TOLERANCE,
)


def by_refitting(recipe: Recipe, design: Design, folds: Folds, n_jobs: int | None) -> Array:
    """The errors of any model, in the order of `folds.tested`."""
    X, y = design.X, design.y
    jobs = ((X[folds.train(i)], y[folds.train(i)], X[folds.test(i)]) for i in range(len(folds)))
    predictions = refits(recipe.fit_and_predict, jobs, len(folds), n_jobs, allowed=0)
    return y[folds.tested] - np.concatenate(predictions)


class LeastSquares:
    """The errors of one least-squares model on any of the given folds."""

    def __init__(self, factors: Factors, folds: Folds) -> None:
        self.design, self.folds, self.factors = factors.design, folds, factors
        self.own_term, levels = own_term(self.design, folds.groups)
        if self.own_term:
            # Subtracting each level's means gives the slopes that the term itself would give.
            common = self.design.select(_common_terms(self.design, self.own_term))
            X, y = _demeaned(common.X, levels), _demeaned(common.y[:, None], levels)[:, 0]
            self.design, self.factors = common, Factors(replace(common, X=X, y=y, intercept=True))

    def all_errors(self) -> Array:
        """The errors on every fold, in the order of `folds.tested`."""
        folds = self.folds
        with one_blas_thread():
            if folds.trains is None and len(folds) == len(self.design.y) and not self.own_term:
                return self._leave_one_out()
            each = map(self.errors, range(len(folds)))
            return np.concatenate(list(with_progress(each, len(folds))))

    def errors(self, fold: int) -> Array:
        """The errors on one fold."""
        factors, test = self.factors, self.folds.test(fold)
        held, errors = factors.Q[test], factors.residuals[test]
        shift, unknown = self._shift(fold, held)
        if self.own_term:  # A new group is predicted by ŷ = ȳ + (x − x̄)·b, from the training rows.
            train, X, y = self.folds.train(fold), self.design.X, self.design.y
            distances = X[test] - X[train].mean(axis=0)
            held = factors.coordinates(distances)
            errors = y[test] - y[train].mean() - factors.predict(distances)
        errors = errors - held @ shift
        if len(unknown):
            outside = np.linalg.norm(held @ unknown.T, axis=1)
            errors[outside > NEGLIGIBLE_SHARE * np.linalg.norm(held, axis=1)] = np.nan
        return errors

    def _shift(self, fold: int, held: Array) -> tuple[Array, Array]:
        """How the fit moves without a fold, and the directions that it then leaves unknown."""
        Q, e = self.factors.Q, self.factors.residuals
        if self.folds.trains is None:
            # QᵀQ = I and Qᵀe = 0, so sums over all other rows follow from sums over the fold.
            gram = np.eye(Q.shape[1]) - held.T @ held
            root, shift, failed = lapack.dposv(gram, -(e[self.folds.test(fold)] @ held))
            if not failed and root.diagonal().min() ** 2 > SHORTCUT_TOLERANCE:
                return shift, np.empty(0)
        train = self.folds.train(fold)
        R = triangle(np.column_stack([Q[train], e[train]]))
        left, sizes, right = np.linalg.svd(R[:, :-1])
        rank = np.sum(sizes > RANK_TOLERANCE + self.factors.basis_error)
        return (R[:, -1] @ left[:, :rank] / sizes[:rank]) @ right[:rank], right[rank:]

    def _leave_one_out(self) -> Array:
        """e/(1 − h) for each row. Where 1 − h is too small to divide by, the row is refitted."""
        Q, rows = self.factors.Q, self.folds.tested
        one_minus_leverage = 1 - np.einsum("ij,ij->i", Q, Q)[rows]
        errors = self.factors.residuals[rows] / np.maximum(one_minus_leverage, SHORTCUT_TOLERANCE)
        for fold in np.flatnonzero(one_minus_leverage < SHORTCUT_TOLERANCE).tolist():
            # The only row of a level moves no other row's fitted value, and needs no refit.
            on_others = np.linalg.norm(np.delete(Q @ Q[rows[fold]], rows[fold]))
            alone = on_others <= RANK_TOLERANCE + self.factors.basis_error
            errors[fold] = np.nan if alone else self.errors(fold)[0]
        return errors


def own_term(design: Design, groups: Array | None) -> tuple[str, Array]:
    """The category whose every level lies inside one group, if any, and each row's level."""
    for term, columns in design.terms.items():
        count = len(columns) + design.intercept
        if groups is not None and count > groups.max():
            levels = np.unique(design.X[:, columns], axis=0, return_inverse=True)[1].ravel()
            if levels.max() + 1 == count == len(np.unique(groups * count + levels)):
                return term, levels
    return "", np.empty(0)


def _common_terms(design: Design, own: str) -> list[str]:
    """The terms that all groups share. In x * firm, x then takes the firms' average slope."""
    contains = design.contains()
    own_slope = contains[:, list(design.terms).index(own)] & (contains.sum(axis=1) > 1)
    return [term for i, term in enumerate(design.terms) if term != own and not own_slope[i]]


def _demeaned(table: Array, levels: Array) -> Array:
    table = table - table.mean(axis=0)
    sums = np.zeros((levels.max() + 1, table.shape[1]))
    np.add.at(sums, levels, table)
    return table - (sums / np.bincount(levels)[:, None])[levels]


def fit_to_rows(design: Design, rows: Array) -> Factors:
    """Fit some of the rows, without the columns that these rows cannot tell apart."""
    design = design.on_rows(rows)
    empty = ~design.X.any(axis=0)
    design = design.without_columns(np.flatnonzero(empty).tolist())
    if len(rows) <= len(design.columns) + design.intercept:
        raise ValueError(
            f"The search cannot be repeated on a fold's {len(rows)} training rows, because it has "
            f'{len(design.columns)} candidate columns. Use more folds, or folds="loo".'
        )
    while True:
        try:
            return Factors(design)
        except DependentColumn as error:
            design = design.without_columns([error.column])
