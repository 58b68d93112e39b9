"""Turn a figure into a small, sharp PNG picture for a notebook."""

from base64 import b64encode
from html import escape
from io import BytesIO
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

_SCREEN_DPI = 96
_SHARPNESS = 1.5  # A picture has this many pixels to each pixel of the screen, in each direction.


def render(figure: Figure) -> Image.Image:
    """Draw the figure on an opaque background."""
    dpi = _SCREEN_DPI * _SHARPNESS
    if figure.get_layout_engine() is None:  # Labels may lie outside it, so crop as Jupyter does.
        file = BytesIO()
        figure.savefig(file, format="png", dpi=dpi, bbox_inches="tight")
        drawn = Image.open(file).convert("RGBA")
    else:  # savefig would draw it twice, which makes a slider slow.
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
    size = screen_size(picture)
    return (
        f'<img src="data:image/png;base64,{png}" width="{size["width"]}" height="{size["height"]}"'
        f' alt="{escape(alt)}" style="max-width: 100%; height: auto">'
    )


def screen_size(picture: Image.Image) -> dict[str, int]:
    """The width and height at which the picture is shown."""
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
