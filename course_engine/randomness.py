"""The random numbers behind every resample, shuffle and fold.

Every batch has its own random generator, made from the seed and the batch's number. So one seed
gives one result, however many threads share the work.
"""

from numbers import Integral
from typing import Any

import numpy as np

from course_engine.inputs.validation import Array


def seed_from(rng: Any) -> int:
    """A whole number that reproduces the run, from anything `default_rng` accepts."""
    try:
        generator = np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ValueError(f"rng must be a seed such as 1, or a Generator, not {rng!r}.") from None
    return int(rng) if isinstance(rng, Integral) else int(generator.integers(2**53))


def generator(seed: int, batch: int) -> np.random.Generator:
    """The generator of one batch, independent of all others."""
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=[batch])))


def positions(rng: np.random.Generator, n: int, shape: tuple[int, int]) -> Array:
    """Positions from 0 to n − 1, drawn with replacement."""
    return rng.integers(n, size=shape)


def signs(rng: np.random.Generator, shape: tuple[int, int]) -> Array:
    """−1 or +1, each with probability one half."""
    return 2.0 * rng.integers(2, size=shape, dtype=bool) - 1
