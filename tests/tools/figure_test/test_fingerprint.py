import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch

from course_engine.writing.pictures import render
from course_tools.figure_test.baseline import differences
from course_tools.figure_test.fingerprint import fingerprint
from course_utils.style import styled

X = np.arange(5.0)
GRID = np.meshgrid(np.linspace(-1, 1, 9), np.linspace(-1, 1, 9))
DAYS = np.datetime64("2020-01-01") + np.arange(5)


def bowl(v):
    return (GRID[0] - v) ** 2 + GRID[1] ** 2


def ys(v):
    return [0.1, 0.9, v, 0.5, 0.3]


# Each draws one number, v, which sets no limit: only the mark itself can reveal it.
FLAT = {
    "line": lambda ax, v: ax.plot(X, ys(v)),
    "dates": lambda ax, v: (ax.plot(DAYS, ys(v)), ax.annotate("a", (DAYS[1], 0.5))),
    "log": lambda ax, v: ax.semilogy(X, ys(v)),
    "scatter": lambda ax, v: ax.scatter(X, ys(v)),
    "scatter colours": lambda ax, v: ax.scatter(X, X, c=ys(v)),
    "scatter sizes": lambda ax, v: ax.scatter(X, X, s=ys(v)),
    "collection": lambda ax, v: ax.add_collection(LineCollection([[(0, 0), (1, v)]])),
    "errorbar": lambda ax, v: ax.errorbar(X, np.zeros(5), yerr=ys(v)),
    "bar": lambda ax, v: ax.bar(list("abcde"), ys(v)),
    "hist": lambda ax, v: ax.hist(X, weights=ys(v)),
    "stairs": lambda ax, v: ax.stairs(ys(v)),
    "band": lambda ax, v: ax.fill_between(X, ys(v)),
    "box": lambda ax, v: ax.boxplot(ys(v)),
    "hexbin": lambda ax, v: ax.hexbin(X, X, C=ys(v), gridsize=7),
    "circle": lambda ax, v: ax.add_patch(Circle((0.5, 0.5), v)),
    "arrow": lambda ax, v: ax.add_patch(FancyArrowPatch((0, 0), (1, v))),
    "quiver": lambda ax, v: ax.quiver([0], [0], [1], [v]),
    "axline": lambda ax, v: ax.axline((0, 0), slope=v),
    "axhline": lambda ax, v: (ax.set_xlim(0, 1e9), ax.axhline(0.5, xmax=v)),
    "span": lambda ax, v: (ax.set_xlim(0, 1), ax.axvspan(0, v)),
    "image": lambda ax, v: ax.figure.colorbar(ax.imshow([ys(v)])),
    "mesh": lambda ax, v: ax.pcolormesh([ys(v)]),
    "contour": lambda ax, v: ax.contour(*GRID, bowl(v), levels=[0.3, 0.6]),
    "labelled contour": lambda ax, v: ax.clabel(ax.contour(*GRID, bowl(v), levels=[0.3, 0.6])),
    "filled contour": lambda ax, v: ax.contourf(*GRID, bowl(v), levels=[0.1, 0.3, 0.6]),
    "text": lambda ax, v: ax.text(0.5, v, "a"),
    "annotation": lambda ax, v: ax.annotate("a", (0, 0), (0.5, v), arrowprops={}),
    "inset": lambda ax, v: ax.inset_axes((0.5, 0.5, 0.4, 0.4)).plot(ys(v)),
    "twin": lambda ax, v: ax.twinx().plot(ys(v)),
    "equal": lambda ax, v: (ax.plot(ys(v)), ax.axis("equal"), ax.legend(["a"])),
}
SOLID = {
    "line 3d": lambda ax, v: ax.plot(X, X, ys(v)),
    "scatter 3d": lambda ax, v: ax.scatter(X, X, ys(v)),
    "surface": lambda ax, v: ax.plot_surface(*GRID, np.where(GRID[0], GRID[1], v)),
    "wireframe": lambda ax, v: ax.plot_wireframe(*GRID, np.where(GRID[0], GRID[1], v)),
    "quiver 3d": lambda ax, v: ax.quiver(0, 0, 0, 1, 1, v),
    "text 3d": lambda ax, v: ax.text(0, 0, v, "a"),
}


def described(draw, *values, projection=None):
    figure = Figure()
    draw(figure.add_subplot(projection=projection), *values)
    return fingerprint(figure)


@pytest.mark.parametrize("kind", FLAT | SOLID)
def test_every_kind_of_mark_shows_a_2_percent_change_but_not_noise(kind):
    def at(v):
        return described((FLAT | SOLID)[kind], v, projection="3d" if kind in SOLID else None)

    assert at(0.125) != at(0.125 * 1.02)
    assert at(0.125) == at(0.125 + 1e-14) == at(0.125 - 1e-14)


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        (lambda ax: ax.set_title("New", loc="left"), "title 'New'"),
        (lambda ax: ax.figure.suptitle("New"), "title 'New'"),
        (lambda ax: ax.set_xlabel("New"), "x axis 'New'"),
        (lambda ax: ax.legend(["New"]), "'New': line #1f77b4 -"),
        (lambda ax: ax.figure.legend(["New"]), "'New': line #1f77b4 -"),
        (lambda ax: ax.set_xticks([1], ["New"]), "'New' at 1"),
        (lambda ax: ax.table([["New"]]), "Table 'New'"),
        (lambda ax: ax.set_ylim(0, 7), "0 to 7"),
        (lambda ax: ax.set_yscale("log"), "y axis: log"),
        (lambda ax: ax.lines[0].set_color("red"), "#ff0000"),
        (lambda ax: ax.lines[0].set_linestyle("--"), "--"),
    ],
)
def test_words_limits_and_colours_are_spelt_out(change, shown):
    figure = Figure()
    ax = figure.subplots()
    ax.plot([1, 2], [3, 4])
    assert shown not in fingerprint(figure)
    change(ax)
    assert shown in fingerprint(figure)


