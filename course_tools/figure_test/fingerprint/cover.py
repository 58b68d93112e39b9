"""Measure how much of each group of marks is hidden behind what is drawn after it."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure

_DPI = 72
_OPAQUE = 200  # out of 255; a legend's usual frame hides what is behind it, and a band doesn't

Group = tuple[Any, str]  # the axes that the marks are in, and their look
Layer = tuple[Group | None, np.ndarray, np.ndarray]  # its group, its pixels and their opacity


def hidden(figure: Figure, groups: dict[Artist, Group]) -> dict[Group, dict[str, float]]:
    """For each group, the percentage of its ink that areas, labels and other marks hide."""
    layers, size = _layers(figure, groups)
    covered = {by: np.zeros(size, bool) for by in ("areas", "labels", "marks")}
    ink: Counter[Group] = Counter()
    lost: dict[Group, Counter[str]] = defaultdict(Counter)
    for group, pixels, opacity in reversed(layers):
        if group:
            ink[group] += int(opacity.sum())
            lost[group].update({by: opacity @ covered[by].flat[pixels] for by in covered})
        solid = np.zeros(size, bool)
        solid.flat[pixels[opacity > _OPAQUE]] = True
        by = _cover_kind(group)
        covered[by] |= _interior(solid) if by == "areas" else solid
    return {g: {by: 100 * lost[g][by] / ink[g] for by in covered} for g in ink}


def _cover_kind(group: Group | None) -> str:
    kind = group[1].split()[0] if group else "area"  # The background of an axes is in no group.
    if kind in ("area", "image"):
        return "areas"
    return "marks" if kind in ("line", "points", "outline", "arrow") else "labels"


def _interior(solid: np.ndarray) -> np.ndarray:
    """Without its border, so that a bar doesn't hide a line or a bar that it only touches."""
    inside = solid.copy()
    for shift in (-1, 1):
        inside &= np.roll(solid, shift, axis=0) & np.roll(solid, shift, axis=1)
    return inside


def _layers(figure: Figure, groups: dict[Artist, Group]) -> tuple[list[Layer], tuple[int, int]]:
    """Draw the figure, and lift the ink off the page each time that another group begins."""
    width, height = (max(1, int(side * _DPI)) for side in figure.get_size_inches())
    renderer = RendererAgg(width, height, _DPI)
    layers: list[Layer] = []
    current: Group | None = None

    def begin(group: Group | None) -> None:
        nonlocal current
        opacity = np.asarray(renderer.buffer_rgba())[..., 3].ravel()
        if (pixels := np.flatnonzero(opacity)).size:
            layers.append((current, pixels, opacity[pixels].astype(int)))
            renderer.clear()
        current = group

    def watched(draw: Callable[..., None], group: Group | None) -> Callable[..., None]:
        def draw_in_its_layer(*arguments: Any, **options: Any) -> None:
            if group != current:
                begin(group)
            draw(*arguments, **options)

        return draw_in_its_layer

    every: list[Any] = figure.findobj(lambda artist: hasattr(artist, "spines"))
    frames = [part for ax in every for part in (ax.patch, ax.xaxis, ax.yaxis, *ax.spines.values())]
    watching: dict[Any, Group | None] = {**dict.fromkeys(frames), **groups}
    dpi, engine = figure.dpi, figure.get_layout_engine()
    try:
        for artist, group in watching.items():
            artist.draw = watched(artist.draw, group)
        figure.set_dpi(_DPI)
        if engine:  # Laying the figure out again would take longer than drawing it.
            figure.set_layout_engine("none")
        figure.draw(renderer)
        begin(None)
    finally:
        for artist in watching:
            vars(artist).pop("draw", None)
        figure.set_dpi(dpi)
        if engine:
            figure.set_layout_engine(engine)
    return layers, (height, width)
