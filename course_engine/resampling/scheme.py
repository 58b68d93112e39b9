"""What every bootstrap scheme for least squares provides.

No resample is refitted. A resample moves the fit by a short vector δ in the basis Q, and an
estimate with the contrast c then moves by cᵀδ. A whole batch of δ takes a few matrix products.
"""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from numpy.random import Generator

from course_engine import batches, randomness
from course_engine.inputs.validation import Array
from course_engine.resampling.sample import Sample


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

    def passes_trial(self, resamples: int) -> bool:
        """Whether this many resamples can all be fitted. The user's seed plays no part in them."""
        return all(
            len(self.draw(randomness.generator(0, number), size).shifts) == size
            for number, size in batches.split(resamples, self.width)
        )
