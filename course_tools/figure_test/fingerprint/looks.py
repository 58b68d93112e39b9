"""How a mark looks: its kind, colours, dashes, marker and words."""

import zlib
from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.collections import Collection, PathCollection
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.contour import ContourSet
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import FancyArrowPatch, Patch
from matplotlib.path import Path
from matplotlib.table import Table
from matplotlib.text import Text

from course_tools.figure_test.fingerprint.wording import quote

MOST_STYLES = 12  # A kind of mark that is drawn in more styles than this is summed up as one group.
# A reader can't see a line, a marker or a letter that is smaller than this, in points.
_THINNEST_LINE, _SMALLEST_MARKER, _SMALLEST_TEXT = 0.1, 0.5, 3
_LARGEST_MARKER = 50  # Larger points run together, and no style sheet would ask for them.
_MARKERS = "os^v<>Dd*+xPXph.H8|_1234"
_STROKE_MARKERS = "+x|_1234"


def describe(artists: list[Any]) -> dict[Artist, str]:
    """The kind and style of each artist that leaves any ink, such as "line #0072b2 --".

    Widths and sizes belong to the style sheet, so they are left out. But where only its size
    tells a mark from another, its rank by size is given.
    """
    found = {artist: look for artist in artists if artist.get_visible() and (look := _look(artist))}
    sizes = defaultdict(set)
    for artist, look in found.items():
        sizes[look].add(_size(artist))
    for artist, look in found.items():
        if len(sizes[look]) > 1:
            found[artist] += f" size {sorted(sizes[look]).index(_size(artist)) + 1}"
    return found


def readable(text: Text) -> bool:
    """Whether the text has words, in a size and an ink that can be seen."""
    inked = colours(text.get_color(), text.get_alpha()) and text.get_visible()
    return bool(text.get_text().strip() and inked and float(text.get_fontsize()) >= _SMALLEST_TEXT)


def _look(artist: Any) -> str:
    if isinstance(artist, Text):
        words = f"{quote(artist)} {colours(artist.get_color(), artist.get_alpha())}"
        arrow = getattr(artist, "arrow_patch", None)
        return _join("text", words if readable(artist) else "", _look(arrow) if arrow else "")
    if isinstance(artist, Line2D):
        return _line(artist)
    if isinstance(artist, AxesImage):
        return _join("image", _colour_map(artist) and f"{_colour_map(artist)} from {artist.origin}")
    if isinstance(artist, Collection | Patch):
        return _shape(artist)
    # A box of text, a table, or an artist from another library.
    cells = artist.get_celld().values() if isinstance(artist, Table) else ()
    texts = [*artist.findobj(Text), *(cell.get_text() for cell in cells)]
    return f"{type(artist).__name__} {', '.join(map(quote, filter(readable, texts)))}".strip()


def _line(line: Any) -> str:
    alpha, stroke, marker = line.get_alpha(), "", ""
    wide = line.get_linestyle() != "None" and line.get_linewidth() >= _THINNEST_LINE
    if wide and (colour := colours(line.get_color(), alpha)):
        steps = line.get_drawstyle().replace("default", "")
        stroke = f"{colour} {_dashes(line)} {steps}".strip()
    outline = MarkerStyle(line.get_marker()) if line.get_marker() is not None else None
    if outline and line.get_markersize() >= _SMALLEST_MARKER:
        face = colours(line.get_markerfacecolor(), alpha) if outline.is_filled() else ""
        edge = colours(line.get_markeredgecolor(), alpha)
        paint = _paint(face, edge if line.get_markeredgewidth() >= _THINNEST_LINE else "")
        shape = marker_name(outline.get_path().transformed(outline.get_transform())) or "dots"
        if shape == "custom marker" and isinstance(line.get_marker(), str | tuple):
            shape = f"marker {line.get_marker()!r}"
        some = "" if line.get_markevery() is None else f" every {line.get_markevery()}"
        marker = paint and f"{shape} {paint}{some}"
    return _join("line" if stroke else "points", stroke, marker)


def _shape(shape: Any) -> str:
    if isinstance(shape, Collection) and shape.get_array() is not None:
        face, edge = _colour_map(shape), ""
        if isinstance(shape, ContourSet) and shape.colors is not None:
            face = " ".join(colour_names(shape.colors, shape.get_alpha()))
    else:
        faces, edges = paints(shape)
        if hasattr(shape, "set_zsort") and len(faces):  # Lighting shades each face of a surface.
            faces = faces.mean(axis=0).round(2)
        face, edge = colours(faces), colours(edges)
    if _is_too_thin(shape):
        edge = ""
        if hasattr(shape, "get_segments") or not getattr(shape, "filled", True):
            return ""
    paint = _paint(face, edge and f"{edge} {_dashes(shape)}".strip())
    hatch = f"hatched {shape.get_hatch()}" if shape.get_hatch() else ""
    if isinstance(shape, FancyArrowPatch):
        return paint and f"arrow {type(shape.get_arrowstyle()).__name__} {paint}"
    if isinstance(shape, PathCollection):
        return _points(shape, _join("", paint, hatch).strip())
    return _join("area" if face and not hasattr(shape, "get_segments") else "outline", paint, hatch)


