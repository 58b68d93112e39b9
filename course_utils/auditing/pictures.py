"""The audit's figures. A check says what to draw, and it is drawn only when someone asks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from textwrap import fill
from typing import Any
from unicodedata import east_asian_width

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_engine.inputs.validation import Array, as_dates, is_date
from course_utils import plots
from course_utils.auditing import wording
from course_utils.auditing.study import Study
from course_utils.style import DATA, ERROR, FIT, RESAMPLE, TRUTH

MOST_LINES = 24  # More intervals, levels or groups than this can't be told apart in one figure.


def _label(text: str, width: int = 60) -> str:
    if any(east_asian_width(sign) == "W" for sign in text):  # Chinese signs are twice as wide.
        width //= 2
    return plots.literal(fill(wording.capitalised(text), width, max_lines=4, placeholder=" …"))


@dataclass(frozen=True, eq=False)
class Picture:
    """A scatter plot of y against x, with whatever shows one check's point."""

    title: str
    x_label: str
    y_label: str
    x: Any
    y: Array
    summary: str = ""  # "mean" or "spread": a line through slices of x.
    marked: Array | None = None
    notes: Mapping[int, str] = field(default_factory=dict)
    second: Array | None = None  # Another series on the same axes.
    legend: tuple[str, str] = ("", "")
    groups: Array | None = None

    def draw(self) -> Figure:
        figure = Figure(figsize=(7, 3.8))
        ax = figure.add_subplot(title=self.title, xlabel=_label(self.x_label))
        ax.set_ylabel(_label(self.y_label, 32))
        x = self._positions(ax)
        dots: dict[str, Any] = {"marker": "o", "ls": "", "mew": 0, "rasterized": len(x) > 5_000}
        dots |= {"ms": 5 if len(x) < 500 else 2.5, "alpha": 0.7 if len(x) < 5_000 else 0.2}
        (first,) = ax.plot(x, self.y, color=DATA, **dots)
        if self.second is not None:
            (second,) = ax.plot(x, self.second, color=FIT, **dots)
            labels = [_label(name, 30) for name in self.legend]
            figure.legend([first, second], labels, loc="outside lower center", ncols=2)
        elif self.groups is not None:
            for group in range(min(self.groups.max() + 1, MOST_LINES)):
                own, y = x[self.groups == group], self.y[self.groups == group]
                if np.ptp(own) > 0:
                    ax.plot(*np.polynomial.Polynomial.fit(own, y, 1).linspace(2), color=FIT, lw=1.5)
        elif self.y.min() < 0 < self.y.max():
            ax.axhline(0, color=TRUTH, lw=1)
        if self.summary and len(x) >= 12:
            self._summarise(ax, np.asarray(ax.convert_xunits(x)))
        if self.marked is not None:
            ax.plot(x[self.marked], self.y[self.marked], "o", color=ERROR, ms=6)
        for i, note in self.notes.items():
            side = "right" if x[i] > x.mean() else "left"
            ax.text(x[i], self.y[i], f"  {_label(note)}  ", color=ERROR, ha=side, va="center")
        return figure

    def _positions(self, ax: Axes) -> Array:
        column = pd.Series(self.x)
        if column.dtype.kind in "iu":
            ax.locator_params("x", integer=True)
        if column.dtype != "category":
            return (as_dates(column) if is_date(column) else column.astype(float)).to_numpy()
        levels = [_label(wording.level_name(level), 14) for level in column.cat.categories]
        if len(levels) <= MOST_LINES:
            ax.set_xticks(range(len(levels)), levels, rotation=90 * (len(levels) > 6))
        return column.cat.codes.to_numpy(dtype=float)

    def _summarise(self, ax: Axes, x: Array) -> None:
        slices = min(len(x) // 6, 10)
        by = (
            x
            if len(np.unique(x)) <= MOST_LINES // 2
            else pd.qcut(x, slices, False, duplicates="drop")
        )
        values = self.y if self.summary == "mean" else self.y**2
        means = pd.DataFrame({"x": x, "y": values}).groupby(by).mean()
        if self.summary == "mean":
            ax.plot(means["x"], means["y"], "o-", color=ERROR, label="mean residual")
        else:
            ax.plot(means["x"], np.sqrt(means["y"]), "o-", color=ERROR, label="± typical size")
            ax.plot(means["x"], -np.sqrt(means["y"]), "o-", color=ERROR)
        ax.figure.legend(loc="outside lower center")


def estimates(models: Mapping[str, Study]) -> Figure:
    """The main coefficients with their intervals, in every model. Each term has its own axis."""
    main = next(iter(models.values()))
    panels = [
        [
            (model, study, name)
            for name in (main.design.columns[j] for j in main.design.terms[term])
            for model, study in models.items()
            if name in study.fit.coef
        ][:MOST_LINES]
        for term in main.main_terms[:6]
    ]
    heights = [0.6 + 0.4 * len(lines) for lines in panels]
    figure = Figure(figsize=(7, 0.9 + sum(heights)))
    axes = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    for ax, lines in zip(axes, panels, strict=True):
        values = np.array(
            [study.estimates.loc[name] * study.names.loc[name, "scale"] for _, study, name in lines]
        )
        estimate, low, high, rows = values[:, 0], values[:, 2], values[:, 3], np.arange(len(lines))
        ax.axvline(0, color=TRUTH, lw=1)
        ax.hlines(rows, low, high, color=RESAMPLE, lw=5)
        ax.plot(estimate, rows, "o", color=FIT, ms=8)
        ax.set(xlim=ax.get_xlim(), ylim=(len(lines) - 0.4, -0.6))
        for row in rows[np.isinf(high - low)]:
            arrow = {"arrowstyle": "<->", "color": RESAMPLE, "lw": 2}
            across = ax.get_yaxis_transform()
            ax.annotate("", (0, row), (1, row), across, across, arrowprops=arrow, zorder=1)
            ax.text(0.03, row - 0.1, "unbounded", transform=across, size="small")
        labels = [
            f"{model}: {study.name(name)}" if len(models) > 1 else study.name(name)
            for model, study, name in lines
        ]
        ax.set_yticks(rows, [_label(label, 34) for label in labels])
    axes[-1].set_xlabel(_label(f"Difference in {main.response}", 40))
    figure.suptitle("Estimates with 95% confidence intervals")
    return figure


def fit(study: Study) -> Figure:
    """The data and the fit along the first main predictor, with its 95% band."""
    figure = Figure(figsize=(7, 4.2))
    along = next(iter(study.variables_of(study.main_terms[0])))
    # With fixed effects the slope has an interval, but the height of one group's line has none.
    ax = plots.fit(
        study.fit if study.group_term else study.bootstrap, along, ax=figure.add_subplot()
    )
    held = study.design.variables().shape[1] > 1
    ax.set_title(
        "The fit, with the other predictors held fixed" if held else "The data and the fit"
    )
    ax.set_xlabel(_label(wording.readable(along, study.labels)))
    ax.set_ylabel(_label(f"{study.response}, adjusted" if held else study.response, 36))
    return figure
