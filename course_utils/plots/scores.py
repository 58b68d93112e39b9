"""Plots of how well models score: on held-out rows, and by information criteria."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from course_utils.plots.drawing import (
    draw_points,
    labelled_axes,
    require_result,
)
from course_utils.stats.results.crossval import CrossValidation
from course_utils.style import ACCENT, ERROR, FIT


def predictions(result: CrossValidation, *, ax: Axes | None = None) -> Axes:
    """Each observed value against its held-out prediction.

    Parameters
    ----------
    result : CrossValidation
        A result of `cross_validate`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Axes
    """
    require_result(result, CrossValidation, "cu.cross_validate")
    y, name = result.fit.design.y, result.fit.design.response
    title = f"Held-out predictions miss by {result.rmse:.4g} (RMSE)"
    with labelled_axes(ax, title, "Held-out prediction", name) as ax:
        ax.plot([y.min(), y.max()], [y.min(), y.max()], color=FIT, lw=1.5, label="no error")
        draw_points(ax, result.predictions, y)
        ax.legend(loc="upper left")
    return ax


def criteria(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """AIC, AICc and BIC by the size of the model, each as its distance from its best value.

    Parameters
    ----------
    table : DataFrame
        A result of `best_subsets`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Axes
    """
    if not isinstance(table, pd.DataFrame) or "terms" not in table:
        raise ValueError("This plot draws the table that cu.best_subsets returns.")
    with labelled_axes(
        ax, "Where each criterion stops", "Number of terms", "Distance from the best"
    ) as ax:
        lines = [("AIC", FIT, "o-", 19), ("AICc", ACCENT, "s:", 15), ("BIC", ERROR, "^--", 11)]
        for name, color, marks, ring in lines:
            scores = table[name.lower()]
            best = scores.idxmin()
            distance = (scores - scores[best]).where(scores != scores[best], 0)
            ax.plot(distance, marks, color=color, label=f"{name}: best at {best}")
            ax.plot(best, 0, "o", ms=ring, mfc="none", mew=1.5, color=color)
        # Differences of a few units decide, while the smallest models are hundreds behind.
        ax.set_yscale("symlog", linthresh=10)
        ax.set_yticks([0, 2, 5, 10, *(10**j for j in range(2, 8) if 10**j < ax.get_ylim()[1])])
        ax.yaxis.set_major_formatter("{x:,.0f}")
        ax.set_ylim(bottom=-1.5)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.legend(loc="upper right")
    return ax
