"""Plots of a bootstrap, and of a permutation test."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from course_engine.inputs.validation import Array, header
from course_engine.names import choose
from course_engine.tolerances import SCORE_TOLERANCE
from course_utils.plots.drawing import (
    beyond_the_view,
    labelled_axes,
    literal,
    require_result,
)
from course_utils.stats.results.bootstrap import Bootstrap
from course_utils.stats.results.model import Model
from course_utils.stats.results.permutation import EXTREMENESS, PermutationTest
from course_utils.style import ERROR, FIT, RESAMPLE, TRUTH


def _histogram(ax: Axes, values: Array, marks: list[float]) -> Array:
    """Bars for the finite values, on bins that reach the marks too, with room for a legend."""
    values = np.asarray(values)[np.isfinite(values)]
    ends = np.array([*values[np.argsort(values)[[0, -1]]], *marks]) if len(values) else np.zeros(1)
    ends = ends[np.isfinite(ends)]
    span = np.ptp(values) if len(values) else 0
    reach = np.ptp(ends) or abs(ends[0]) or 1
    # Uneven margins keep values on a lattice off the edges, where rounding would move them.
    bins = int(min(50 * reach / (span or reach), 200))
    counts, edges = np.histogram(
        values, bins, (ends.min() - 0.0131 * reach, ends.max() + 0.0173 * reach)
    )
    ax.stairs(counts, edges, fill=True, color=RESAMPLE)
    ax.set_ylim(0, 1.3 * max(counts.max(), 1))
    return edges


def bootstrap(
    result: Bootstrap, term: str | None = None, *, level: float = 0.95, ax: Axes | None = None
) -> Axes:
    """The draws of one coefficient, with its interval.

    Parameters
    ----------
    result : Bootstrap
        A result of `cu.bootstrap`.
    term : str, optional
        The coefficient. The default is the first slope.
    level : float, default 0.95
        The confidence level.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Axes
    """
    require_result(result, Bootstrap, "cu.bootstrap")
    draws = result.draws
    term = header(term, draws) if term else _slopes(draws.columns)[0]
    low, high = result.interval(level).loc[term]
    limits = f"{low:.4g} to {high:.4g}" if np.isfinite(high) else "unbounded"
    title = f"{100 * level:g}% {result.method} interval: {limits}"
    with labelled_axes(ax, title, f"Coefficient of {term}", "Resamples") as ax:
        _histogram(ax, draws[term].to_numpy(), [low, high])
        ax.axvline(result.fit.coef[term], ymax=0.82, color=FIT, label="estimate")
        if np.isfinite(high):
            ax.axvline(low, ymax=0.82, color=FIT, ls="--", lw=1.5, label="interval")
            ax.axvline(high, ymax=0.82, color=FIT, ls="--", lw=1.5)
        ax.legend(loc="upper center", ncols=2)
    return ax


def _slopes(names: pd.Index) -> list[str]:
    return [name for name in names if name != "Intercept"] or list(names)


def null(result: PermutationTest, *, alpha: float = 0.05, ax: Axes | None = None) -> Axes:
    """The statistic in the shuffles and in the real data, with the rejection region.

    Parameters
    ----------
    result : PermutationTest
        A result of `permutation_test`.
    alpha : float, default 0.05
        The share of the shuffles that is marked as the most extreme.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Axes
    """
    require_result(result, PermutationTest, "cu.permutation_test")
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, such as 0.05, not {alpha!r}.")
    toward = EXTREMENESS[result.alternative]
    critical = np.quantile(toward(result.null), 1 - alpha, method="inverted_cdf")
    title = f"Shuffling away {result.term}: p = {result.p_even:.3g}"
    if f"{result.pvalue:.3g}" != f"{result.p_even:.3g}":
        title += f"\nAllowing for uneven noise: p = {result.pvalue:.3g}"
    with labelled_axes(ax, title, f"Statistic ({result.method})", "Shuffles") as ax:
        edges = _histogram(ax, result.null, [result.statistic])
        beyond = result.null[toward(result.null) > critical + SCORE_TOLERANCE * abs(critical)]
        label = f"most extreme {100 * alpha:g}%"
        ax.stairs(np.histogram(beyond, edges)[0], edges, fill=True, color=ERROR, label=label)
        observed = np.clip(result.statistic, edges[0], edges[-1])
        ax.axvline(observed, ymax=0.82, color=FIT, label=f"observed: {result.statistic:.3g}")
        ax.legend(loc="upper center", ncols=2)
    return ax


def intervals(
    result: Bootstrap,
    terms: list[str] | None = None,
    *,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """Each coefficient with its interval.

    Parameters
    ----------
    result : Bootstrap
        A result of `cu.bootstrap`.
    terms : list of str, optional
        The coefficients to draw. The default is all but the intercept.
    level : float, default 0.95
        The confidence level.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Axes
    """
    require_result(result, Bootstrap, "cu.bootstrap")
    table = result.interval(level)
    terms = _slopes(table.index) if terms is None else [terms] if isinstance(terms, str) else terms
    for term in terms:
        choose("coefficient", term, table.index)
    title = f"Estimates and {100 * level:g}% {result.method} intervals"
    unit = f"Change in {result.fit.design.response} per unit"
    if isinstance(result.fit, Model):
        unit = "Value of the parameter"
    with labelled_axes(ax, title, unit, "", height=min(1.8 + 0.4 * len(terms), 40)) as ax:
        rows = np.arange(len(terms))
        ax.axvline(0, color=TRUTH, lw=1)
        table, estimates = table.loc[terms], result.fit.coef[terms]
        unbounded = np.isinf(table["high"])
        if unbounded.any():
            table = table.clip(*beyond_the_view(ax, "x", np.append(table, estimates)))
        ax.hlines(rows, table["low"], table["high"], color=RESAMPLE, lw=5)
        ax.plot(estimates, rows, "o", color=FIT)
        names = [f"{term} (unbounded)" if unbounded[term] else term for term in terms]
        ax.set_yticks(rows, map(literal, names))
        ax.set_ylim(len(terms) - 0.4, -0.6)
    return ax
