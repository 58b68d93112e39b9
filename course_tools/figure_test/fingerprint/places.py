"""Where a mark is: its coordinates, as named columns of numbers."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import Collection, PathCollection, QuadMesh
from matplotlib.contour import ContourSet
from matplotlib.image import AxesImage
from matplotlib.lines import AxLine, Line2D
from matplotlib.patches import FancyArrowPatch, Patch
from matplotlib.path import Path
from matplotlib.quiver import Quiver
from matplotlib.text import Annotation, Text

Columns = dict[str, Any]


def artists_of(ax: Any) -> list[Artist]:
    """Everything drawn in the axes but the labels of contours, which the layout places."""
    contours = (each for each in ax.collections if isinstance(each, ContourSet))
    placed = {label for each in contours for label in each.labelTexts}
    artists = [*ax.lines, *ax.collections, *ax.patches, *ax.images, *ax.texts, *ax.artists]
    return [artist for artist in artists if artist not in placed]


def dimensions(ax: Any) -> str:
    """The names of the axes' two or three directions."""
    return "xyz" if hasattr(ax, "zaxis") else "xy"


def is_colour_bar(ax: Any) -> bool:
    """Whether these axes hold a colour bar."""
    return "outline" in ax.spines


def span(ax: Any, name: str) -> float | None:
    """The length of the axis that a column is read off, if it is read off one."""
    return float(np.ptp(axis_limits(ax, name))) if ax and name in ("x", "y", "z") else None


def in_axis_units(artist: Artist, ax: Any) -> Columns:
    """Flatten the columns, and rename any coordinate that is not read off a linear axis."""
    columns = {}
    for name, raw in _columns(artist).items():
        values: np.ndarray = np.ma.filled(np.ma.asarray(raw, dtype=float), np.nan).ravel()
        if ax is not None and name in ("x", "y", "z"):
            axis = getattr(ax, f"{name}axis")
            if _is_fraction(artist, ax, name):
                name = f"{name} fraction"
            elif axis.get_scale() != "linear":
                name, values = f"{axis.get_scale()} {name}", axis.get_transform().transform(values)
        columns[name] = values
    return columns


def axis_limits(ax: Any, name: str) -> np.ndarray:
    """The ends of the x, y or z axis."""
    if ax.get_adjustable() == "datalim" and ax.get_aspect() != "auto" and name != "z":
        return getattr(ax.dataLim, f"interval{name}")  # the layout will stretch the real limits
    return np.array(getattr(ax, f"get_{name}lim")())


def _is_fraction(artist: Artist, ax: Any, name: str) -> bool:
    if isinstance(artist, Annotation):
        return artist.xycoords == "axes fraction"
    if hasattr(ax, "zaxis") or isinstance(artist, AxLine):
        return False
    used = artist.get_data_transform() if isinstance(artist, Patch) else artist.get_transform()
    across = ax.get_yaxis_transform() if name == "x" else ax.get_xaxis_transform()
    return used is ax.transAxes or used is across


