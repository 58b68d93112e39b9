"""The fingerprint that release 0.1.0 stored in a notebook's outputs.

A notebook from that release has no baseline file, so until it is refreshed its figures are tested
against this text. Not one character of the text may change.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryLocator
from matplotlib.collections import Collection, PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.contour import ContourSet
from matplotlib.figure import FigureBase
from matplotlib.image import AxesImage
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.table import Table
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

from course_tools.figure_test.fingerprint import looks, places
from course_tools.figure_test.fingerprint.wording import indent, number, quote, summary


def fingerprint(figure: FigureBase) -> str:
    """The description of `figure`, exactly as release 0.1.0 wrote it."""
    return "\n".join(_figure(figure))


def _figure(figure: Any) -> Iterator[str]:
    yield from (f"text {quote(text)}" for text in figure.texts if _shown(text))
    yield from map(_legend, figure.legends)
    yield from _groups([*figure.lines, *figure.patches, *figure.artists], None)
    own = [ax for ax in figure.axes if ax.figure is figure and ax.get_visible()]
    for count, ax in enumerate(own, 1):
        yield f"axes {count}"
        yield from indent(_axes(ax))
    for part in figure.subfigs:
        yield "subfigure"
        yield from indent(_figure(part))


def _axes(ax: Any) -> Iterator[str]:
    if hasattr(ax, "get_title"):  # a secondary axis has none
        titles = (ax.get_title(side) for side in ("left", "center", "right"))
        yield from (f"title {quote(title)}" for title in titles if title)
    for name in places.dimensions(ax):
        yield from _axis(ax, name)
    if hasattr(ax, "zaxis"):
        yield f"view: elevation {ax.elev:g}, azimuth {ax.azim:g}"
    if places.is_colour_bar(ax):  # its patches only repeat the colour map
        return
    yield from _groups(places.artists_of(ax), ax)
    for child in ax.get_children():
        if isinstance(child, Legend) and child.get_visible():
            yield _legend(child)
        elif isinstance(child, Table):
            yield "table " + ", ".join(quote(c.get_text()) for c in child.get_celld().values())
    for inset in ax.child_axes:
        yield "inset"
        yield from indent(_axes(inset))


def _axis(ax: Any, name: str) -> Iterator[str]:
    axis: Axis = getattr(ax, f"{name}axis")
    label = f" {quote(axis.label)}" if axis.label.get_text() else ""
    if not hasattr(ax, "get_title"):  # a secondary axis takes its limits when it is drawn
        yield f"{name} axis{label}"
        return
    limits = places.axis_limits(ax, name)
    linear = axis.get_scale() == "linear"
    ends = (number(end, np.ptp(limits) if linear else abs(end)) for end in limits)
    hidden = "" if getattr(ax, "_axis3don", ax.axison) and axis.get_visible() else ", hidden"
    yield f"{name} axis{label}: {axis.get_scale()}, {' to '.join(ends)}{hidden}"
    if isinstance(axis.get_major_locator(), FixedLocator | StrCategoryLocator):
        positions = list(axis.get_majorticklocs())
        labels = axis.get_major_formatter().format_ticks(positions)
        ticks = (
            f"{quote(text)} at {number(place, np.ptp(limits) if linear else abs(place))}"
            for text, place in zip(labels, positions, strict=True)
        )
        yield f"{name} ticks: {', '.join(ticks) or 'none'}"


def _legend(legend: Legend) -> str:
    texts = [legend.get_title(), *legend.get_texts()]
    return "legend " + ", ".join(quote(text) for text in texts if text.get_text())


def _groups(artists: list[Artist], ax: Any) -> Iterator[str]:
    """One entry for all the marks that look alike, so that a fan of 1,000 lines takes three."""
    kinds: dict[str, dict[str, list[places.Columns]]] = defaultdict(lambda: defaultdict(list))
    for artist in filter(_shown, artists):
        kind = "Text" if isinstance(artist, Text) else type(artist).__name__
        kinds[kind][_style(artist)].append(places.in_axis_units(artist, ax))
    for kind, styles in kinds.items():
        if len(styles) > looks.MOST_STYLES and kind != "Text":
            digest = zlib.crc32("\n".join(styles).encode())
            every = [mark for marks in styles.values() for mark in marks]
            styles = {f"in {len(styles)} styles ({digest:08x})": every}
        for style, marks in styles.items():
            yield f"{len(marks)} × {kind} {style}".rstrip()
            for name in dict.fromkeys(name for mark in marks for name in mark):
                values = np.concatenate([m[name] for m in marks if name in m])
                yield f"  {name}: {summary(values, places.span(ax, name))}"


def _shown(artist: Artist) -> bool:
    blank = type(artist) is Text and not artist.get_text()
    return artist.get_visible() and not blank


def _style(artist: Any) -> str:
    parts = []
    if isinstance(artist, Text):
        parts = [quote(artist), _colours(artist.get_color())]
        if arrow := getattr(artist, "arrow_patch", None):
            parts += ["arrow", _colours(arrow.get_edgecolor())]
    elif isinstance(artist, Line2D):
        parts = [_colours(artist.get_color(), artist.get_alpha()), str(artist.get_linestyle())]
        if artist.get_marker() not in ("None", "none", "", None):
            parts += [str(artist.get_marker()), _colours(artist.get_markerfacecolor())]
        if artist.get_drawstyle() != "default":
            parts.append(artist.get_drawstyle())
    elif isinstance(artist, AxesImage | Collection) and artist.get_array() is not None:
        parts = [artist.get_cmap().name, type(artist.norm).__name__]
        if isinstance(artist, ContourSet) and artist.colors is not None:
            parts = [_colours(artist.colors)]
    elif isinstance(artist, Collection):
        # The base class's getters skip the depth sorting and shading of 3-D collections.
        faces, edges = Collection.get_facecolor(artist), Collection.get_edgecolor(artist)
        if type(artist).__name__ == "Poly3DCollection" and len(
            faces
        ):  # lighting gives each face a shade
            faces = np.mean(to_rgba_array(faces), axis=0).round(2)
        parts = [_colours(faces), "edge", _colours(edges)]
        if any(dashes for _, dashes in artist.get_linestyle()):  # type: ignore[misc, str-unpack]
            parts.append("dashed")
    elif isinstance(artist, Patch):
        parts = [_colours(artist.get_facecolor()), "edge", _colours(artist.get_edgecolor())]
        parts.append(artist.get_hatch() or "")
    if isinstance(artist, PathCollection):
        parts += map(looks.marker_name, artist.get_paths())
    label = str(artist.get_label() or "_")
    parts.append("" if label.startswith("_") else quote(label))
    return " ".join(part for part in parts if part and part != "None")


def _colours(colours: Any, alpha: float | None = None) -> str:
    names = looks.colour_names(colours, alpha)
    distinct = list(dict.fromkeys(names))
    if len(distinct) <= 1:
        return distinct[0] if distinct else "none"
    shown = "/".join(distinct) if len(distinct) <= 4 else f"{len(distinct)} colours"
    return f"{shown} ({zlib.crc32(''.join(names).encode()):08x})"
