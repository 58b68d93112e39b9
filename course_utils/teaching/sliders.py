"""A figure that redraws as its sliders move."""

import traceback
from collections.abc import Callable
from html import escape
from numbers import Integral, Real
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_engine.protocol import METADATA_KEY, WIDGET_VIEW
from course_engine.writing import pictures
from course_utils import figures


def explore(
    draw: Callable[..., Figure | Axes],
    name: str,
    *,
    alt: str,
    caption: str | None = None,
    **sliders: tuple[float, float, float, float] | list[Any] | dict[str, Any],
) -> None:
    """Show ``draw(**values)`` under one control for each value::

        def draw(n, noise):
            rng = np.random.default_rng(0)  # seeded inside: one setting, one picture
            fig, ax = plt.subplots()
            ax.scatter(rng.uniform(size=n), rng.normal(0, noise, size=n), color=DATA)
            ax.set(title=f"{n} points", ylim=(-8, 8))  # fixed limits let the change show
            return fig

        cu.explore(draw, "00-cloud", alt="A flat cloud.", n=(10, 200, 10, 50), noise=[1, 2, 4])

    Parameters
    ----------
    draw : function
        It takes one argument for each slider, and returns a Figure or an Axes. It must neither
        show nor print anything.
    name, alt, caption : str
        These are as in `show`. The picture for the default settings is stored and tested.
    **sliders : tuple, list or dict
        A tuple ``(low, high, step, default)`` gives a slider, of ints if all four are ints. A list
        gives options, and a dict gives labelled options. The first option is the default.

    Notes
    -----
    For a redraw within 200 ms, keep to one or two panels and about 50 ms of computing. Draw many
    lines as one LineCollection and a histogram with ``ax.stairs``; give a legend its `loc`, and
    write R² rather than $R^2$, since mathtext is slow. `draw` runs again after later cells have, so
    it must not read a variable that they reassign.
    """
    if not sliders:
        raise ValueError("explore needs a slider, such as n=(10, 200, 10, 50). Or use show.")
    controls = {key: _control(key, spec) for key, spec in sliders.items()}

    def current() -> Figure:
        values = {key: _value(control, sliders[key]) for key, control in controls.items()}
        before = set(plt.get_fignums())
        try:
            return figures.whole_figure(draw(**values))
        finally:  # Jupyter would show any figure that is left open, even a half-drawn one.
            for number in set(plt.get_fignums()) - before:
                plt.close(number)

    data, metadata = figures.output_of(current(), name, alt, caption)
    view = widgets.HTML(data["text/html"])

    def redraw(_change: object) -> None:
        try:
            picture = pictures.render(current())
            view.value = pictures.img_tag(picture, pictures.encode(picture, compress_level=1), alt)
        except Exception:  # A widget's callback has no cell in which to show an error.
            view.value = f'<pre role="alert">{escape(traceback.format_exc())}</pre>'

    for control in controls.values():
        control.observe(redraw, "value")
    row = widgets.Box(list(controls.values()), layout={"flex_flow": "row wrap"})
    data[WIDGET_VIEW] = widgets.VBox([row, view]).get_view_spec()
    metadata[METADATA_KEY]["sliders"] = {k: _record(c) for k, c in controls.items()}
    display(data, metadata=metadata, raw=True)


def _control(key: str, spec: Any) -> Any:
    look = {
        "description": key.replace("_", " "),
        "style": {"description_width": "initial"},
        "layout": {"width": "340px", "margin": "2px 16px 2px 2px"},
    }
    if isinstance(spec, list | dict) and spec:
        labels = [str(option) for option in spec]
        if len(set(labels)) < len(labels):
            raise ValueError(f"Slider {key!r} has options that read alike. Label them in a dict.")
        numeric = all(isinstance(o, Real) and not isinstance(o, bool) for o in spec)
        return (widgets.SelectionSlider if numeric else widgets.Dropdown)(options=labels, **look)
    if not (isinstance(spec, tuple) and len(spec) == 4 and all(isinstance(v, Real) for v in spec)):
        raise ValueError(
            f"Slider {key!r} must be a tuple (low, high, step, default), a list of options or a "
            f"dict from label to value, not {spec!r}."
        )
    low, high, step, default = spec
    if not (low <= default <= high and 0 < step <= high - low):
        raise ValueError(
            f"Slider {key!r} is (low, high, step, default) = {spec}. The default must lie from "
            "low to high, and the step must be positive and fit between them."
        )
    if all(isinstance(value, Integral) for value in spec):
        return widgets.IntSlider(default, low, high, step, **look)
    decimals = max(len(f"{value:.8f}".rstrip("0").partition(".")[2]) for value in spec)
    look["readout_format"] = f".{decimals}f"
    return widgets.FloatSlider(default, min=low, max=high, step=step, **look)


def _value(control: Any, spec: Any) -> Any:
    if isinstance(spec, tuple):
        return control.value
    return list(spec.values() if isinstance(spec, dict) else spec)[control.index]


def _record(control: Any) -> dict[str, Any]:
    """A control's settings, for the output's metadata."""
    if hasattr(control, "options"):
        return {"options": list(control.options), "default": control.value}
    return {"low": control.min, "high": control.max, "step": control.step, "default": control.value}
