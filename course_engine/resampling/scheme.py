"""What every bootstrap scheme for least squares provides, and how its batches are run.

No resample is refitted. A resample moves the fit by a short vector δ in the basis Q, and an
estimate with the contrast c then moves by cᵀδ. A whole batch of δ takes a few matrix products.
"""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from course_engine import batches
from course_engine.inputs.validation import Array
from course_engine.resampling.sample import Sample
from course_engine.tolerances import NEGLIGIBLE_SHARE


class Batch(NamedTuple):
    """The δ of each resample that could be fitted, and what its standard errors are made from."""

    shifts: Array
    parts: tuple[Array, ...]


class UnfittableError(ValueError):
    """Too many resamples cannot be fitted."""


class Scheme:
    """A way to draw resamples of a sample."""

    name: ClassVar[str]

    def __init__(self, sample: Sample) -> None:
        self.sample, self.Q, self.e = sample, sample.Q, sample.residuals
        self.n, self.k = self.Q.shape
        self.width = max(self.n, self.k**2)  # The number of floats that one resample needs.

    def draw(self, rng: Generator, size: int) -> Batch:
        """Draw `size` resamples."""
        raise NotImplementedError

    def standard_errors(self, contrasts: Array) -> tuple[Array, Callable[[Batch], Array]]:
        """The standard errors in the data, and a function that gives them for each resample."""
        raise NotImplementedError

    def jackknife(self) -> Array:
        """The δ from leaving out each unit."""
        return self.sample.jackknife()

    def jackknife_of(self, contrasts: Array) -> Array:
        """How far each estimate moves when each unit is left out."""
        return self.jackknife() @ contrasts.T

    def can_judge(self, contrasts: Array) -> Array:
        """Which estimates this scheme can give an interval for."""
        return self.sample.can_judge(contrasts)


class Run(NamedTuple):
    """The resamples of one bootstrap. They are not stored, but drawn again from the seed."""

    scheme: Scheme
    total: int
    seed: int
    n_jobs: int | None

    def resample(self, shown: Array, studentized: Array) -> tuple[Array, Array, Array]:
        """The shifts of the contrasts `shown`, then the SE and every SE* of those `studentized`."""
        se, errors_of = self.scheme.standard_errors(studentized)

        def work(job: tuple[int, int]) -> tuple[Array, Array]:
            batch = self.scheme.draw(batches.generator(self.seed, job[0]), job[1])
            errors = errors_of(batch) if len(studentized) else batch.shifts[:, :0]
            return batch.shifts @ shown.T, errors

        parts = batches.on_threads(work, batches.split(self.total, self.scheme.width), self.n_jobs)
        shifts, errors = (np.concatenate(part) for part in zip(*parts, strict=True))
        if (failed := 1 - len(shifts) / self.total) > batches.MAX_FAILURES:
            raise UnfittableError(f"{failed:.1%} of the resamples cannot be fitted.")
        return shifts, se, errors

    def t_values(self, shifts: Array, errors: Array, lengths: Array) -> Array:
        """|shift|/SE*, for contrasts of these lengths. It is infinite where only SE* is zero."""
        zero = NEGLIGIBLE_SHARE * np.sqrt(self.scheme.sample.variance) * lengths
        sizes = np.abs(shifts)
        return np.divide(sizes, errors, out=np.where(sizes > zero, np.inf, 0), where=errors > zero)
