"""Sum up a group of marks in a few numbers that don't depend on the order of drawing."""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.collections import Collection, EllipseCollection, PathCollection
from matplotlib.lines import AxLine, Line2D
from matplotlib.patches import Patch

from course_tools.figure_test.fingerprint import looks, places
from course_tools.figure_test.fingerprint.wording import magnitude, number, summary

_STRAIGHT = 1e-6  # A line that bends by less than this share of its length is straight.


def columns_of(artist: Any, look: str, ax: Any) -> places.Columns:
    """The numbers that place a mark, with one row for each point or corner that can be drawn.

    The column "paint" is a number that stands for the point's style and colours, and "joined" is 1
    where a stroke leads to the point from the row before.
    """
    columns = places.in_axis_units(artist, ax)
    names = [name for name in columns if name.removesuffix(" fraction").split()[-1] in "xyz"]
    if not names:
        return columns  # The layout places this mark, or there is nothing of it to draw.
    if _is_moved(artist, ax) and names == ["x", "y"]:
        moved = (_transform(artist) - ax.transData).transform(np.c_[columns["x"], columns["y"]])
        columns["x"], columns["y"] = moved.T
    n = len(columns[names[0]])
    if isinstance(artist, EllipseCollection):
        columns["ellipses"] = np.r_[artist.get_widths(), artist.get_heights(), artist.get_angles()]
    if "values" in columns:  # A value means nothing without the rule that turns it into a colour.
        columns["shades"] = np.ma.filled(artist.norm(np.ma.masked_invalid(columns["values"])), -1)
    if isinstance(artist, PathCollection):
        names += [key for key in ("size", "values", "shades") if len(columns.get(key, ())) == n > 0]
    pieces = _pieces(artist, look, n)
    rows = {name: columns.pop(name) for name in names}
    rows["paint"] = _digest(look) + _paint(artist, pieces)
    drawn = np.isfinite(np.column_stack(list(rows.values()))).all(axis=1)
    rows["joined"] = np.r_[False, (np.diff(pieces) == 0) & drawn[:-1]][:n]
    rows = {name: values[drawn] for name, values in rows.items()}
    if look.startswith("line") and look.endswith(" -"):
        rows = _ends_if_straight(rows, names)
    return {"rows": rows, **columns}


def describe(group: list[places.Columns], ax: Any) -> Iterator[str]:
    """A line for each column of the group, and last the line that starts with "check"."""
    tables = [mark["rows"] for mark in group if "rows" in mark]
    units = {"paint": 1.0}
    for name, values in _stacked(tables).items():
        if name not in ("paint", "joined"):
            span = places.span(ax, name) or np.abs(values).max(initial=1e-6)
            units[name] = 10.0 ** magnitude(span)
            yield f"{name}: {_spread(values, span)}"
    for name, values in _stacked(group).items():  # A grid of values, in which order matters.
        yield f"{name}: {summary(values, None)}"
    sums = [sum(_check(rows, units, salt) for rows in tables) for salt in "ab"]
    parts = [round(part, 3) + 0.0 for total in sums for part in (total.real, total.imag)]
    yield "check " + " ".join(f"{part:.3f}" for part in parts)


def _check(rows: places.Columns, units: dict[str, float], salt: str) -> complex:
    """A sum that changes if any point moves, changes colour or is joined to a different point.

    Each point gives an angle that depends on all of its columns. The sum is of the unit vectors at
    those angles, and of one more for each stroke, so the order of the rows plays no part.
    """
    angles = sum(
        rows[name] / units[name] * (3 + 4 * _digest(salt + name)) for name in rows if name in units
    )
    points = np.exp(1j * angles)
    return complex(points.sum() + (points[1:] * points[:-1] * rows["joined"][1:]).sum())


def _stacked(tables: list[places.Columns]) -> places.Columns:
    names = sorted({name for table in tables for name in table} - {"rows"})
    return {name: np.concatenate([t[name] for t in tables if name in t]) for name in names}


def _spread(values: np.ndarray, span: float) -> str:
    if len(values) <= 4:
        return summary(np.sort(values), span)
    low, high, mean = (number(v, span) for v in (values.min(), values.max(), values.mean()))
    return f"{len(values)} values, {low} to {high}, mean {mean}"


def _pieces(artist: Any, look: str, n: int) -> np.ndarray:
    """For each row, the number of the separate point, line or polygon that it belongs to."""
    if isinstance(artist, Patch) or look.startswith("line"):
        return np.zeros(n, int)
    if hasattr(artist, "get_segments") or hasattr(artist, "set_verts"):
        lengths = [len(places.vertices(path)) for path in artist.get_paths()]
        if sum(lengths) == n and not hasattr(artist.axes, "zaxis"):
            return np.repeat(np.arange(len(lengths)), lengths)
    return np.arange(n)


def _paint(artist: Any, pieces: np.ndarray) -> np.ndarray:
    """A number for each row that differs between the colours and markers of one collection."""
    paint = np.zeros(len(pieces))
    if isinstance(artist, Collection) and artist.get_array() is None:
        choices = [looks.colour_names(each) for each in looks.paints(artist)]
        if isinstance(artist, PathCollection):
            choices.append([str(places.vertices(path).round(3)) for path in artist.get_paths()])
        for weight, names in enumerate(choices, 1):
            if len(set(names)) > 1 and not hasattr(artist, "set_zsort"):
                paint += weight * np.array([_digest(name) for name in names])[pieces % len(names)]
    return paint


def _ends_if_straight(rows: places.Columns, names: list[str]) -> places.Columns:
    """A straight, solid line looks the same through any points between its ends, in any order."""
    points = np.column_stack([rows[name] for name in names])
    if len(points) < 3 or not rows["joined"][1:].all():
        return rows
    ranges = np.ptp(points, axis=0)
    varies = ranges > 1e-12 * np.abs(points).max(axis=0)  # Anything less is rounding noise.
    if not varies.any():
        return rows
    shares = (points - points.min(axis=0))[:, varies] / ranges[varies]
    rising, falling = (
        np.abs(shares - along).max(axis=0) for along in (shares[:, :1], 1 - shares[:, :1])
    )
    if np.minimum(rising, falling).max() > _STRAIGHT:
        return rows
    ends = [shares[:, 0].argmin(), shares[:, 0].argmax()]
    return {name: values[ends] for name, values in rows.items()} | {"joined": np.r_[False, True]}


def _is_moved(artist: Any, ax: Any) -> bool:
    """Whether a transform of its own shifts, turns or stretches the mark before it is plotted."""
    plain = isinstance(artist, Line2D | Patch) and not isinstance(artist, AxLine)
    return bool(plain and ax and _transform(artist).contains_branch(ax.transData))


def _transform(artist: Any) -> Any:
    return artist.get_data_transform() if isinstance(artist, Patch) else artist.get_transform()


def _digest(text: str) -> float:
    """A number from 0 to 1 that depends on the whole text."""
    return zlib.crc32(text.encode()) / 2**32
