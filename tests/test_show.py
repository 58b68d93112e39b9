from base64 import b64decode
from io import BytesIO

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

from course_engine.writing import pictures
from course_utils import figures, style


def test_show_displays_one_bundle_and_closes_the_figure(monkeypatch):
    shown = []
    monkeypatch.setattr(
        figures, "display", lambda data, metadata, raw: shown.append((data, metadata))
    )
    with style.styled():
        fig, ax = plt.subplots()
        ax.bar([0], [1], color=style.FIT)
        ax.set_title("One\nbar")
        assert figures.show(ax, "00-bar", alt='A "bar" <b>') is None
    assert not plt.fignum_exists(fig.number)
    [(data, metadata)] = shown
    assert metadata["course_figure"] == {
        "name": "00-bar",
        "alt": 'A "bar" <b>',
        "caption": "One bar",
    }
    assert 'alt="A &quot;bar&quot; &lt;b&gt;"' in data["text/html"]
    assert data["text/plain"] == "Figure 00-bar\nalt 'A \"bar\" <b>'"
    picture = Image.open(BytesIO(b64decode(data["image/png"]))).convert("RGBA")
    assert picture.getpixel((0, 0)) == (255, 255, 255, 255)
    assert np.allclose(picture.getpixel((500, 300)), (0x00, 0x72, 0xB2, 255), atol=4)
    assert len(data["image/png"]) < 20_000


def test_a_figure_without_the_style_keeps_its_outlying_text_on_white():
    fig = plt.figure(figsize=(2, 2), facecolor="none", layout="none")
    fig.text(-1, 0.5, "left")
    fig.text(2, 0.5, "right")
    picture = pictures.render(fig)
    plt.close(fig)
    assert picture.width > 2 * 2 * 144
    assert picture.getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize(
    ("name", "alt", "message"),
    [("../up", "A", "can't name"), ("a b", "A", "can't name"), ("a", " ", "needs alt text")],
)
def test_bad_names_and_empty_alt_texts_are_refused(name, alt, message):
    with pytest.raises(ValueError, match=message):
        figures.show(plt.figure(), name, alt=alt)


def test_only_figures_can_be_shown():
    with pytest.raises(ValueError, match="Figure or Axes, but got list"):
        figures.show([], "a", alt="A")
