"""Plots of a fit, and of its residuals."""

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.special import ndtri

from course_engine.inputs.validation import Array, as_dates, header, is_date, numbers
from course_engine.tolerances import LEVERAGE_TOLERANCE
from course_utils.plots.drawing import (
    beyond_the_view,
    draw_points,
    labelled_axes,
    literal,
)
from course_utils.stats.ols import Fit, require_least_squares
from course_utils.stats.results.bootstrap import Bootstrap
from course_utils.stats.results.fitted import require_model
from course_utils.stats.results.model import Model
from course_utils.style import ERROR, FIT, RESAMPLE, styled


def fit(
    result: Fit | Model | Bootstrap,
    x: str | None = None,
    *,
    level: float = 0.95,
    simultaneous: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """The data and the fit along the predictor `x`, with its band if given a bootstrap.

    Other predictors are held at their median or commonest level, and the points are adjusted to
    match: each is the fit there plus that row's residual.

    Parameters
    ----------
    result : Fit, Model or Bootstrap
        A fit, or its bootstrap.
    x : str, optional
        The predictor on the horizontal axis. The default is the first numeric one.
    level : float, default 0.95
        The confidence level of the band.
    simultaneous : bool, default False
        Whether `level` applies to the whole band at once, and not to each point alone.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Axes
    """
    model = result.fit if isinstance(result, Bootstrap) else result
    require_model(model)
    table = model.design.variables()
    if table.columns.empty:
        raise ValueError("This model has no predictor to draw along.")
    is_category = table.dtypes == "category"
    x = is_category.idxmin() if x is None else header(x, table)
    held = {
        name: column.mode().iloc[0]
        if is_category[name]
        else column.sort_values().iloc[model.n // 2]
        for name, column in table.drop(columns=x).items()
    }
    along = table[x]
    if is_category[x]:
        grid = along.cat.remove_unused_categories().cat.categories
    elif is_date(along):
        along = as_dates(along)
        grid = pd.date_range(along.min(), along.max(), periods=100)
    else:
        along = numbers(along, str(x))
        grid = np.linspace(along.min(), along.max(), 100)
    new = pd.DataFrame({x: grid, **held})[table.columns]
    at_held = pd.DataFrame({x: table[x], **held})[table.columns]
    y = model.predict(at_held) + model.residuals if held else model.design.y

    response = model.design.response
    title = f"{response} against {x}" + (",\nother predictors held fixed" if held else "")
    with labelled_axes(ax, title, str(x), response) as ax:
        if is_category[x]:
            ax.set_xticks(range(len(grid)), map(literal, grid), rotation=90 * (len(grid) > 8))
            along, grid = grid.get_indexer(along) - 0.12, np.arange(len(grid))
        draw_points(ax, along, y)
        if isinstance(result, Bootstrap):
            band = result.band(new, level, simultaneous=simultaneous)
            label = f"{100 * level:g}% {'simultaneous' if simultaneous else 'pointwise'} band"
            if np.isinf(band["high"]).any():
                label += " (unbounded)"
                band = band.clip(*beyond_the_view(ax, "y", band.to_numpy()))
            shade: Callable[..., Any] = ax.vlines if is_category[x] else ax.fill_between
            width = 8 if is_category[x] else 0
            shade(
                grid, band["low"], band["high"], color=RESAMPLE, alpha=0.45, lw=width, label=label
            )
        ax.plot(grid, model.predict(new), "D" if is_category[x] else "-", color=FIT, label="fit")
        bottom, top = ax.get_ylim()
        ax.set_ylim(bottom, top + 0.12 * (top - bottom))  # A strip above the data, for the legend.
        ax.legend(loc="upper left", ncols=2)
    return ax


def residuals(result: Fit | Model, *, ax: Axes | None = None) -> Axes:
    """Residuals against fitted values. Look for a curve, and for a spread that changes.

    Parameters
    ----------
    result : Fit or Model
        A result of `ols` or of `fit_model`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Axes
    """
    require_model(result)
    with labelled_axes(ax, "Any curve or fan?", "Fitted value", "Residual") as ax:
        ax.axhline(0, color=FIT, lw=1.5)
        draw_points(ax, result.fitted, result.residuals)
    return ax


def _standardized(result: Fit) -> Array:
    """e / (rse·√(1 − h)), which has variance near 1 in every row; 0 where there is no noise."""
    require_least_squares(result)
    scale = result.rse * np.sqrt(np.maximum(1 - result.leverage, LEVERAGE_TOLERANCE))
    return np.round(result.residuals / np.where(scale > 0, scale, 1), 8)


def qq(result: Fit, *, ax: Axes | None = None) -> Axes:
    """Sorted standardized residuals against what normal noise would give.

    Parameters
    ----------
    result : Fit
        A result of `ols`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Axes
    """
    observed = np.sort(_standardized(result))
    expected = ndtri((np.arange(result.n) + 0.5) / result.n)
    with labelled_axes(ax, "Normal noise?", "Normal quantile", "Standardized residual") as ax:
        ax.plot(expected[[0, -1]], expected[[0, -1]], color=FIT, lw=1.5)
        draw_points(ax, expected, observed)
    return ax


def leverage(result: Fit, *, ax: Axes | None = None) -> Axes:
    """Residual against leverage. The row with the largest Cook's distance is named.

    Parameters
    ----------
    result : Fit
        A result of `ols`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Axes
    """
    r, h = _standardized(result), result.leverage
    influence = np.where(
        h > 1 - LEVERAGE_TOLERANCE, np.inf, r**2 * h / np.maximum(1 - h, LEVERAGE_TOLERANCE)
    )
    i = int(influence.round(9).argmax())
    with labelled_axes(ax, "Any row in charge?", "Leverage", "Standardized residual") as ax:
        ax.axhline(0, color=FIT, lw=1.5)
        draw_points(ax, h, r)
        ax.plot(h[i], r[i], "o", color=ERROR)
        side = -1 if h[i] > (h.min() + h.max()) / 2 else 1
        ax.annotate(
            literal(f"row {result.design.rows[i]}"),
            (h[i], r[i]),
            (7 * side, 0),
            color=ERROR,
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            size="small",
        )
    return ax


def diagnostics(result: Fit, *, ax: Any = None) -> Any:
    """The plots `residuals`, `qq` and `leverage`, side by side.

    Parameters
    ----------
    result : Fit
        A result of `ols`.
    ax : three Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Figure
    """
    require_least_squares(result)
    if ax is not None and np.size(ax) != 3:
        raise ValueError("diagnostics draws three panels: pass three Axes, or none.")
    with styled():
        axes = plt.subplots(1, 3, figsize=(10.5, 3.8))[1] if ax is None else np.ravel(ax)
    for draw, panel in zip([residuals, qq, leverage], axes, strict=True):
        draw(result, ax=panel)
    return axes[0].figure
