"""The arithmetic of a prediction interval, and of the warning that a new case is out of range."""

import numpy as np

from course_engine.inputs.design import Design
from course_engine.inputs.validation import Array
from course_engine.tolerances import SCORE_TOLERANCE

CELLS_AT_ONCE = 2**18  # New cases are taken a few at a time, so that the memory stays small.


def margins(cases: Array, basis: Array, errors: Array, m: int) -> Array:
    """How far each interval reaches below its ŷ, in the first row, and above it, in the second.

    `cases` and `basis` hold the new and the fitted rows in the basis Q. `errors` holds the rᵢ.
    """
    reach = np.full((2, len(cases)), np.inf)
    if m <= len(errors):
        step = max(CELLS_AT_ONCE // len(errors), 1)
        for start in range(0, len(cases), step):
            some = slice(start, start + step)
            moves = (cases[some] @ basis.T) * errors  # These are the ŷ − ŷᵢ.
            reach[0, some] = np.partition(np.abs(errors) + moves, m - 1)[:, m - 1]
            reach[1, some] = np.partition(np.abs(errors) - moves, m - 1)[:, m - 1]
    return reach


def out_of_range(design: Design, X: Array) -> Array:
    """Which new cases have a predictor below its smallest or above its largest fitted value."""
    margin = SCORE_TOLERANCE * np.ptp(design.X, axis=0)
    outside = (design.X.min(axis=0) - margin > X) | (design.X.max(axis=0) + margin < X)
    variables = design.variables()
    for j in np.flatnonzero(outside.any(axis=0)):
        # x² can be smaller than ever for an x in mid-range. So a computed column counts only if
        # it keeps the order of a variable, as log(x) does.
        if design.columns[j] not in variables:
            steps = (
                np.diff(design.X[np.argsort(values.to_numpy()), j])
                for _, values in variables.select_dtypes(exclude="category").items()
            )
            outside[:, j] &= any((step >= 0).all() or (step <= 0).all() for step in steps)
    return outside.any(axis=1)
