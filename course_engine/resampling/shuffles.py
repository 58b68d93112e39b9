"""Rearrange residuals: shuffle them within groups, or flip the signs of whole groups."""

from collections.abc import Callable, Iterator
from itertools import permutations
from math import factorial, lgamma, log, prod

import numpy as np

from course_engine import batches, randomness
from course_engine.inputs.validation import Array
from course_engine.resampling.plan import Plan
from course_engine.resampling.units import Units


class Rearrangements:
    """Many rearrangements of one value for each row, made in seeded batches."""

    exact = False  # Whether these are all the rearrangements that there are.

    def __init__(self, groups: Units, total: int, seed: int, columns: int) -> None:
        self.groups, self.n, self.total, self.seed = groups, len(groups.order), total, seed
        # A test of several columns needs a square matrix for each rearrangement.
        self.jobs = batches.split(total, max(self.n, columns**2))

    def apply(self, values: Array, number: int, size: int) -> Array:
        """The values in each rearrangement of one batch, with one rearrangement in each row."""
        raise NotImplementedError

    def each(self, statistic: Callable[[Array], Array], values: Array, n_jobs: int | None) -> Array:
        """The statistic of every rearrangement. It is given a whole batch at a time."""
        parts = batches.on_threads(
            lambda job: statistic(self.apply(values, *job)), self.jobs, n_jobs
        )
        return np.concatenate(parts)


class Shuffles(Rearrangements):
    """Orderings that keep every row in its group: all of them if they are few, else random ones.

    `apply` takes and gives values that are sorted by group.
    """

    def __init__(self, groups: Units, plan: Plan, columns: int = 1) -> None:
        sizes, codes = groups.lengths.tolist(), groups.codes[groups.order]
        few = sum(lgamma(size + 1) for size in sizes) < log(plan.total) + 1
        self.exact = few and prod(map(factorial, sizes)) <= plan.total
        total = prod(map(factorial, sizes)) if self.exact else plan.total
        super().__init__(groups, total, plan.seed, columns)
        if self.exact:
            self.tables = [
                (start, np.fromiter(permutations(range(size)), np.dtype((np.int8, size))))
                for start, size in zip(groups.starts, sizes, strict=True)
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
        return values.take(self.batch(number, size))

    def one_by_one(self, values: Array) -> Iterator[Array]:
        """The values in each ordering. Here they come and go in the order of the table's rows."""
        by_group, back = values[self.groups.order], self.groups.order.argsort()
        return (row[back] for job in self.jobs for row in self.apply(by_group, *job))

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
        keys = randomness.generator(self.seed, number).bit_generator.random_raw((size, self.n))
        keys &= self.random_mask
        keys |= self.fixed
        keys.sort(axis=1)
        keys &= self.row_mask
        return keys.view(np.int64)


class SignFlips(Rearrangements):
    """One random sign for all the rows of each group."""

    def __init__(self, groups: Units, plan: Plan, columns: int = 1) -> None:
        super().__init__(groups, plan.total, plan.seed, columns)

    def apply(self, values: Array, number: int, size: int) -> Array:
        signs = randomness.signs(randomness.generator(self.seed, number), (size, self.groups.count))
        return signs[:, self.groups.codes] * values
