"""The schemes that draw whole rows, x and y together: one by one, in groups or in blocks.

A resample moves the fit by δ = (QᵀWQ)⁻¹QᵀWe, where W counts how often each row was drawn. The
inverse is called the *bread* of a sandwich standard error, and its middle part the *meat*.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from course_engine.inputs.validation import Array
from course_engine.randomness import positions
from course_engine.resampling.sample import Sample
from course_engine.resampling.scheme import Batch, Scheme, UnfittableError
from course_engine.resampling.stacks import Products, invert, sandwich, times
from course_engine.resampling.units import Units
from course_engine.tolerances import RESAMPLED_LEVERAGE_TOLERANCE

MAX_GRAM_CELLS = 2**27  # A gigabyte of floats.


def _drawable(sample: Sample) -> Sample:
    """A unit with leverage 1 is needed for the fit, and a resample misses it one time in e."""
    if len(sample.unchecked):
        raise UnfittableError("Over a third of the resamples cannot be fitted.")
    return sample


def _fitted(grams: Array, scores: Array, *parts: Array) -> Batch:
    """Solve each resample's normal equations, and leave out those that have no solution."""
    bread, singular = invert(grams)
    kept = ~singular if singular.any() else slice(None)  # A slice makes no copy of the parts.
    return Batch(times(bread, scores)[kept], tuple(part[kept] for part in (bread, *parts)))


class Pairs(Scheme):
    """Draw rows with replacement. The standard errors are HC3."""

    name = "pairs"

    def __init__(self, sample: Sample) -> None:
        super().__init__(_drawable(sample))
        self.products, self.scores = Products(self.Q), self.Q * self.e[:, None]

    def draw(self, rng: Generator, size: int) -> Batch:
        rows = positions(rng, self.n, (size, self.n))
        rows += self.n * np.arange(size)[:, None]  # This gives each resample its own n counters.
        counts = np.zeros(rows.shape)
        np.add.at(counts.ravel(), rows.ravel(), 1.0)
        return _fitted(self.products.gram(counts), counts.dot(self.scores), counts)

    def standard_errors(self, contrasts: Array) -> tuple[Array, Callable[[Batch], Array]]:
        def in_resamples(batch: Batch) -> Array:
            bread, counts = batch.parts
            # HC3 weighs each drawn row by (e/(1 − h))², with the e and h of the resample.
            # The steps work in place. With many rows, new arrays would add a fifth to the time.
            weights, leverage = batch.shifts @ self.Q.T, self.products.quadratic(bread)
            # A row with h = 1 has e = 0, and must not be divided by zero.
            np.minimum(leverage, 1 - RESAMPLED_LEVERAGE_TOLERANCE, out=leverage)
            weights -= self.e
            weights /= np.subtract(1, leverage, out=leverage)
            weights *= weights
            weights *= counts
            return sandwich(contrasts, bread, self.products.gram(weights))

        return np.linalg.norm(self.jackknife_of(contrasts), axis=0), in_resamples

    def passes_trial(self, resamples: int) -> bool:
        # A level with m rows has h ≥ 1/m, and a resample misses it with the probability exp(−m).
        h = self.sample.leverage.clip(1 / self.n)
        return np.sum(h * np.exp(-1 / h)) < 0.1 / resamples or super().passes_trial(resamples)


class ClusterPairs(Scheme):
    """Draw whole groups with replacement. The standard errors are cluster-robust."""

    name = "pairs"

    def __init__(self, sample: Sample, units: Units) -> None:
        super().__init__(_drawable(sample))
        if len(units.starts) * self.k**2 > MAX_GRAM_CELLS:
            raise UnfittableError(
                f"Drawing {units.count:,} groups or blocks for {self.k} coefficients would take "
                "too much memory."
            )
        self.units, self.width = units, units.per_resample * self.k**2
        self.grams = np.empty((len(units.starts), self.k, self.k))
        for j in range(self.k):
            self.grams[:, j] = units.sums(self.Q * self.Q[:, [j]])
        self.scores = units.sums(self.Q * self.e[:, None])

    def draw(self, rng: Generator, size: int) -> Batch:
        drawn = self.units.draw(rng, size)
        grams, scores = self.grams.take(drawn, axis=0), self.scores.take(drawn, axis=0)
        return _fitted(np.einsum("buij->bij", grams), np.einsum("bui->bi", scores), grams, scores)

    def standard_errors(self, contrasts: Array) -> tuple[Array, Callable[[Batch], Array]]:
        def in_resamples(batch: Batch) -> Array:
            bread, grams, scores = batch.parts
            stacked = grams.reshape(len(grams), self.units.per_resample * self.k, self.k)
            scores = scores - (stacked @ batch.shifts[:, :, None]).reshape(scores.shape)
            return sandwich(contrasts, bread, scores.mT @ scores)

        scores = self.scores[: self.units.count] @ contrasts.T
        times_counted = self.units.lengths[: self.units.count].sum() / self.n  # Blocks overlap.
        return np.linalg.norm(scores, axis=0) / np.sqrt(times_counted), in_resamples


class Blocks(ClusterPairs):
    """Draw blocks of consecutive rows, and treat each block as a group."""

    name = "block"

    def jackknife(self) -> Array:
        bread, singular = invert(np.eye(self.k) - self.grams[: self.n])
        return -times(bread, self.scores[: self.n])[~singular]
