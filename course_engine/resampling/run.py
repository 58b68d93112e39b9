"""Run a scheme's batches, and collect how far each estimate moves in each resample.

The resamples are not stored. They are drawn again from the seed whenever they are needed.
"""

from collections.abc import Callable

import numpy as np

from course_engine import batches, randomness
from course_engine.inputs.validation import Array
from course_engine.resampling.plan import Plan
from course_engine.resampling.scheme import Batch, Scheme, UnfittableError
from course_engine.tolerances import NEGLIGIBLE_SHARE


def shifts_of(scheme: Scheme, plan: Plan, contrasts: Array) -> Array:
    """Every shift b* − b, with a row for each resample and a column for each estimate."""
    return _collect(scheme, plan, lambda batch: batch.shifts @ contrasts.T)


def studentized(scheme: Scheme, plan: Plan, contrasts: Array) -> tuple[Array, Array, Array]:
    """Every shift b* − b, the SE of each estimate, and every SE*.

    For an estimate that the scheme cannot judge, SE is zero and SE* is infinite. It then adds
    nothing to a margin, or to the largest t* of a resample.
    """
    judged, count = scheme.can_judge(contrasts), len(contrasts)
    judged_se, errors_of = scheme.standard_errors(contrasts[judged])

    def shifts_and_errors(batch: Batch) -> Array:
        both = np.full((len(batch.shifts), 2, count), np.inf)
        both[:, 0] = batch.shifts @ contrasts.T
        if judged.any():
            both[:, 1, judged] = errors_of(batch)
        return both

    both = _collect(scheme, plan, shifts_and_errors)
    shifts, errors, se = both[:, 0].copy(), both[:, 1], np.zeros(count)
    se[judged] = judged_se
    # If a resample shows no noise, its t* must not be a ratio of two rounding errors.
    zero = NEGLIGIBLE_SHARE * np.sqrt(scheme.sample.variance) * np.hypot.reduce(contrasts, axis=1)
    noiseless = errors <= zero
    errors[noiseless] = 0
    shifts[noiseless & (np.abs(shifts) <= zero)] = 0
    return shifts, se, errors


def _collect(scheme: Scheme, plan: Plan, measure: Callable[[Batch], Array]) -> Array:
    """Draw every batch, and stack what `measure` makes of the resamples that can be fitted."""

    def work(job: tuple[int, int]) -> Array:
        number, size = job
        return measure(scheme.draw(randomness.generator(plan.seed, number), size))

    jobs = batches.split(plan.total, scheme.width)
    rows = np.concatenate(batches.on_threads(work, jobs, plan.n_jobs))
    # Any scheme that we chose ourselves has passed a trial, so its failures are rare.
    if plan.scheme == "pairs" and (failed := 1 - len(rows) / plan.total) > batches.MAX_FAILURES:
        raise UnfittableError(f"{failed:.1%} of the resamples cannot be fitted.")
    return rows


def capped_at_t1(t: Array) -> Array:
    """Lower each column's values, where needed, to the same quantiles of |t| with df = 1."""
    caps = np.tan(np.pi / 2 * np.arange(1, len(t) + 1) / (len(t) + 1))
    capped = t.copy()
    for j in np.flatnonzero((np.sort(t, axis=0) > caps[:, None]).any(axis=0)):
        order = np.argsort(t[:, j], kind="stable")
        capped[order, j] = np.minimum(t[order, j], caps)
    return capped