def _points(points: Any, paint: str) -> str:
    markers = sorted({marker_name(path) or "dots" for path in points.get_paths()})
    diameter = np.sqrt(np.nanmax(points.get_sizes(), initial=0))
    only_strokes = all(name.removeprefix("marker ") in _STROKE_MARKERS for name in markers)
    if not paint or diameter < _SMALLEST_MARKER or (only_strokes and _is_too_thin(points)):
        return ""
    return _join("points", *markers, paint, "huge" if diameter > _LARGEST_MARKER else "")


def _is_too_thin(shape: Any) -> bool:
    return np.max(shape.get_linewidth(), initial=0) < _THINNEST_LINE


def paints(shape: Any) -> tuple[np.ndarray, np.ndarray]:
    """The face colours and the edge colours of a patch or a collection, as rows of RGBA."""
    # The base class's getters skip the depth sorting and shading of 3-D collections.
    base: Any = Collection if isinstance(shape, Collection) else Patch
    return to_rgba_array(base.get_facecolor(shape)), to_rgba_array(base.get_edgecolor(shape))


def _paint(face: str, edge: str) -> str:
    return f"{face} edge {edge}".strip() if edge and edge != face else face


def _dashes(shape: Any) -> str:
    if isinstance(shape, Line2D):
        # matplotlib calls every pattern of one's own "--", and has no public way to read it.
        pattern = list(vars(shape)["_unscaled_dash_pattern"][1] or ())
        if shape.get_linestyle() != "--" or pattern == list(rcParams["lines.dashed_pattern"]):
            return str(shape.get_linestyle())
        return f"dashes {'/'.join(f'{part:g}' for part in pattern)}" if pattern else "-"
    if isinstance(shape, Patch):
        return "" if shape.get_linestyle() in ("-", "solid") else str(shape.get_linestyle())
    ratios = {dashes[0] / sum(dashes) for _, dashes in shape.get_linestyle() if dashes}
    return " ".join(f"dashed {ratio:.0%}" for ratio in sorted(ratios))


def _size(artist: Any) -> tuple[float, ...]:
    if isinstance(artist, Line2D):
        stroked, marked = artist.get_linestyle() != "None", artist.get_marker() != "None"
        return artist.get_linewidth() * stroked, artist.get_markersize() * marked
    if isinstance(artist, PathCollection):
        return (round(np.nanmax(artist.get_sizes()), 3),)
    return (np.max(artist.get_linewidth()),) if hasattr(artist, "get_segments") else ()


def _colour_map(artist: Any) -> str:
    """Its name, and three of its colours: maps that users make often share a name."""
    cmap, alpha = artist.get_cmap(), artist.get_alpha()
    samples = cmap([0.0, 0.5, 1.0], alpha=None if alpha is None else float(np.mean(alpha)))
    return f"{cmap.name} {'-'.join(colour_names(samples))}" if samples[:, 3].any() else ""


def marker_name(path: Path) -> str:
    """Name a marker from its outline. The usual round one has no name."""
    for name in _MARKERS:
        marker = MarkerStyle(name)
        outline = marker.get_path().transformed(marker.get_transform())
        if np.array_equal(outline.vertices, path.vertices):
            return "" if name == "o" else f"marker {name}"
    return "custom marker"


def colour_names(given: Any, alpha: float | None = None) -> list[str]:
    """Each colour in hexadecimal, or "none" if it is transparent."""
    rows = to_rgba_array(given, alpha)
    return [to_hex(row, keep_alpha=row[3] < 1) if row[3] else "none" for row in rows]


def colours(given: Any, alpha: float | None = None) -> str:
    """The distinct colours that can be seen, in a fixed order."""
    names = sorted(set(colour_names(np.unique(to_rgba_array(given, alpha), axis=0))) - {"none"})
    if len(names) <= 4:
        return "/".join(names)
    return f"{len(names)} colours ({zlib.crc32(''.join(names).encode()):08x})"


def _join(kind: str, *parts: str) -> str:
    """The kind and its parts, or nothing if there are no parts."""
    return " ".join([kind, *filter(None, parts)]) if any(parts) else ""
