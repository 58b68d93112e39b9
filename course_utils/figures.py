"""Show a figure with a stable name and alt text, by which the figure test knows it."""

import os
import re
from base64 import b64encode
from html import escape
from io import BytesIO
from pkgutil import resolve_name
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from course_engine.protocol import HOOK_VARIABLE, METADATA_KEY

Output = tuple[dict[str, Any], dict[str, Any]]  # These are an output's data and its metadata.

_SCREEN_DPI = 96
_SHARPNESS = 1.5  # picture pixels to a screen pixel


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
    picture = with_few_colours(render(figure))
    png = encode(picture, compress_level=9)
    caption_line = "" if caption is None else f"\ncaption {caption!r}"
    data = {
        "text/plain": f"Figure {name}\nalt {alt!r}{caption_line}",
        "text/html": img_tag(picture, png, alt),
        "image/png": png,
    }
    about = {"name": name, "alt": alt, "caption": _title(figure) if caption is None else caption}
    return data, {METADATA_KEY: about, "image/png": _screen_size(picture)}


def whole_figure(drawn: object) -> Figure:
    """The Figure that `drawn` is, or is part of."""
    figure = drawn.get_figure(root=True) if isinstance(drawn, Axes) else drawn
    if not isinstance(figure, Figure):
        raise ValueError(
            f"Expected a matplotlib Figure or Axes, but got {type(drawn).__name__}. "
            "Pass, or return, the `fig` of `fig, ax = plt.subplots()`."
        )
    return figure


def render(figure: Figure) -> Image.Image:
    """Draw the figure on an opaque background."""
    dpi = _SCREEN_DPI * _SHARPNESS
    if figure.get_layout_engine() is None:  # labels may lie outside it, so crop as Jupyter does
        file = BytesIO()
        figure.savefig(file, format="png", dpi=dpi, bbox_inches="tight")
        drawn = Image.open(file).convert("RGBA")
    else:  # one pass instead of savefig's two, which a slider can feel
        original = figure.dpi
        figure.set_dpi(dpi)
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()
        figure.set_dpi(original)
        drawn = Image.frombytes("RGBA", size, pixels)
    picture = Image.new("RGB", drawn.size, "white")
    picture.paste(drawn, mask=drawn)
    return picture


def encode(picture: Image.Image, compress_level: int) -> str:
    """The picture as a PNG file, in base64."""
    file = BytesIO()
    picture.save(file, "png", compress_level=compress_level)
    return b64encode(file.getvalue()).decode()


def img_tag(picture: Image.Image, png: str, alt: str) -> str:
    """HTML for the picture, whose encoding is `png`."""
    size = _screen_size(picture)
    return (
        f'<img src="data:image/png;base64,{png}" width="{size["width"]}" height="{size["height"]}"'
        f' alt="{escape(alt)}" style="max-width: 100%; height: auto">'
    )


def _screen_size(picture: Image.Image) -> dict[str, int]:
    return {
        "width": round(picture.width / _SHARPNESS),
        "height": round(picture.height / _SHARPNESS),
    }


def with_few_colours(
    picture: Image.Image, method: Image.Quantize = Image.Quantize.MAXCOVERAGE
) -> Image.Image:
    """A 256-colour copy, which looks the same at a third of the size."""
    small = picture.quantize(method=method, dither=Image.Dither.NONE)
    # The background must keep its exact colour, or it would show against the page.
    palette: Any = small.getpalette()
    corner: Any = small.getpixel((0, 0))
    palette[3 * corner : 3 * corner + 3] = picture.getpixel((0, 0))
    small.putpalette(palette)
    return small


def _title(figure: Figure) -> str:
    titles = [ax.get_title(side) for ax in figure.axes for side in ("left", "center", "right")]
    return " ".join((figure.get_suptitle() or "; ".join(filter(None, titles))).split())
