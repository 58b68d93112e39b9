"""What an axis says: its label, its limits and its ticks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.colors import to_rgb
from matplotlib.text import Text

from course_tools.figure_test.fingerprint import looks, places
from course_tools.figure_test.fingerprint.wording import number, quote

# These choose their ticks to suit the size of the figure, and matplotlib may change how.
_AUTOMATIC = ticker.MaxNLocator | ticker.LogLocator | ticker.SymmetricalLogLocator
_PLAIN = ticker.ScalarFormatter | ticker.LogFormatter | ticker.LogitFormatter
_DATES = dates.AutoDateFormatter | dates.ConciseDateFormatter
_GREY = 0.2  # A colour whose red, green and blue differ by less than this is a shade of grey.


def describe(ax: Any, name: str) -> Iterator[str]:
    """The lines for the x, y or z axis."""
    axis, limits = getattr(ax, f"{name}axis"), places.axis_limits(ax, name)
    shown = axis.get_visible() and (ax.axison or hasattr(ax, "zaxis"))
    label = f" {quote(axis.label)}" if shown and stands_out(axis.label) else ""
    if label and np.ptp(to_rgb(axis.label.get_color())) > _GREY:  # It says whose axis this is.
        label += f" in {looks.colours(axis.label.get_color())}"
    if ax.get_adjustable() == "datalim" and np.isfinite(limits).all():  # The data may be cropped.
        limits = np.clip(limits, *sorted(axis.get_view_interval()))
    ends = " to ".join(_place(axis, end, limits) for end in limits)
    yield f"{name} axis{label}: {axis.get_scale()}, {ends}"
    labelled = shown and any(map(stands_out, axis.get_ticklabels()))
    yield f"{name} ticks: {_ticks(axis, axis.major, limits) if labelled else 'no labels'}"
    offset = axis.get_offset_text()
    if labelled and axis.get_major_formatter().get_offset() and not offset.get_visible():
        yield f"{name} ticks: their offset or multiplier is hidden"
    if shown and not isinstance(axis.get_minor_formatter(), ticker.NullFormatter | _PLAIN):
        yield f"{name} minor ticks: {_ticks(axis, axis.minor, limits)}"


def stands_out(text: Text) -> bool:
    """Whether text in the figure's margin can be read against it."""
    figure: Any = text.get_figure(root=True)
    page = looks.colours(figure.get_facecolor()) or "#ffffff"
    return looks.readable(text) and looks.colours(text.get_color()) != page


def _ticks(axis: Any, ticks: Any, limits: np.ndarray) -> str:
    locator, formatter = ticks.locator, ticks.formatter
    if isinstance(locator, _AUTOMATIC | dates.AutoDateLocator) and isinstance(formatter, _PLAIN):
        return "numbers"
    if isinstance(locator, dates.AutoDateLocator) and isinstance(formatter, _DATES):
        return "dates"
    low, high = sorted(limits)
    if isinstance(locator, _AUTOMATIC) and not isinstance(formatter, ticker.FixedFormatter):
        # Ask the formatter what it would say at round places that the layout doesn't choose.
        whole = all(place == round(place) for place in locator())
        probe = ticker.MaxNLocator(5, steps=[1, 2, 5, 10], integer=whole)
        logarithmic = isinstance(locator, ticker.LogLocator)
        positions = (ticker.LogLocator(numticks=99) if logarithmic else probe).tick_values(
            low, high
        )
    else:
        positions = locator()
    margin = 1e-9 * (high - low)  # A tick at the very end is drawn, whatever the rounding noise.
    labels = [
        f"{quote(text)} at {_place(axis, place, limits)}"
        for text, place in zip(formatter.format_ticks(positions), positions, strict=True)
        if text and low - margin <= place <= high + margin
    ]
    return ", ".join(labels) or "no labels"


def _place(axis: Any, value: float, limits: np.ndarray) -> str:
    return number(value, np.ptp(limits) if axis.get_scale() == "linear" else abs(value))
