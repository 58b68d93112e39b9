"""The schemes that keep X as it is, and draw new noise u. The fit then moves by δ = Qᵀu."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from course_engine.inputs.validation import Array
from course_engine.randomness import positions, signs
from course_engine.resampling import series
from course_engine.resampling.sample import Sample
from course_engine.resampling.scheme import Batch, Scheme
from course_engine.tolerances import LEVERAGE_TOLERANCE


class Residual(Scheme):
    """Give each row a residual drawn from all rows. The standard errors are classical."""

    name = "residual"

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        # Residuals are smaller than the noise by the factor √(1 − h), which is undone here.
        pool = sample.inflate(self.e[:, None], 0.5)[sample.leverage < 1 - LEVERAGE_TOLERANCE, 0]
        self.pool = pool - pool.mean()

    def draw(self, rng: Generator, size: int) -> Batch:
        noise = self.pool.take(positions(rng, len(self.pool), (size, self.n)))
        return Batch(noise.dot(self.Q), (noise,))

    def standard_errors(self, contrasts: Array) -> tuple[Array, Callable[[Batch], Array]]:
        lengths = np.hypot.reduce(contrasts, axis=1)

        def in_resamples(batch: Batch) -> Array:
            (noise,) = batch.parts
            rss = np.vecdot(noise, noise) - np.vecdot(batch.shifts, batch.shifts)
            return np.outer(np.sqrt(np.abs(rss) / self.sample.df), lengths)

        return np.sqrt(self.sample.variance) * lengths, in_resamples

    def can_judge(self, contrasts: Array) -> Array:
        return np.ones(len(contrasts), dtype=bool)  # Even noise is the same in every row.


class Wild(Scheme):
    """Give each row its own e/(1 − h), with a random sign. The standard errors are HC3."""

    name = "wild"

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        self.noise = sample.inflate(self.e[:, None], 1)[:, 0]
        self.width = self.n

    def draw(self, rng: Generator, size: int) -> Batch:
        noise = signs(rng, (size, self.n)) * self.noise
        return Batch(noise.dot(self.Q), (noise,))

    def standard_errors(self, contrasts: Array) -> tuple[Array, Callable[[Batch], Array]]:
        squared_weights = self.sample.inflate(self.Q @ contrasts.T, 1) ** 2

        def in_resamples(batch: Batch) -> Array:
            residuals = batch.parts[0] - batch.shifts @ self.Q.T
            return np.sqrt((residuals**2).dot(squared_weights))

        return np.sqrt(self.e**2 @ squared_weights), in_resamples


class ClusterWild(Wild):
    """Give all rows of a group one sign. The standard errors leave out one group at a time."""

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        self.scores = -self.jackknife()
        self.width = max(self.scores.shape)

    def draw(self, rng: Generator, size: int) -> Batch:
        flips = signs(rng, (size, len(self.scores)))
        return Batch(flips.dot(self.scores), (flips,))

    def standard_errors(self, contrasts: Array) -> tuple[Array, Callable[[Batch], Array]]:
        # A resample's residuals are u − Qδ. Each group's weighted sum of them is therefore its
        # sign times its sum of u, minus its sum of Q times δ. Both sums are worked out once.
        weights = self.sample.inflate(self.Q @ contrasts.T, 1)
        noise_sums = self.sample.unit_sums(weights * self.noise[:, None]).T
        basis_sums = [self.sample.unit_sums(self.Q * column[:, None]) for column in weights.T]

        def in_resamples(batch: Batch) -> Array:
            sums = (
                batch.parts[0] * of_noise - batch.shifts @ of_basis.T
                for of_noise, of_basis in zip(noise_sums, basis_sums, strict=True)
            )
            return np.sqrt(np.column_stack([np.vecdot(each, each) for each in sums]))

        return np.linalg.norm(self.scores @ contrasts.T, axis=0), in_resamples


class Sieve(Scheme):
    """Rebuild the noise from an autoregression, with a random sign on each step's innovation."""

    name = "sieve"

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        self.coefficients = series.autoregression(self.e)
        self.innovations = series.innovations(self.e, self.coefficients)
        self.innovations *= np.sqrt(self.n / sample.df)  # Residuals are smaller than the noise.
        self.width = self.n

    def draw(self, rng: Generator, size: int) -> Batch:
        noise = series.rebuild(signs(rng, (size, self.n)) * self.innovations, self.coefficients)
        return Batch(noise.dot(self.Q), (noise,))

    def standard_errors(self, contrasts: Array) -> tuple[Array, Callable[[Batch], Array]]:
        products = series.lagged_products(self.Q @ contrasts.T)

        def in_resamples(batch: Batch) -> Array:
            residuals = batch.parts[0] - batch.shifts @ self.Q.T
            return series.standard_errors(residuals, products, self.sample.df)

        return series.standard_errors(self.e[None], products, self.sample.df)[0], in_resamples
