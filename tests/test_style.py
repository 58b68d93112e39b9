import subprocess
import sys
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from course_engine.writing import fonts
from course_engine.writing.pictures import render
from course_utils import style


def test_styled_is_temporary_and_use_style_is_not():
    with mpl.rc_context():
        before = mpl.rcParams["font.size"]
        with style.styled("lecture"):
            assert mpl.rcParams["font.size"] > before
        assert mpl.rcParams["font.size"] == before
        style.use_style()
        assert mpl.rcParams["axes.prop_cycle"].by_key()["color"] == list(style.PALETTE)


def test_an_unknown_variant_is_refused():
    with pytest.raises(ValueError, match="Did you mean 'lecture'"):
        style.use_style("lectures")


def test_the_colours_are_told_apart_by_lightness_or_the_blue_yellow_axis():
    """Those are the two channels that red-green colour blindness leaves."""
    roles = [style.TRUTH, style.FIT, style.RESAMPLE, style.ERROR, style.ACCENT]
    seen = [np.array([0.3 * r + 0.7 * g, b]) for r, g, b in map(to_rgb, roles)]
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 0.2


# "cmr10" comes with matplotlib and, like many Chinese fonts, has no bold.
@pytest.mark.parametrize("names", [("No Such Font",), ("No Such Font", "cmr10")])
def test_no_warning_whatever_fonts_the_machine_has(names, monkeypatch, caplog):
    monkeypatch.setattr(fonts, "_CJK_FONTS", names)
    monkeypatch.setattr(fonts, "families", fonts.families.__wrapped__)
    with style.styled():
        figure = Figure()
        figure.subplots().set_title("A bold title")
        render(figure)
    assert caplog.messages == []


def write_font(path, family):
    """A font with a single sign: 自, drawn as a filled square."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in [(0, 900), (900, 900), (900, 0)]:
        pen.lineTo(corner)
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "square"])
    builder.setupCharacterMap({ord("自"): "square"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "square": pen.glyph()})
    builder.setupHorizontalMetrics(dict.fromkeys([".notdef", "square"], (1000, 0)))
    builder.setupHorizontalHeader(ascent=900, descent=-100)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)


@pytest.fixture
def font_folder(tmp_path, monkeypatch):
    """The only folder of fonts, on a machine where matplotlib has listed no Chinese font."""
    latin = [font for font in fontManager.ttflist if "DejaVu" in font.name]
    monkeypatch.setattr(fontManager, "ttflist", latin)
    monkeypatch.setattr(fonts, "families", fonts.families.__wrapped__)
    monkeypatch.setattr(font_manager, "X11FontDirectories", [str(tmp_path)])
    monkeypatch.setattr(font_manager, "OSXFontDirectories", [])
    monkeypatch.setattr(font_manager, "MSUserFontDirectories", [])
    return tmp_path


def black_pixels(text):
    with style.styled():
        figure = Figure(figsize=(1, 1))
        figure.text(0.2, 0.2, text, size=36, color="black")
        return np.sum(np.asarray(render(figure).convert("L")) < 50)


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("listed", [True, False])
def test_chinese_is_drawn_even_if_the_font_is_newer_than_matplotlibs_list(font_folder, listed):
    write_font(font_folder / "NotoSansSC.ttf", "Noto Sans SC")
    if listed:
        fontManager.addfont(font_folder / "NotoSansSC.ttf")
    side = 0.9 * 36 / 72 * 144  # in pixels, at 144 to the inch
    assert black_pixels("自") == pytest.approx(side**2, rel=0.1)


def test_damaged_fonts_are_passed_over(font_folder, monkeypatch):
    write_font(font_folder / "simhei.ttf", "SimHei")
    fontManager.addfont(font_folder / "simhei.ttf")
    (font_folder / "simhei.ttf").write_bytes(b"It was whole when matplotlib listed it.")
    write_font(font_folder / "NotoSansSC.ttf", "Noto Sans SC")

    def unreadable_name(font):
        raise UnicodeDecodeError("utf-16-be", b"N", 0, 1, "truncated data")

    monkeypatch.setattr(font_manager, "ttfFontProperty", unreadable_name)
    assert black_pixels("A") > 100


def test_the_system_is_never_asked_for_its_fonts(font_folder, monkeypatch):
    started = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **options: started.append(a) or 1 / 0)
    with style.styled():
        assert started == []
