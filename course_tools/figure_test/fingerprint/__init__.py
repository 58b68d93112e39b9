"""Describe what a figure shows, in a few lines of text that a test can compare.

Pixels change with every release of matplotlib, so the description is of what a reader sees: the
words, what the ticks and the legend say, and where each kind of mark lies. Numbers are rounded to
what the axis can show, and whatever the layout decides is left out.

This file walks through a figure. `scales` reads an axis, `looks` says how a mark looks, `places`
finds its coordinates, `marks` sums them up, and `cover` measures how much of it is hidden.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from matplotlib.artist import Artist
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.offsetbox import DrawingArea
from matplotlib.text import Text

from course_tools.figure_test.fingerprint import cover, looks, marks, places, scales
from course_tools.figure_test.fingerprint.wording import indent, quote

Hidden = dict[cover.Group, dict[str, float]]


def fingerprint(figure: Figure) -> str:
    """The description of `figure`.

    >>> figure = Figure()
    >>> ax = figure.subplots()
    >>> _ = ax.plot([0, 1, 2], [1, 3, 2], color="black", linestyle="--")
    >>> print(fingerprint(figure))  # doctest: +ELLIPSIS
    axes 1
      x axis: linear, -0.1 to 2.1
      x ticks: numbers
      y axis: linear, 0.9 to 3.1
      y ticks: numbers
      1 × line #000000 --
        x: 0, 1, 2
        y: 1, 2, 3
        check ...
    """
    groups: dict[Artist, cover.Group] = {}
    for panel in _panels(figure):
        groups |= {legend: (panel, "legend") for legend in _legends(panel)}
        for look, members in _groups(panel).items():
            groups |= dict.fromkeys(members, (panel, look))
    return "\n".join(_figure(figure, cover.hidden(figure, groups)))


def _figure(figure: Any, hidden: Hidden) -> Iterator[str]:
    headings = {
        "title": figure.get_suptitle(),
        "x label": figure.get_supxlabel(),
        "y label": figure.get_supylabel(),
    }
    shown = [text.get_text() for text in figure.texts if scales.stands_out(text)]
    yield from (f"{name} {quote(words)}" for name, words in headings.items() if words in shown)
    yield from _contents(figure, hidden)
    for count, ax in enumerate(_axes_of(figure), 1):
        yield f"axes {count}"
        yield from indent(_axes(ax, hidden))
    for part in figure.subfigs:
        yield "subfigure"
        yield from indent(_figure(part, hidden))


def _axes(ax: Any, hidden: Hidden) -> Iterator[str]:
    titles = (text for text in ax.get_children() if isinstance(text, Text) and text not in ax.texts)
    yield from (f"title {quote(title)}" for title in titles if scales.stands_out(title))
    for name in places.dimensions(ax):
        yield from scales.describe(ax, name)
    if hasattr(ax, "zaxis"):
        yield f"view: elevation {ax.elev:g}, azimuth {ax.azim:g}"
    if hasattr(ax, "get_theta_offset"):
        yield f"angles: from {ax.get_theta_offset():.3f}, direction {ax.get_theta_direction()}"
    if places.is_colour_bar(ax):
        scale = [each for each in ax.collections if isinstance(each, QuadMesh)]
        yield from (f"colour bar {look}" for look in looks.describe(scale).values())
    yield from _contents(ax, hidden)
    for inset in _axes_of(ax):
        yield "inset"
        yield from indent(_axes(inset, hidden))


def _contents(panel: Any, hidden: Hidden) -> Iterator[str]:
    """The marks and legends of an axes, or those that are drawn straight on a figure."""
    ax = panel if hasattr(panel, "xaxis") else None
    background = looks.colours(panel.get_facecolor())
    for look, members in sorted(_groups(panel).items()):
        columns = [marks.columns_of(artist, own, ax) for artist, own in members.items()]
        columns = [c for c in columns if "rows" not in c or len(c["rows"]["paint"])]
        if columns:
            *spreads, check = marks.describe(columns, ax)
            shares = hidden.get((panel, look), {}).items()
            covers = [f"; {by} hide {share:.1f}%" for by, share in shares if share >= 0.05]
            unseen = ", like the background" if background in look.split()[:3] else ""
            if look.startswith(("line", "points")) and (panel, look) not in hidden:
                unseen = ", out of sight"
            yield f"{len(columns)} × {look}{unseen}"
            yield from indent([*spreads, check + "".join(covers)])
    for legend in _legends(panel):
        yield from _legend(legend)


def _legend(legend: Legend) -> Iterator[str]:
    """Each label, beside the look of the sample that it explains."""
    yield f"legend {quote(legend.get_title())}".removesuffix(" ''")
    samples = [box.get_children() for box in legend.findobj(DrawingArea)]
    seen = looks.describe([artist for sample in samples for artist in sample])
    entries = [
        f"{quote(text)}: {' and '.join(sorted({seen[a] for a in sample if a in seen}))}"
        for text, sample in zip(legend.get_texts(), samples, strict=False)
        if looks.readable(text)
    ]
    yield from indent(sorted(entries))


def _groups(panel: Any) -> dict[str, dict[Artist, str]]:
    """The marks that look alike, each with its own look: a fan of 1,000 lines is one group."""
    if not hasattr(panel, "xaxis"):
        headings = (panel.get_suptitle(), panel.get_supxlabel(), panel.get_supylabel())
        texts = [text for text in panel.texts if text.get_text() not in headings]
        artists = [*texts, *panel.lines, *panel.patches, *panel.artists]
    else:
        artists = [] if places.is_colour_bar(panel) else [*places.artists_of(panel), *panel.tables]
    kinds: dict[str, dict[Artist, str]] = defaultdict(dict)
    for artist, look in looks.describe([a for a in artists if not isinstance(a, Legend)]).items():
        kinds[look.split()[0]][artist] = look
    groups: dict[str, dict[Artist, str]] = defaultdict(dict)
    for kind, members in kinds.items():
        styles = len(set(members.values()))
        many = styles > looks.MOST_STYLES and kind in ("line", "points", "area", "outline", "arrow")
        for artist, look in members.items():
            groups[f"{kind} in {styles} styles" if many else look][artist] = look
    return groups


def _legends(panel: Any) -> list[Legend]:
    children = dict.fromkeys(panel.get_children())
    return [child for child in children if isinstance(child, Legend) and child.get_visible()]


def _panels(panel: Any) -> Iterator[Any]:
    """The figure or axes, and every subfigure, axes and inset in it."""
    yield panel
    for part in [*_axes_of(panel), *getattr(panel, "subfigs", ())]:
        yield from _panels(part)


def _axes_of(panel: Any) -> list[Any]:
    """The axes of a figure in reading order, with colour bars last, or the insets of an axes."""
    if hasattr(panel, "child_axes"):
        return [inset for inset in panel.child_axes if inset.get_visible()]

    def place(ax: Any) -> tuple[float, ...]:
        if places.is_colour_bar(ax):
            return (2,)
        if cell := ax.get_subplotspec():
            return 0, cell.get_topmost_subplotspec().num1, cell.num1
        left, bottom = ax.get_position(original=True).min
        return 1, -round(bottom, 2), left

    return sorted((ax for ax in panel.axes if ax.figure is panel and ax.get_visible()), key=place)
