"""Rearrange residuals: shuffle them within groups, or flip the signs of whole groups."""

from itertools import permutations
from math import factorial, lgamma, log, prod

import numpy as np

from course_engine import batches
from course_engine.inputs.validation import Array


class Shuffles:
    """Orderings that keep every row in its group: all of them if they are few, else random ones.

    `codes` gives the group of each row, and must be sorted.
    """

    def __init__(self, codes: Array, n_resamples: int, seed: int, width: int = 0) -> None:
        self.n, self.seed = len(codes), seed
        sizes = np.bincount(codes).tolist()
        few = sum(lgamma(size + 1) for size in sizes) < log(n_resamples) + 1
        self.exact = few and prod(map(factorial, sizes)) <= n_resamples
        self.total = prod(map(factorial, sizes)) if self.exact else n_resamples
        self.jobs = batches.split(self.total, max(self.n, width))
        if self.exact:
            starts = np.cumsum(sizes) - sizes
            self.tables = [
                (start, np.fromiter(permutations(range(size)), np.dtype((np.int8, size))))
                for start, size in zip(starts, sizes, strict=True)
                if size > 1
            ]
        # A key is [group | random bits | row]. Sorting keys shuffles each group's rows, and is
        # faster than swapping them. Two rows draw the same random bits too seldom to matter.
        row_bits, group_bits = (self.n - 1).bit_length(), int(codes[-1]).bit_length()
        self.row_mask = np.uint64(2**row_bits - 1)
        self.random_mask = np.uint64(2 ** (64 - group_bits) - 2**row_bits)
        self.fixed = np.arange(self.n, dtype=np.uint64)
        if group_bits:
            self.fixed |= codes.astype(np.uint64) << np.uint64(64 - group_bits)

    def apply(self, values: Array, number: int, size: int) -> Array:
        """The values in each ordering of one batch."""
        return values.take(self.batch(number, size))

    def batch(self, number: int, size: int) -> Array:
        """The orderings of one batch, one per row."""
        if self.exact:
            # Count through the orderings like an odometer, with one wheel per group.
            count = number * self.jobs[0][1] + np.arange(size)
            orders = np.tile(np.arange(self.n), (size, 1))
            for start, table in self.tables:
                count, wheel = np.divmod(count, len(table))
                orders[:, start : start + table.shape[1]] = start + table[wheel].astype(int)
            return orders
        keys = batches.generator(self.seed, number).bit_generator.random_raw((size, self.n))
        keys &= self.random_mask
        keys |= self.fixed
        keys.sort(axis=1)
        keys &= self.row_mask
        return keys.view(np.int64)


class SignFlips:
    """One random sign for all the rows of each group."""

    exact = False

    def __init__(self, codes: Array, n_resamples: int, seed: int, width: int = 0) -> None:
        self.codes, self.total, self.seed = codes, n_resamples, seed
        self.jobs = batches.split(n_resamples, max(len(codes), width))

    def apply(self, values: Array, number: int, size: int) -> Array:
        """The values with each choice of signs of one batch."""
        signs = batches.signs(batches.generator(self.seed, number), (size, self.codes.max() + 1))
        return signs[:, self.codes] * values
