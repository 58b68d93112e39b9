"""Run a scheme's batches, and collect how far each estimate moves in each resample.

The resamples are not stored. They are drawn again from the seed whenever they are needed.
"""

import numpy as np

from course_engine import batches, randomness
from course_engine.inputs.validation import Array
from course_engine.resampling.plan import Plan
from course_engine.resampling.scheme import Scheme, UnfittableError
from course_engine.tolerances import NEGLIGIBLE_SHARE


def refit(scheme: Scheme, plan: Plan, contrasts: Array, wanted: Array) -> tuple[Array, ...]:
    """Every shift b* − b, the SE of each estimate, and every SE*, with a row for each resample.

    Standard errors are worked out only where `wanted` is true. Elsewhere SE is zero and SE* is
    infinite, so that those estimates add nothing to a margin or to a largest t*.
    """
    wanted_se, errors_of = scheme.standard_errors(contrasts[wanted])

    def work(job: tuple[int, int]) -> tuple[Array, Array]:
        number, size = job
        batch = scheme.draw(randomness.generator(plan.seed, number), size)
        errors = np.full((len(batch.shifts), len(contrasts)), np.inf)
        if wanted.any():
            errors[:, wanted] = errors_of(batch)
        return batch.shifts @ contrasts.T, errors

    parts = batches.on_threads(work, batches.split(plan.total, scheme.width), plan.n_jobs)
    shifts, errors = (np.concatenate(part) for part in zip(*parts, strict=True))
    # Any scheme that we chose ourselves has passed a trial, so its failures are rare.
    if plan.scheme == "pairs" and (failed := 1 - len(shifts) / plan.total) > batches.MAX_FAILURES:
        raise UnfittableError(f"{failed:.1%} of the resamples cannot be fitted.")

    # If a resample shows no noise, its t* must not be a ratio of two rounding errors.
    zero = NEGLIGIBLE_SHARE * np.sqrt(scheme.sample.variance) * np.hypot.reduce(contrasts, axis=1)
    noiseless = errors <= zero
    errors[noiseless] = 0
    shifts[noiseless & (np.abs(shifts) <= zero)] = 0
    se = np.zeros(len(contrasts))
    se[wanted] = wanted_se
    return shifts, se, errors


def capped_at_t1(t: Array) -> Array:
    """Lower each column's values, where needed, to the same quantiles of |t| with df = 1."""
    caps = np.tan(np.pi / 2 * np.arange(1, len(t) + 1) / (len(t) + 1))
    capped = t.copy()
    for j in np.flatnonzero((np.sort(t, axis=0) > caps[:, None]).any(axis=0)):
        order = np.argsort(t[:, j], kind="stable")
        capped[order, j] = np.minimum(t[order, j], caps)
    return capped
