"""Write numbers and labels so that rounding noise changes no character."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
from matplotlib.text import Text

# Values such as 0.125 sit on a rounding boundary, where noise in the last bit picks the side.
# Shifting every boundary by an irrational fraction of a step moves it off all such values.
_SHIFT = np.pi / 1000


def summary(values: np.ndarray, span: float | None) -> str:
    """A few values in full, or the count, range, mean and weighted sum of many."""
    finite = np.isfinite(values)
    kept = values[finite]
    span = span or np.abs(kept).max(initial=1e-6)
    if len(values) <= 4:
        return ", ".join(number(value, span) for value in values) or "none"
    if not len(kept):
        return f"{len(values)} missing"
    # Every position has its own weight, of size 1 to 2: no point can move, or trade places with
    # another, unseen. Alternating signs keep the sum, and its rounding noise, small.
    index = np.flatnonzero(finite)
    weights = (1 + index * (np.sqrt(5) - 1) / 2 % 1) * (-1) ** index
    low, high, mean = (number(value, span) for value in (kept.min(), kept.max(), kept.mean()))
    missing = f" ({len(values) - len(kept)} missing)" if not finite.all() else ""
    check = number(weights @ kept, span / 10)
    return f"{len(values)} values{missing}, {low} to {high}, mean {mean}, check {check}"


def number(value: float, span: float) -> str:
    """Round to about a thousandth of `span`, or finer."""
    if not (np.isfinite(value) and 0 < span < np.inf):
        return f"{value + 0.0:g}"
    step = 10.0 ** (magnitude(span) - 3)
    return f"{np.floor(value / step + 0.5 + _SHIFT) * step + 0.0:.14g}"


def magnitude(span: float) -> float:
    """The exponent of the largest power of ten that fits in `span`."""
    return np.floor(np.log10(span) + _SHIFT)


def indent(lines: Iterable[str]) -> Iterator[str]:
    """The lines, moved two spaces to the right."""
    return (f"  {line}" for line in lines)


def quote(text: Text | str) -> str:
    """The words, in quotation marks."""
    words = text.get_text() if isinstance(text, Text) else text
    # Rounding noise decides whether a formatted zero gets a minus sign.
    return repr(re.sub(r"(?<!\w)[-−+](?=0(\.0+)?(?![.\d]))", "", str(words)))
