"""Show a figure with a stable name and alt text, by which the figure test knows it."""

import os
import re
from pkgutil import resolve_name
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_engine.protocol import HOOK_VARIABLE, METADATA_KEY
from course_engine.writing import pictures

Output = tuple[dict[str, Any], dict[str, Any]]  # These are an output's data and its metadata.


def show(fig: Figure | Axes, name: str, *, alt: str, caption: str | None = None) -> None:
    """Display a figure, and put it under regression test. Use it in place of ``plt.show()``::

        fig, ax = plt.subplots()
        ax.scatter(x, y, color=DATA)
        ax.set(title="Heavier cars use more fuel", xlabel="Weight (t)", ylabel="Fuel (L/100 km)")
        cu.show(fig, "01-fuel-by-weight", alt="Thirty points that rise from left to right.")

    Parameters
    ----------
    fig : Figure or Axes
        The figure, or any of its axes. It is closed, so that the notebook shows it only once.
    name : str
        The figure's name in the baseline file, and its file name in ``course figures``.
    alt : str
        What the picture shows, for someone who can't see it.
    caption : str, optional
        The caption. The default is the figure's title.

    Notes
    -----
    The test compares the data, limits, colours and words that are drawn. So seed random numbers,
    and don't draw bare rounding noise (residuals of 1e-15) on an axis that scales itself to fit.
    """
    data, metadata = output_of(fig, name, alt, caption)
    display(data, metadata=metadata, raw=True)


def output_of(fig: Figure | Axes, name: str, alt: str, caption: str | None) -> Output:
    """Check the arguments of `show`, close the figure, and make its output."""
    figure = whole_figure(fig)
    plt.close(figure)
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]{0,99}", name):
        raise ValueError(
            f"{name!r} can't name a figure's file. Use up to 100 letters, digits, hyphens and "
            "underscores, as in '04-fan-of-lines'."
        )
    if not isinstance(alt, str) or not alt.strip():
        raise ValueError(f"Figure {name!r} needs alt text: a sentence that says what it shows.")
    hook = os.environ.get(HOOK_VARIABLE)
    return (resolve_name(hook) if hook else bundle)(figure, name, alt, caption)


def bundle(figure: Figure, name: str, alt: str, caption: str | None) -> Output:
    """The figure as plain text, as HTML and as a picture.

    Only HTML carries alt text to JupyterLab, and only ``image/png`` reaches a PDF, so the picture
    is in both. ``metadata["course_figure"]`` holds the name, alt text and caption.
    """
    picture = pictures.with_few_colours(pictures.render(figure))
    png = pictures.encode(picture, compress_level=9)
    caption_line = "" if caption is None else f"\ncaption {caption!r}"
    data = {
        "text/plain": f"Figure {name}\nalt {alt!r}{caption_line}",
        "text/html": pictures.img_tag(picture, png, alt),
        "image/png": png,
    }
    about = {"name": name, "alt": alt, "caption": _title(figure) if caption is None else caption}
    return data, {METADATA_KEY: about, "image/png": pictures.screen_size(picture)}


def whole_figure(drawn: object) -> Figure:
    """The Figure that `drawn` is, or is part of."""
    figure = drawn.get_figure(root=True) if isinstance(drawn, Axes) else drawn
    if not isinstance(figure, Figure):
        raise ValueError(
            f"Expected a matplotlib Figure or Axes, but got {type(drawn).__name__}. "
            "Pass, or return, the `fig` of `fig, ax = plt.subplots()`."
        )
    return figure


def _title(figure: Figure) -> str:
    titles = [ax.get_title(side) for ax in figure.axes for side in ("left", "center", "right")]
    return " ".join((figure.get_suptitle() or "; ".join(filter(None, titles))).split())
