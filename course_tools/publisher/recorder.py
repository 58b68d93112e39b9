"""Runs inside a lesson's kernel, and records what the pages need besides the usual outputs.

It wraps three of the course's public functions. `cu.show` also draws its figure again for a slide,
`cu.explore` draws one frame for each setting of its sliders, and `cu.verify` marks its output.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from io import StringIO
from itertools import combinations, product
from math import prod
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

import course_utils as cu
from course_engine.writing.pictures import with_few_colours
from course_utils.figures import whole_figure

CHECK_KEY = "course_check"
FRAME_LIMIT = 64  # Sliders with more combinations than this move in larger steps.

# Sizes are in the pixels of a slide of 1280 × 720, and follow deck.css.
_WIDTH, _CONTROLS_HEIGHT, _USUAL_ROOM = 1216, 52, 560
_SMALLEST_TEXT = 21  # The aim is 20, and the room on a slide is only an estimate.
_USUAL_ZOOM = 121  # At this many pixels to an inch, the style's 12-point text is about 20 pixels.
_SHARPNESS = 1.4  # picture pixels to a slide pixel

room: int | None = None  # The height for the running cell's figure, or None if it is on no slide.


def start(folder: str) -> None:
    """From now on, save the frames of each figure in a subfolder of `folder`."""
    show, explore, verify = cu.show, cu.explore, cu.verify

    def show_and_record(fig: Any, name: str, **options: Any) -> None:
        show(fig, name, **options)
        if room is not None:
            _record(Path(folder, name), lambda: fig, {}, room)

    def explore_and_record(draw: Callable[..., Any], name: str, **options: Any) -> None:
        # The default caption is the title, whose numbers would be wrong once a slider has moved.
        options["caption"] = options.get("caption") or ""
        explore(draw, name, **options)
        sliders = {key: spec for key, spec in options.items() if key not in ("alt", "caption")}
        _record(Path(folder, name), draw, sliders, (room or _USUAL_ROOM) - _CONTROLS_HEIGHT)

    def verify_and_record(claim: str, holds: Any) -> None:
        with redirect_stdout(StringIO()) as printed:
            verify(claim, holds)
        display({"text/plain": printed.getvalue().strip()}, metadata={CHECK_KEY: claim}, raw=True)

    vars(cu).update(show=show_and_record, explore=explore_and_record, verify=verify_and_record)


def positions(sliders: dict[str, Any]) -> dict[str, tuple[dict[str, Any], str]]:
    """For each slider, the values to draw by their labels, and the label of its default."""
    every = {key: _all_positions(spec) for key, spec in sliders.items()}
    counts = {key: len(values) for key, (values, _) in every.items()}
    while prod(counts.values()) > FRAME_LIMIT:
        counts[max(counts, key=lambda key: counts[key])] -= 1
    kept = {}
    for key, (values, default) in every.items():
        labels = list(values)
        chosen = np.linspace(0, len(labels) - 1, counts[key]).round().astype(int)
        chosen[np.argmin(abs(chosen - labels.index(default)))] = labels.index(default)
        kept[key] = {labels[index]: values[labels[index]] for index in chosen}, default
    return kept


def _all_positions(spec: Any) -> tuple[dict[str, Any], str]:
    if not isinstance(spec, tuple):
        options = spec if isinstance(spec, dict) else {str(option): option for option in spec}
        return {str(label): value for label, value in options.items()}, str(next(iter(options)))
    low, high, step, default = spec
    # Rounding turns 0.1 + 0.2 back into 0.3, and leaves whole numbers as they are.
    steps = range(int(round((high - low) / step, 8)) + 1)
    values = sorted({round(low + count * step, 10) for count in steps} | {default})
    return {f"{value:.10g}": value for value in values}, f"{default:.10g}"


def _record(folder: Path, draw: Callable[..., Any], sliders: dict[str, Any], height: int) -> None:
    """Save the frames as 0.png, 1.png and so on. The last slider changes fastest."""
    folder.mkdir(parents=True, exist_ok=True)
    controls = positions(sliders)
    defaults = tuple(default for _, default in controls.values())
    about: dict[str, Any] = {}
    for number, labels in enumerate(product(*(values for values, _ in controls.values()))):
        settings = {
            key: controls[key][0][label] for key, label in zip(controls, labels, strict=True)
        }
        try:
            figure = whole_figure(draw(**settings))
        except Exception as error:
            error.add_note(f"The figure {folder.name} can't be drawn with the settings {settings}.")
            raise
        plt.close(figure)
        with _fitted_to_slide(figure, height) as zoom:
            pixels, size = FigureCanvasAgg(figure).print_to_buffer()
            _save(Image.frombytes("RGBA", size, pixels), folder / f"{number}.png")
            if labels == defaults:
                about = _describe(figure, zoom) | {"default": number}
    about["controls"] = [
        {
            "label": key.replace("_", " "),
            "options": list(values),
            "default": list(values).index(default),
            "numeric": all(label.lstrip("-").replace(".", "").isdigit() for label in values),
        }
        for key, (values, default) in controls.items()
    ]
    (folder / "about.json").write_text(json.dumps(about))


@contextmanager
def _fitted_to_slide(figure: Figure, height: int) -> Iterator[float]:
    """Reshape the figure and enlarge its small text. Gives the slide's pixels to an inch."""
    wide, tall = figure.get_size_inches()
    zoom = min(_WIDTH / wide, max(height / tall, _USUAL_ZOOM))
    least = _SMALLEST_TEXT * 72 / zoom  # in points
    with ExitStack() as undo:  # The lesson may go on to add to this figure and show it again.
        undo.callback(figure.set_size_inches, wide, tall)
        undo.callback(figure.set_dpi, figure.dpi)
        for axis in figure.findobj(Axis):  # Ticks are made as they are needed, from these settings.
            size = axis.get_major_ticks(1)[0].label1.get_fontsize()
            undo.callback(axis.set_tick_params, which="both", labelsize=size)
            axis.set_tick_params(which="both", labelsize=max(size, least))
        for text in figure.findobj(Text):
            undo.callback(text.set_fontsize, text.get_fontsize())
            text.set_fontsize(max(text.get_fontsize(), least))
        if figure.get_layout_engine() is None:
            figure.set_layout_engine("tight")
        # Larger text needs more width, so a narrow figure grows by up to a fifth.
        figure.set_size_inches(min(_WIDTH / zoom, 1.2 * wide), min(height / zoom, 1.2 * tall))
        figure.set_dpi(zoom * _SHARPNESS)
        yield zoom