def _columns(artist: Any) -> Columns:
    """The numbers that place one artist."""
    if isinstance(artist, ContourSet):
        return _contours(artist)
    if (points := _points_3d(artist)) is not None:
        return _xyz(points) | _colour_values(artist)
    if isinstance(artist, AxLine):
        second = artist.get_xy2()
        slope = {"slope": artist.get_slope()} if second is None else {}
        return _xyz([artist.get_xy1(), second or artist.get_xy1()]) | slope
    if isinstance(artist, Line2D):
        return _xyz(artist.get_xydata())
    if isinstance(artist, Annotation):
        x, y = _converted(artist, artist.xyann)
        return _xyz([_converted(artist, artist.xy)]) | {"text x": x, "text y": y}
    if isinstance(artist, Text):
        return _xyz([artist.get_unitless_position()])
    if isinstance(artist, FancyArrowPatch):  # its path depends on the layout; its ends don't
        state = vars(artist)
        ends = [state["xy1"], state["xy2"]] if "xy1" in state else state["_posA_posB"]
        return _xyz(ends or np.empty((0, 2)))
    if isinstance(artist, Patch):
        return _xyz(artist.get_patch_transform().transform(vertices(artist.get_path())))
    if isinstance(artist, AxesImage):
        return _xyz(np.reshape(artist.get_extent(), (2, 2)).T) | _colour_values(artist)
    if isinstance(artist, QuadMesh):
        return _xyz(np.reshape(artist.get_coordinates(), (-1, 2))) | _colour_values(artist)
    if isinstance(artist, Quiver):
        return _xyz(artist.get_offsets()) | {"u": artist.U, "v": artist.V}
    if isinstance(artist, PathCollection):
        sizes = artist.get_sizes()
        varied = {"size": sizes} if len(sizes) > 1 else {}
        return _xyz(artist.get_offsets()) | varied | _colour_values(artist)
    if isinstance(artist, Collection):
        points = np.concatenate([np.empty((0, 2)), *map(vertices, artist.get_paths())])
        offsets = {"offsets": artist.get_offsets()} if np.any(artist.get_offsets()) else {}
        return _xyz(points) | offsets | _colour_values(artist)
    return {}


def _points_3d(artist: Any) -> Any:
    """mplot3d keeps most coordinates in private attributes; the public ones are projections."""
    if hasattr(artist, "get_data_3d"):
        return np.column_stack(artist.get_data_3d())
    if hasattr(artist, "get_position_3d"):
        return [artist.get_position_3d()]
    if hasattr(artist, "_offsets3d"):
        return np.ma.column_stack(artist._offsets3d)
    if hasattr(artist, "_segments3d"):
        return np.concatenate([np.empty((0, 3)), *artist._segments3d])
    if hasattr(artist, "_faces"):  # polygons are padded to one length
        padding = np.broadcast_to(artist._invalid_vertices, artist._faces.shape[:2])
        return artist._faces[~padding]
    if hasattr(artist, "_vec"):  # the same polygons before matplotlib 3.11
        return artist._vec[:3].T
    return getattr(artist, "_segment3d", None)


def _contours(contours: Any) -> Columns:
    """Levels, and each curve's length and centre, which don't depend on where tracing began."""
    columns = {"levels": contours.levels, "heights": [contours.zmin, contours.zmax]}
    if contours.labelTexts or hasattr(contours.axes, "zaxis"):  # the layout cuts or projects them
        return columns
    lengths, centres = [], []
    spans = np.array([np.ptp(axis_limits(contours.axes, name)) for name in "xy"])
    for path in contours.get_paths():
        if len(path.vertices) > 1:
            steps = np.hypot(*(np.diff(path.vertices, axis=0) / spans).T)
            steps[path.codes[1:] == Path.MOVETO] = 0
            if steps.sum() > 1e-4:  # a level that only touches the surface draws nothing
                lengths.append(steps.sum())
                centres.append(steps @ (path.vertices[1:] + path.vertices[:-1]) / 2 / steps.sum())
    return columns | {"lengths": lengths} | _xyz(np.reshape(centres, (-1, 2)))


def _colour_values(artist: Any) -> Columns:
    if not isinstance(artist, AxesImage | Collection) or artist.get_array() is None:
        return {}
    artist.autoscale_None()
    return {"values": artist.get_array(), "colour limits": artist.get_clim()}


def vertices(path: Path) -> np.ndarray:
    """The corners of a path, without the dummy that closes it."""
    points = np.asarray(path.vertices)
    return points if path.codes is None else points[path.codes != Path.CLOSEPOLY]


def _converted(artist: Artist, point: Any) -> list[Any]:
    """Turn a date or a category into its number."""
    return [
        np.ravel(artist.convert_xunits(point[0]))[0],
        np.ravel(artist.convert_yunits(point[1]))[0],
    ]


def _xyz(points: Any) -> Columns:
    return dict(zip("xyz", np.ma.asarray(points, dtype=float).T, strict=False))
