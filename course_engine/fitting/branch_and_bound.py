"""The best subset of terms of every size, found exactly by branch and bound.

Dropping a term never lowers the RSS. So the search starts from the full model and decides on one
term after another, keep or drop, and abandons a branch that can no longer set a record.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from course_engine.batches import BATCH_ELEMENTS, with_progress
from course_engine.blas import one_blas_thread
from course_engine.fitting.qr import Factors
from course_engine.inputs.validation import Array


def best_of_each_size(factors: Factors) -> dict[int, list[bool]]:
    """For each number of columns, which terms the subset with the smallest RSS holds."""
    with one_blas_thread():
        search = _Search(factors)
        winners = search.run()
    return dict(zip((winners @ search.widths).tolist(), winners.tolist(), strict=True))


class _Branches(NamedTuple):
    """Many partly decided models at once. In each, the undecided terms are still in.

    `rows` holds one vector w per undecided column, such that its coefficient is w·z, where z is
    the response in the orthonormal basis. Dropping the column costs (w·z)²/(w·w) in RSS, and
    projects w out of the other vectors.
    """

    rows: Array
    rss: Array
    chosen: Array


class _Search:
    """`record[p]` is the smallest RSS seen with at most p columns, and `winners[p]` its terms."""

    def __init__(self, factors: Factors) -> None:
        design, first = factors.design, int(factors.design.intercept)
        self.columns, self.contains = list(design.terms.values()), design.contains()
        self.widths = np.array([len(columns) for columns in self.columns], dtype=int)
        self.z, self.rounding = factors.R[first:-1, -1], factors.residual_rounding**2
        rows = factors.inverse[first:, first:]
        self.rows = rows / np.hypot.reduce(rows, axis=1, keepdims=True)
        self.overlap: dict[int, float] = {}
        self.record = np.full(len(design.columns) + 1, factors.rss)
        self.winners = np.ones((len(self.record), len(self.columns)), dtype=bool)

    def run(self) -> Array:
        # Deciding on the strongest terms first makes the largest branches the easiest to abandon.
        self.order = self._eliminate()[::-1]
        if self.order:
            rows = self.rows[[j for term in self.order for j in self.columns[term]]]
            root = _Branches(rows[None], self.record[-1:].copy(), self.winners[-1:])
            for _ in with_progress(self._descend(root, 0)):
                pass
        return self.winners

    def _drop(self, rows: Array, count: int) -> tuple[Array, Array]:
        """Drop the first `count` columns: the vectors that remain, and the rise in RSS."""
        rise: Any = 0.0
        for _ in range(count):
            w, rows = rows[:, :1], rows[:, 1:]
            w = w / np.sqrt(np.vecdot(w, w))[:, None]
            rise = rise + w[:, 0].dot(self.z) ** 2
            rows = rows - np.einsum("bj,bi->bji", np.vecdot(rows, w), w[:, 0])
        return rows, rise

    def _costs(self, rows: Array, terms: list[int]) -> tuple[Array, Array]:
        """The cost of dropping each term's costliest column, and each term's largest (w·z)²."""
        squares = rows.reshape(-1, len(self.z)).dot(self.z).reshape(rows.shape[:2]) ** 2
        costs = squares / np.vecdot(rows, rows)
        if len(terms) == rows.shape[1]:
            return costs, squares
        starts = np.cumsum([0, *(len(self.columns[term]) for term in terms[:-1])])
        return np.maximum.reduceat(costs, starts, 1), np.maximum.reduceat(squares, starts, 1)

    def _least_rises(self, rows: Array, terms: list[int]) -> Array:
        """The least that dropping 1, 2, … of these terms can cost."""
        rises, squares = self._costs(rows, terms)
        rises.sort()  # Dropping t terms costs at least the t-th smallest cost of dropping one.
        if len(rows) < 64:  # So few branches are cheaper to follow than to examine further.
            return rises
        # It also costs at least Σ(w·z)²/λ, where λ is the largest eigenvalue of the products w·w'.
        # Projecting only lowers λ, so the full model's serves for every branch.
        if len(terms) not in self.overlap:
            vectors = self.rows[[j for term in terms for j in self.columns[term]]]
            self.overlap[len(terms)] = np.linalg.norm(vectors, 2) ** 2
        squares.sort()
        return np.maximum(rises, squares.cumsum(axis=1) / self.overlap[len(terms)])

    def _eliminate(self) -> list[int]:
        """Backward elimination: it sets the first records, and ranks the terms, weakest first."""
        left, gone = list(range(len(self.columns))), []
        rows, holders = self.rows[None], self.contains.sum(axis=0)
        size = len(self.record) - 1
        while left:
            term = left[np.where(holders[left], np.inf, self._costs(rows, left)[0][0]).argmin()]
            holders -= self.contains[term]
            others = [t != term for t in left for _ in self.columns[t]]
            first = sorted(range(len(others)), key=others.__getitem__)
            rows, rise = self._drop(rows.take(first, axis=1), len(self.columns[term]))
            left.remove(term)
            gone.append(term)
            self.record[:size] += rise[0]
            self.winners[:size, term] = False
            size -= len(self.columns[term])
        return gone

    def _descend(self, branches: _Branches, depth: int) -> Iterator[None]:
        """Split each branch on one term, note any records, and follow the halves with a chance."""
        term, later = self.order[depth], self.order[depth + 1 :]
        rows, rss, chosen = branches
        count = len(self.columns[term])
        reduced, rise = self._drop(rows, count)
        without = chosen.copy()
        without[:, term] = False
        self._note(rss + rise, without)
        yield
        if not later:
            return
        halves = [(rows[:, count:], rss, chosen), (reduced, rss + rise, without)]
        both = _Branches(*map(np.concatenate, zip(*halves, strict=True)))
        bounds = self._least_rises(both.rows, later) + (both.rss + self.rounding)[:, None]
        # Dropping the widest terms reaches the smallest sizes, whose records are easiest to beat.
        sizes = (both.chosen @ self.widths)[:, None] - np.sort(self.widths[later])[::-1].cumsum()
        hopeful = (bounds < self.record[sizes]).any(axis=1)
        # A term's parts come before it in the order, so by now their fate is known.
        for part in self.contains[term].nonzero()[0]:
            hopeful[: len(rss)] &= chosen[:, part]
        alive = hopeful.nonzero()[0]
        # Following a slice of the branches at a time bounds the memory.
        step = max(BATCH_ELEMENTS // reduced[0].size, 1)
        for i in range(0, len(alive), step):
            some = _Branches(*(part.take(alive[i : i + step], axis=0) for part in both))
            yield from self._descend(some, depth + 1)

    def _note(self, rss: Array, chosen: Array) -> None:
        """Keep each model that sets a record, unless it has an interaction without its parts."""
        sizes = chosen @ self.widths
        for i in (rss + self.rounding < self.record[sizes]).nonzero()[0]:
            if not self.contains[chosen[i]][:, ~chosen[i]].any():
                beaten = sizes[i] + np.flatnonzero(rss[i] + self.rounding < self.record[sizes[i] :])
                self.record[beaten], self.winners[beaten] = rss[i], chosen[i]
