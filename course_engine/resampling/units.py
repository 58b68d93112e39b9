"""Sets of rows that are resampled together: groups, or blocks of consecutive rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from course_engine.inputs.validation import Array
from course_engine.randomness import positions


@dataclass(frozen=True, eq=False)
class Units:
    """Unit u holds the rows order[starts[u]:starts[u] + lengths[u]].

    A resample draws `per_resample` of the first `count` units. Blocks are listed a second time
    after those, cut short, so that the last block of a resample can bring it to exactly n rows.
    """

    order: Array
    starts: Array
    lengths: Array
    count: int
    per_resample: int

    @classmethod
    def groups(cls, codes: Array) -> "Units":
        """Whole groups, from the number 0, 1, 2, … of each row's group."""
        sizes = np.bincount(codes)
        starts = np.cumsum(sizes) - sizes
        return cls(np.argsort(codes, kind="stable"), starts, sizes, len(sizes), len(sizes))

    @classmethod
    def together(cls, n: int) -> "Units":
        """One group that holds all the rows."""
        return cls.groups(np.zeros(n, dtype=int))

    @classmethod
    def blocks(cls, n: int, length: int) -> "Units":
        """Blocks of consecutive rows. They start anywhere, and the first row follows the last."""
        per_resample = -(-n // length)
        lengths = np.repeat([length, n - (per_resample - 1) * length], n)
        return cls(np.arange(n + length) % n, np.tile(np.arange(n), 2), lengths, n, per_resample)

    def __str__(self) -> str:
        if self.overlap:
            return f"{self.per_resample} blocks of {self.lengths[0]} rows"
        return f"{self.count} groups"

    @property
    def overlap(self) -> bool:
        """Whether a row belongs to several units, as it does with blocks."""
        return len(self.starts) > self.count

    @cached_property
    def codes(self) -> Array:
        """The group of each row."""
        return np.repeat(np.arange(self.count), self.lengths)[self.order.argsort()]

    def draw(self, rng: Generator, size: int) -> Array:
        """The units of `size` resamples, one resample in each row."""
        drawn = positions(rng, self.count, (size, self.per_resample))
        if self.overlap:
            drawn[:, -1] += self.count
        return drawn

    def rows(self, drawn: Array) -> Array:
        """The rows of one resample."""
        lengths = self.lengths[drawn]
        jumps = self.starts[drawn] - (np.cumsum(lengths) - lengths)
        return self.order[np.arange(lengths.sum()) + np.repeat(jumps, lengths)]

    def constant_columns(self, X: Array) -> Array:
        """Which columns have a single value within every group."""
        return (X[self.order[self.starts]][self.codes] == X).all(axis=0)

    def sums(self, values: Array) -> Array:
        """The total of `values` over the rows of each unit."""
        if not self.overlap:
            return np.add.reduceat(values[self.order], self.starts)
        running = np.zeros((len(self.order) + 1, *values.shape[1:]))
        np.cumsum(values[self.order], axis=0, out=running[1:])
        return running[self.starts + self.lengths] - running[self.starts]
