"""Divide rows into the folds of a cross-validation."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from course_engine.inputs.design import Design
from course_engine.inputs.validation import Array, whole_number
from course_engine.names import choose
from course_engine.randomness import generator

DEFAULT_FOLDS = 10
FORWARD_FOLDS = 5


@dataclass(frozen=True)
class Folds:
    """Fold i holds out tested[edges[i]:edges[i + 1]]."""

    tested: Array
    edges: Array
    trains: list[Array] | None  # None means that each fold trains on all the other rows.
    method: str
    groups: Array | None = None  # Each row's group or time, if those are held out whole.

    def __len__(self) -> int:
        return len(self.edges) - 1

    def test(self, i: int) -> Array:
        return self.tested[self.edges[i] : self.edges[i + 1]]

    def train(self, i: int) -> Array:
        if self.trains is None:
            return np.delete(np.arange(len(self.tested)), self.test(i))
        return self.trains[i]


def make_folds(design: Design, folds: Any, groups: Any, time: Any, seed: int) -> Folds:
    """The folds that `cross_validate` describes."""
    kind = folds if isinstance(folds, str) else None
    if kind is not None:
        choose("kind of folds", kind, ["auto", "loo", "forward"])
    if time is not None and groups is not None:
        raise ValueError(
            "Give groups to ask how well new groups are predicted, or time to ask how well later "
            "rows are predicted. One cross-validation cannot answer both questions."
        )
    if time is not None and (kind == "loo" or not np.isscalar(folds)):
        raise ValueError(
            "With time, folds must be a number of forward folds. Leave one of them out."
        )

    forward = kind == "forward" or time is not None
    if groups is not None:
        unit, codes = "group", design.group_codes(groups, in_time=forward)
    elif forward:
        unit, codes = "time", design.time_codes(time)
    else:
        unit, codes = "row", np.arange(len(design.y))
    if codes.max() == 0:
        raise ValueError(f"All rows are in one {unit}, so none can be held out. Check that column.")

    if forward:
        made = _forward(codes, unit, None if kind else folds)
    elif kind == "loo":
        made = _partition(codes, f"leaving out one {unit} at a time")
    elif kind == "auto" or np.isscalar(folds) or folds is None:
        made = _shuffled(codes, unit, DEFAULT_FOLDS if kind else folds, seed)
    elif hasattr(folds, "split"):  # This is a scikit-learn splitter.
        pairs = folds.split(design.X, design.y, None if groups is None else codes)
        made = _from_pairs(pairs, codes, "given")
    else:
        made = _from_pairs(folds, codes, "given")
    return made if unit == "row" else replace(made, groups=codes)


def _shuffled(codes: Array, unit: str, count: Any, seed: int) -> Folds:
    units = int(codes.max()) + 1
    if count == DEFAULT_FOLDS:
        count = min(DEFAULT_FOLDS, units)
    count = whole_number(f"With {units} {unit}s, folds", count, 2, units)
    fold_of_unit = generator(seed, 0).permutation(units) % count
    return _partition(fold_of_unit[codes], f"{count} folds of shuffled {unit}s")


def _forward(codes: Array, unit: str, count: Any) -> Folds:
    """Cut time into count + 1 periods, and predict each from all the periods before it."""
    units = int(codes.max()) + 1
    count = min(FORWARD_FOLDS, units - 1) if count is None else count
    count = whole_number(f"With {units} {unit}s, folds", count, 1, units - 1)
    period = codes * (count + 1) // units
    pairs = [(period < i, period == i) for i in range(1, count + 1)]
    return _from_pairs(pairs, codes, "forward-in-time")


def _partition(fold: Array, method: str) -> Folds:
    tested = np.argsort(fold.astype(np.min_scalar_type(fold.max())), kind="stable")
    return Folds(tested, np.append(0, np.cumsum(np.bincount(fold))), None, method)


def _from_pairs(pairs: Any, codes: Array, kind: str) -> Folds:
    trains, tests = [], []
    for number, pair in enumerate(pairs, start=1):
        if not hasattr(pair, "__len__") or len(pair) != 2:
            raise ValueError("folds must list (train, test) pairs of row positions.")
        train, test = (_positions(part, len(codes), number) for part in pair)
        if np.isin(codes[test], codes[train]).any():
            raise ValueError(f"Fold {number} has a row or group in both train and test.")
        trains.append(train)
        tests.append(test)
    if not tests:
        raise ValueError("folds is empty. A generator can be used only once: make it a list.")
    edges = np.cumsum([0, *map(len, tests)])
    return Folds(np.concatenate(tests), edges, trains, f"{len(tests)} {kind} folds")


def _positions(part: Any, n: int, number: int) -> Array:
    rows = np.asarray(part)
    if rows.dtype == bool and rows.shape == (n,):
        rows = np.flatnonzero(rows)
    usable = rows.ndim == 1 and rows.size and rows.dtype.kind in "iu"
    if not usable or rows.min() < 0 or rows.max() >= n:
        raise ValueError(
            f"Fold {number} needs train and test positions from 0 to {n - 1}, counted among "
            "the rows that the model used."
        )
    return rows.astype(np.intp)
