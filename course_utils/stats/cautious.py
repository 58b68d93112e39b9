"""The default rule: work out the answer for even and for uneven noise, and take the more cautious.

Neither answer is safe alone. The formula for even noise is too confident if the rows that decide
the estimate are the noisiest. The bootstrap-t allows uneven noise, but judges each part of the
data by its own residuals. So it is too confident if a small group happens not to show its rare
large values. Each covers the other's weakness. Angrist and Pischke suggest the like for standard
errors.

Two details protect the bootstrap-t when a few rows or groups decide the estimate. With groups or
with the wild scheme, its interval is never shorter than that of `for_uneven_noise`. With the wild
scheme, t* is also capped at Student's t with one degree of freedom, the widest that there is.

References
----------
Angrist and Pischke (2009), Mostly Harmless Econometrics, section 8.1.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import ndtr

from course_engine.batches import generator
from course_engine.inputs.validation import Array
from course_engine.resampling.sample import Sample
from course_engine.resampling.scheme import Run
from course_utils.stats.intervals import BootstrapT, Draws, StudentT
from course_utils.stats.standard_errors import Covariance, for_even_noise, for_uneven_noise

NORMAL_DRAWS = 4_000  # They give a simultaneous interval's width to about 1%.


def separately(run: Run, method: str, estimate: Array, contrasts: Array) -> Draws:
    """Resample some estimates, and prepare what `method` needs for the interval of each."""
    scheme, sample = run.scheme, run.scheme.sample
    judged = scheme.can_judge(contrasts)
    jackknife = partial(scheme.jackknife_of, contrasts)
    if method not in ("cautious", "studentized"):
        return Draws(estimate, run.resample(contrasts, contrasts[:0])[0], jackknife, judged)

    shifts, judged_se, errors = run.resample(contrasts, contrasts[judged])
    se, t = np.zeros(len(contrasts)), np.zeros_like(shifts)
    se[judged] = judged_se
    judged_t = run.t_values(shifts[:, judged], errors, np.hypot.reduce(contrasts[judged], axis=1))
    t[:, judged] = _capped(run, judged_t) if method == "cautious" else judged_t
    even = floor = None
    if method == "cautious":
        even = _by_formula(for_even_noise, sample, contrasts, np.ones_like(judged))
        if _needs_floor(run):
            floor = _by_formula(for_uneven_noise, sample, contrasts, judged)
    elif scheme.name == "wild":  # The plain bootstrap-t has a simpler floor: q is at least t.
        floor = StudentT(se, np.array(sample.unit_count - 1 if sample.groups else sample.df))
    return Draws(estimate, shifts, jackknife, judged, even, BootstrapT(se, t), floor)


def uneven_p_value(run: Run, contrasts: Array, coordinates: Array) -> float:
    """The p-value for uneven noise, of the claim that several orthonormal contrasts are all zero.

    `coordinates` is the fit in the basis Q. The statistic is t = √(Σb²/ΣSE²), which for one
    contrast is the usual |b|/SE. It is the same for every way of coding a category.
    """
    sample = run.scheme.sample
    if not run.scheme.can_judge(contrasts).all():
        contrasts = sample.judgeable_part(contrasts)
    if not len(contrasts):
        return 1.0
    size = np.linalg.norm(contrasts @ coordinates, axis=0, keepdims=True)
    shifts, se, errors = (
        np.linalg.norm(each, axis=-1, keepdims=True) for each in run.resample(contrasts, contrasts)
    )
    p = BootstrapT(se, _capped(run, run.t_values(shifts, errors, np.ones(1)))).p_value(size).item()
    if _needs_floor(run):
        return max(p, for_uneven_noise(sample, contrasts).p_value(size.item()))
    return p


def pointwise_level(contrasts: Array, level: float) -> float:
    """The level that each of several intervals needs, so that all hold together at `level`."""
    lengths = np.hypot.reduce(contrasts, axis=1)
    normal = generator(0, 0).normal(size=(contrasts.shape[1], NORMAL_DRAWS))
    largest = np.zeros(NORMAL_DRAWS)
    for contrast, length in zip(contrasts[lengths > 0], lengths[lengths > 0], strict=True):
        largest = np.maximum(largest, np.abs(contrast @ normal) / length)
    return max(level, 2 * ndtr(np.quantile(largest, level)) - 1)


def _needs_floor(run: Run) -> bool:
    return run.scheme.name == "wild" or run.scheme.sample.groups is not None


def _capped(run: Run, t: Array) -> Array:
    """Two or three residuals have so few patterns of signs that SE* is often nearly zero."""
    if run.scheme.name != "wild":
        return t
    caps = np.tan(np.pi / 2 * np.arange(1, len(t) + 1) / (len(t) + 1))  # The quantiles of |t₁|.
    capped = t.copy()
    for j in np.flatnonzero((np.sort(t, axis=0) > caps[:, None]).any(axis=0)):
        order = np.argsort(t[:, j], kind="stable")
        capped[order, j] = np.minimum(t[order, j], caps)
    return capped


def _by_formula(
    formula: Callable[[Sample, Array], Covariance], sample: Sample, contrasts: Array, wanted: Array
) -> StudentT:
    se, df = np.zeros(len(contrasts)), np.ones(len(contrasts))
    for j in np.flatnonzero(wanted):
        length = np.hypot.reduce(contrasts[j]) or 1  # At length 1, no square can overflow.
        covariance = formula(sample, contrasts[[j]] / length)
        se[j], df[j] = length * covariance.se, covariance.df
    return StudentT(se, df)
