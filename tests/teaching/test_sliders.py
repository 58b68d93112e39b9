import json

import matplotlib.pyplot as plt
import numpy as np
import pytest
from ipywidgets.widgets.widget import widget_serialization

from course_tools.figure_test import hook
from course_utils.teaching import sliders


@pytest.fixture
def explore(monkeypatch):
    """Call explore, and return its bundle, metadata, controls and live picture."""
    shown = []
    for variable, value in hook("fingerprinted").items():
        monkeypatch.setenv(variable, value)
    monkeypatch.setattr(
        sliders, "display", lambda data, metadata, raw: shown.extend([data, metadata])
    )

    def run(draw, **specs):
        sliders.explore(draw, "00-test", alt="A line", **specs)
        data, metadata = shown
        model = "IPY_MODEL_" + data[sliders.WIDGET_VIEW]["model_id"]
        row, view = widget_serialization["from_json"](model, None).children
        return data, metadata["course_figure"], row.children, view

    return run


def line(n=1, **_):
    _, ax = plt.subplots(figsize=(2, 2))
    ax.set(title=f"{12 // n} each")
    return ax


def test_every_kind_of_control_passes_its_values(explore):
    calls = []

    def draw(**values):
        calls.append(values)
        return line()

    _, about, controls, _ = explore(
        draw,
        n=(1, 9, 2, 3),
        s=(0, 1, 0.25, 0.5),
        k=list(np.array([5, 1])),
        f={"Up": max, "Down": min},
    )
    controls[2].index = controls[3].index = 1
    assert calls[0] == {"n": 3, "s": 0.5, "k": 5, "f": max}
    assert calls[-1] == {"n": 3, "s": 0.5, "k": 1, "f": min}
    assert type(calls[0]["n"]) is int
    stored = json.loads(json.dumps(about["sliders"]))
    assert stored["s"] == {"low": 0, "high": 1, "step": 0.25, "default": 0.5}
    assert stored["f"] == {"options": ["Up", "Down"], "default": "Up"}


def test_a_slider_redraws_shows_errors_and_recovers(explore):
    before = plt.get_fignums()
    data, _, [slider], view = explore(line, n=(0, 4, 1, 2))
    assert "'6 each'" in data["text/plain"]
    assert view.value == data["text/html"]
    slider.value = 3
    three = view.value
    slider.value = 4
    assert view.value != three
    slider.value = 0
    assert "ZeroDivisionError" in view.value
    slider.value = 3
    assert view.value == three
    assert 'alt="A line"' in three
    assert plt.get_fignums() == before


def test_an_error_at_the_default_fails_the_cell(explore):
    with pytest.raises(ZeroDivisionError):
        explore(line, n=[0, 1])
    with pytest.raises(ValueError, match="got NoneType"):
        explore(lambda n: None, n=[0, 1])


@pytest.mark.parametrize("spec", [(0, 9, 1), (0, 9, 1, 10), (0, 9, 0, 5), [], 3, [1, "1"]])
def test_a_bad_slider_is_refused_by_name(explore, spec):
    with pytest.raises(ValueError, match="Slider 'n'"):
        explore(line, n=spec)
