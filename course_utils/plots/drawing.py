"""What all the plots share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from course_engine.inputs.validation import Array
from course_utils.style import DATA, styled


def literal(name: object) -> str:
    """A name as a label that matplotlib will not read as maths.

    Parameters
    ----------
    name : str
        A name that may hold dollar signs or backticks.

    Returns
    -------
    str
    """
    return str(name).replace("`", "").replace("$", r"\$")


@contextmanager
def labelled_axes(
    ax: Axes | None, title: str, x: str, y: str, height: float = 4.2
) -> Iterator[Axes]:
    """The given Axes or a new one, with a title and labels, to draw on in the course's style."""
    with styled():
        ax = ax or plt.subplots(figsize=(7.5, height))[1]
        ax.set(title=literal(title), xlabel=literal(x), ylabel=literal(y))
        yield ax


def draw_points(ax: Axes, x: Any, y: Any) -> None:
    """The data as dots, which are smaller and fainter if there are many."""
    n = len(y)
    size, alpha = (6, 0.8) if n <= 100 else (4.5, 0.55) if n <= 5_000 else (2, 0.2)
    ax.plot(x, y, "o", ms=size, mew=0, alpha=alpha, color=DATA, rasterized=n > 5_000)


def beyond_the_view(ax: Axes, axis: str, values: Array) -> tuple[float, float]:
    """Fix an axis around the finite values, and give two places past its ends for infinite ones."""
    finite = np.append(values[np.isfinite(values)], getattr(ax, f"get_{axis}lim")())
    low, high, span = finite.min(), finite.max(), np.ptp(finite)
    ax.set(**{f"{axis}lim": (low - span / 20, high + span / 20)})
    return low - span, high + span


def require_result(result: Any, kind: type, source: str) -> None:
    """Refuse a result of another kind."""
    if not isinstance(result, kind):
        raise ValueError(f"This plot draws the result of {source}, not a {type(result).__name__}.")
