"""Compare and describe answers, whatever containers they come in."""

from collections.abc import Iterator, Mapping, Set
from numbers import Real
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd

# Two answers this close are both zero but for rounding.
ROUNDING = 1e-9
# By chance alone, two means differ by this many standard errors about once in a million.
STANDARD_ERRORS = 5
# It is about as rare for this many values of one sample to lie outside the range of another.
STRAYS = 22
# What measuring an answer of an unforeseen kind may raise.
UNMEASURABLE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


def plain(value: Any) -> Any:
    """Numbers in any regular container as an array, and other sequences as tuples.

    >>> plain([(1, 2), pd.Series([3, 4])]).shape
    (2, 2)
    """
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, pd.Series | pd.DataFrame | pd.Index | np.ndarray | np.generic | Real):
        array = np.array(value)
        if array.dtype.kind in "biuf":
            return array
        return np.array(float(value)) if isinstance(value, Real) else plain(array.tolist())
    if isinstance(value, list | tuple | range | Iterator):
        items = tuple(map(plain, value))
        numeric = all(isinstance(item, np.ndarray) for item in items)
        if numeric and {item.shape for item in items} == {(), (1,)}:
            # Among single numbers, an array of length 1 is one too. `lstsq` gives its RSS so.
            return np.hstack(items)
        return np.array(items) if numeric and len({i.shape for i in items}) <= 1 else items
    return value


def has_nan(value: Any) -> bool:
    """Whether a `plain` answer holds a NaN."""
    if isinstance(value, dict | tuple):
        return any(map(has_nan, value.values() if isinstance(value, dict) else value))
    return isinstance(value, np.ndarray) and bool(np.isnan(value).any())


def same(got: Any, expected: Any, tolerance: float) -> bool:
    """Whether two `plain` answers agree. Shapes must match: nothing is broadcast."""
    if isinstance(expected, np.ndarray):
        return same_form(got, expected) and np.allclose(
            got, expected, rtol=tolerance, atol=ROUNDING, equal_nan=True
        )
    if isinstance(expected, tuple):
        return same_form(got, expected) and all(
            same(a, b, tolerance) for a, b in zip(got, expected, strict=True)
        )
    if isinstance(expected, dict):
        return same_form(got, expected) and all(
            same(got[key], expected[key], tolerance) for key in expected
        )
    if isinstance(expected, Set) and isinstance(got, tuple | np.ndarray):
        return same(plain(sorted(expected)), plain(sorted(np.ravel(got))), tolerance)
    return not isinstance(got, np.ndarray) and bool(got == expected)


def same_form(got: Any, expected: Any) -> bool:
    """Whether two `plain` answers are the same kind and size of thing."""
    if isinstance(expected, np.ndarray):
        # Several of numpy's routines give a single number as an array of length 1.
        shapes = [expected.shape] if expected.ndim else [(), (1,), (1, 1)]
        return isinstance(got, np.ndarray) and got.shape in shapes
    if isinstance(expected, tuple):
        return isinstance(got, tuple) and len(got) == len(expected)
    if isinstance(expected, dict):
        return isinstance(got, dict) and got.keys() == expected.keys()
    return isinstance(got, type(expected))


def same_mean(got: np.ndarray, expected: np.ndarray, tolerance: float) -> bool:
    """Whether two samples' means differ by no more than chance allows (Welch's statistic)."""
    error = np.sqrt(got.var() / got.size + expected.var() / expected.size)
    allowed = STANDARD_ERRORS * error + tolerance * abs(expected.mean()) + ROUNDING
    return bool(np.isfinite(error) and abs(got.mean() - expected.mean()) <= allowed)


def same_distribution(got: np.ndarray, expected: np.ndarray, tolerance: float) -> bool:
    """Whether two samples agree in range, centre and spread."""
    # A few wild values inflate a standard error enough to hide any difference in means.
    margin = tolerance * abs(expected).max() + ROUNDING
    if np.sum((got < expected.min() - margin) | (got > expected.max() + margin)) >= STRAYS:
        return False
    centre = expected.mean()
    return same_mean(got, expected, tolerance) and same_mean(
        abs(got - centre), abs(expected - centre), tolerance
    )


def form(value: Any) -> str:
    """Name the kind and size of a `plain` answer.

    >>> form(plain([1, 2, 3]))
    '3 numbers'
    """
    if isinstance(value, np.ndarray):
        if value.ndim > 1:
            return f"an array of shape {value.shape}"
        return "one number" if value.size == 1 else f"{value.size} numbers"
    if isinstance(value, tuple):
        return f"a sequence of length {len(value)}"
    if isinstance(value, dict):
        return f"a dict with the keys {show(tuple(value))}"
    return "text" if isinstance(value, str) else f"an object of type {type(value).__name__}"


def show(value: Any) -> str:
    """A short view of a value that is the same on every machine.

    >>> show(np.array([0.1 + 0.2, 1e-16, 4]))
    '[0.3, 0, 4]'
    """
    if isinstance(value, pd.DataFrame):
        rows = value.head().to_string(float_format=show, col_space=5, max_cols=8)
        return f"a DataFrame\n{rows}" + (f"\n… {len(value)} rows in all" if len(value) > 5 else "")
    if callable(value):
        return f"the function {getattr(value, '__name__', type(value).__name__)}"
    value = plain(value)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        number = value.item()
        if isinstance(number, float):
            return f"{0 if abs(number) < ROUNDING else number:.7g}"
        return str(number)
    if isinstance(value, np.ndarray | tuple):
        most = 10 if isinstance(value, tuple) or value.ndim == 1 else 5
        if len(value) <= most:
            return f"[{', '.join(map(show, value))}]"
        return f"[{', '.join(map(show, value[: most // 2]))}, … {len(value)} in all]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {show(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Set):
        return "{" + ", ".join(sorted(map(show, value))) + "}"
    return shorten(repr(value), 200, placeholder=" …")