@settings(derandomize=True, max_examples=12, deadline=None)
@given(st.integers(0, 999), st.integers(1, 999), st.sampled_from([(1, 0), (1e-9, 0), (60, 1.7e9)]))
def test_one_point_in_a_thousand_cannot_move_or_swap(i, gap, units):
    x, y = np.random.default_rng(0).uniform(size=(2, 1000))
    j = (i + gap) % 1000
    y[[i, j]] = 0.3, 0.6
    moved, swapped = y.copy(), y.copy()
    moved[i] += 0.002
    swapped[[i, j]] = y[[j, i]]
    scale, offset = units
    seen = {
        described(lambda ax, v: ax.scatter(x, v * scale + offset), v) for v in (y, moved, swapped)
    }
    assert len(seen) == 3


@pytest.mark.parametrize("value", [0.0, 0.125, 0.0005, 0.9995, 2.5, 10.0, -0.375, 1000.5])
def test_rounding_noise_flips_nothing(value):
    def draw(ax, noise):
        ax.plot([value + noise * max(1, value)] * 6)
        ax.set(ylim=(value - 5, value + 5 + noise), title=f"sum = {noise:.2f}")

    assert len({described(draw, noise) for noise in (0.0, -0.0, 1e-14, -1e-14)}) == 1


def test_a_thousand_lines_in_many_colours_take_a_few_lines():
    def draw(ax):
        for slope in np.linspace(0, 1, 1000):
            ax.plot([0, 1], [0, slope], color=(slope, 0, 0))

    assert len(described(draw)) < 400


@pytest.mark.parametrize("kind", ["equal", "labelled contour", "image", "annotation", "bar"])
def test_the_layout_plays_no_part(kind):
    def drawn_at(size):
        with styled():
            figure = Figure(figsize=size)
            FLAT[kind](figure.subplots(), 0.125)
            render(figure)
        return fingerprint(figure)

    assert drawn_at((3, 2)) == drawn_at((4, 5))


def test_scatter_markers_are_told_apart():
    def drawn(marker):
        return described(lambda ax: ax.scatter(X, X, color="red", marker=marker))

    markers = [*"os^vDd*+x", "$a$"]
    assert len(set(map(drawn, markers))) == len(markers)
    assert "marker s" in drawn("s")
    assert "marker" not in drawn(None)


@pytest.mark.parametrize(
    ("draw", "before", "after"),
    [
        (lambda ax, v: ax.plot(X, dashes=v), (4, 2), (1, 6)),
        (lambda ax, v: ax.plot(X, marker=v), "$a$", "$b$"),
        (lambda ax, v: ax.plot(X, "x", markeredgewidth=v), 1, 0),
        (lambda ax, v: ax.scatter(X, X, marker="x", linewidths=v), 1, 0),
        (lambda ax, v: ax.scatter(X, X, s=v), 30, 30_000),
        (lambda ax, v: (ax.scatter(X, X, s=20, zorder=v), ax.scatter(X, X, s=90)), 3, 0),
        (lambda ax, v: (ax.scatter(X, X), ax.text(1, 1, "a", bbox={"pad": v})), 1, 99),
        (lambda ax, v: (ax.plot(X, "k"), ax.set_facecolor(v)), "white", "black"),
        (
            lambda ax, v: ax.plot(X)[0].set_clip_path(Circle((v, 0), 9, transform=ax.transData)),
            0,
            99,
        ),
        (lambda ax, v: ax.set_ylabel("a", color=v), "red", "blue"),
        (lambda ax, v: (ax.plot(X), ax.axis("equal"), ax.set(xlim=(0, v), ylim=(0, v))), 4, 2),
        (lambda ax, v: (ax.plot(X * 1e9), ax.yaxis.get_offset_text().set_visible(v)), True, False),
        (lambda ax, v: ax.add_collection(EllipseCollection([1], [v], [0], offsets=[(1, 1)])), 1, 2),
    ],
)
def test_rarer_ways_to_mislead_a_reader(draw, before, after):
    assert differences(described(draw, before), described(draw, after))


def test_gaps_and_empty_marks():
    text = described(lambda ax: (ax.plot(ys(np.nan)), ax.scatter([], []), ax.vlines([], 0, 1)))
    assert "x: 0, 1, 3, 4" in text
    assert text.count("×") == 1
    assert text != described(lambda ax: ax.plot([0, 1, 3, 4], [0.1, 0.9, 0.5, 0.3]))


def test_the_legend_calls_a_solid_collection_solid():
    text = described(lambda ax: (ax.vlines(X, 0, 1, color="red", label="a"), ax.legend()))
    assert text.endswith("'a': line #ff0000 -")