def _describe(figure: Figure, zoom: float) -> dict[str, Any]:
    """The size of the drawn figure and of its smallest text, and any titles that don't fit."""
    texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    labels = {figure.get_suptitle()} | {
        label
        for ax in figure.axes
        for label in (ax.get_xlabel(), ax.get_ylabel(), ax.get_title(), ax.get_title("left"))
    }
    boxes = [(t.get_text(), t.get_window_extent()) for t in texts if t.get_text() in labels]
    page = figure.bbox.padded(2)
    crowded = {words for words, box in boxes if page.count_contains(box.corners()) < 4}
    crowded |= {words for (words, a), (_, b) in combinations(boxes, 2) if a.padded(-2).overlaps(b)}
    width, height = figure.get_size_inches() * zoom
    smallest = min(
        (float(text.get_fontsize()) * zoom / 72 for text in texts), default=_SMALLEST_TEXT
    )
    return {
        "width": round(width),
        "height": round(height),
        "smallest": round(smallest, 1),
        "crowded": sorted(crowded),
    }


def _save(drawn: Image.Image, path: Path) -> None:
    picture = Image.new("RGB", drawn.size, "white")
    picture.paste(drawn, mask=drawn)
    with_few_colours(picture, Image.Quantize.FASTOCTREE).save(path)  # This is the fastest method.
