"""The limits of many predictions at once, each alone or so that all hold together."""

from collections.abc import Iterable

import numpy as np
from scipy.special import ndtr

from course_engine.inputs.validation import Array
from course_engine.randomness import generator
from course_utils.stats.intervals import BootstrapT, ratio
from course_utils.stats.results.draws import Draws

BAND_CELLS = 2**22  # This many resamples times points are held in memory at once.
NORMAL_DRAWS = 4_000  # They give a simultaneous interval's width to about 1%.


def divide(points: int, resamples: int) -> list[slice]:
    """Divide the points into parts whose draws fit in memory."""
    step = max(BAND_CELLS // max(resamples, 2048), 1)
    return [slice(start, start + step) for start in range(0, points, step)]


def pointwise(parts: Iterable[Draws], method: str, level: float) -> Array:
    """The estimate, low and high of intervals that each hold alone, one interval in each row."""
    return np.hstack([[draws.estimate, *draws.limits(method, level)] for draws in parts]).T


def simultaneous(parts: Iterable[Draws], level: float, each_level: float) -> Array:
    """The estimate, low and high of intervals that all hold together, one interval in each row.

    They are bootstrap-t intervals whose q comes from the largest t* of each resample. Without
    standard errors, the standard deviation of the draws takes their place. An interval from a
    formula is used at the higher level `each_level`.
    """
    columns, largest = [], np.zeros(1)
    for draws in parts:
        spread = np.where(draws.judged, draws.shifts.std(axis=0), 0)
        own = draws.bootstrap_t or BootstrapT(spread, ratio(draws.shifts * draws.judged, spread))
        largest = np.maximum(largest, own.t.max(axis=1))
        formulas = [answer.margin(each_level) for answer in (draws.even, draws.floor) if answer]
        least = np.max([np.where(draws.judged, 0, np.inf), *formulas], axis=0)
        columns.append([draws.estimate, own.se, least])
    estimate, se, least = np.hstack(columns)
    margin = np.maximum(BootstrapT(se, largest[:, None]).margin(level), least)
    return np.column_stack([estimate, estimate - margin, estimate + margin])


def level_of_each(contrasts: Array, level: float) -> float:
    """The level that each of several intervals needs, so that all hold together at `level`."""
    lengths = np.hypot.reduce(contrasts, axis=1)
    normal = generator(0, 0).normal(size=(contrasts.shape[1], NORMAL_DRAWS))
    largest = np.zeros(NORMAL_DRAWS)
    for contrast, length in zip(contrasts[lengths > 0], lengths[lengths > 0], strict=True):
        largest = np.maximum(largest, np.abs(contrast @ normal) / length)
    return max(level, 2 * ndtr(np.quantile(largest, level)) - 1)
