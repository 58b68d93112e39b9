"""Draw a result on an Axes. Each function takes ``ax=`` and returns the Axes, to be adjusted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from course_engine.inputs.validation import Array, as_dates, header, is_date, numbers
from course_engine.names import choose
from course_engine.tolerances import LEVERAGE_TOLERANCE
from course_utils.stats.ols import Fit, require_least_squares
from course_utils.stats.results.bootstrap import Bootstrap
from course_utils.stats.results.crossval import CrossValidation
from course_utils.stats.results.fitted import require_model
from course_utils.stats.results.model import Model
from course_utils.stats.results.permutation import EXTREMENESS, PermutationTest
from course_utils.style import ACCENT, DATA, ERROR, FIT, RESAMPLE, TRUTH, styled

__all__ = [
    "bootstrap",
    "criteria",
    "diagnostics",
    "fit",
    "intervals",
    "leverage",
    "literal",
    "null",
    "predictions",
    "qq",
    "residuals",
]


def literal(name: object) -> str:
    """A name as a label that matplotlib will not read as maths."""
    return str(name).replace("`", "").replace("$", r"\$")


@contextmanager
def _drawing(ax: Axes | None, title: str, x: str, y: str, height: float = 4.2) -> Iterator[Axes]:
    with styled():
        ax = ax or plt.subplots(figsize=(7.5, height))[1]
        ax.set(title=literal(title), xlabel=literal(x), ylabel=literal(y))
        yield ax


def _points(ax: Axes, x: Any, y: Any) -> None:
    n = len(y)
    size, alpha = (6, 0.8) if n <= 100 else (4.5, 0.55) if n <= 5_000 else (2, 0.2)
    ax.plot(x, y, "o", ms=size, mew=0, alpha=alpha, color=DATA, rasterized=n > 5_000)


def _beyond_the_view(ax: Axes, axis: str, values: Array) -> tuple[float, float]:
    """Fix an axis around the finite values, and give two places past its ends for infinite ones."""
    finite = np.append(values[np.isfinite(values)], getattr(ax, f"get_{axis}lim")())
    low, high, span = finite.min(), finite.max(), np.ptp(finite)
    ax.set(**{f"{axis}lim": (low - span / 20, high + span / 20)})
    return low - span, high + span


def _require(result: Any, kind: type, source: str) -> None:
    if not isinstance(result, kind):
        raise ValueError(f"This plot draws the result of {source}, not a {type(result).__name__}.")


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
    with _drawing(ax, title, str(x), response) as ax:
        if is_category[x]:
            ax.set_xticks(range(len(grid)), map(literal, grid), rotation=90 * (len(grid) > 8))
            along, grid = grid.get_indexer(along) - 0.12, np.arange(len(grid))
        _points(ax, along, y)
        if isinstance(result, Bootstrap):
            band = result.band(new, level, simultaneous=simultaneous)
            label = f"{100 * level:g}% {'simultaneous' if simultaneous else 'pointwise'} band"
            if np.isinf(band["high"]).any():
                label += " (unbounded)"
                band = band.clip(*_beyond_the_view(ax, "y", band.to_numpy()))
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
    """Residuals against fitted values. A curve or a fan means that the model misses something."""
    require_model(result)
    with _drawing(ax, "Any curve or fan?", "Fitted value", "Residual") as ax:
        ax.axhline(0, color=FIT, lw=1.5)
        _points(ax, result.fitted, result.residuals)
    return ax


def _standardized(result: Fit) -> Array:
    """e / (rse·√(1 − h)), which has variance near 1 in every row; 0 where there is no noise."""
    require_least_squares(result)
    scale = result.rse * np.sqrt(np.maximum(1 - result.leverage, LEVERAGE_TOLERANCE))
    return np.round(result.residuals / np.where(scale > 0, scale, 1), 8)


def qq(result: Fit, *, ax: Axes | None = None) -> Axes:
    """Sorted standardized residuals against what normal noise would give."""
    from scipy.special import ndtri

    observed = np.sort(_standardized(result))
    expected = ndtri((np.arange(result.n) + 0.5) / result.n)
    with _drawing(ax, "Normal noise?", "Normal quantile", "Standardized residual") as ax:
        ax.plot(expected[[0, -1]], expected[[0, -1]], color=FIT, lw=1.5)
        _points(ax, expected, observed)
    return ax


def leverage(result: Fit, *, ax: Axes | None = None) -> Axes:
    """Residual against leverage. The row with the largest Cook's distance is named."""
    r, h = _standardized(result), result.leverage
    influence = np.where(
        h > 1 - LEVERAGE_TOLERANCE, np.inf, r**2 * h / np.maximum(1 - h, LEVERAGE_TOLERANCE)
    )
    i = int(influence.round(9).argmax())
    with _drawing(ax, "Any row in charge?", "Leverage", "Standardized residual") as ax:
        ax.axhline(0, color=FIT, lw=1.5)
        _points(ax, h, r)
        ax.plot(h[i], r[i], "o", color=ERROR)
        side = -1 if h[i] > (h.min() + h.max()) / 2 else 1
        ax.annotate(
            literal(f"row {result.design.rows[i]}"), (h[i], r[i]), (7 * side, 0), color=ERROR,
            textcoords="offset points", ha="left" if side > 0 else "right", va="center",
            size="small",
        )  # fmt: skip
    return ax


def diagnostics(result: Fit, *, ax: Any = None) -> Any:
    """`residuals`, `qq` and `leverage` side by side. Takes three Axes, and returns their Figure."""
    require_least_squares(result)
    if ax is not None and np.size(ax) != 3:
        raise ValueError("diagnostics draws three panels: pass three Axes, or none.")
    with styled():
        axes = plt.subplots(1, 3, figsize=(10.5, 3.8))[1] if ax is None else np.ravel(ax)
    for draw, panel in zip([residuals, qq, leverage], axes, strict=True):
        draw(result, ax=panel)
    return axes[0].figure


def predictions(result: CrossValidation, *, ax: Axes | None = None) -> Axes:
    """Each observed value against its held-out prediction."""
    _require(result, CrossValidation, "cu.cross_validate")
    y, name = result.fit.design.y, result.fit.design.response
    title = f"Held-out predictions miss by {result.rmse:.4g} (RMSE)"
    with _drawing(ax, title, "Held-out prediction", name) as ax:
        ax.plot([y.min(), y.max()], [y.min(), y.max()], color=FIT, lw=1.5, label="no error")
        _points(ax, result.predictions, y)
        ax.legend(loc="upper left")
    return ax


def criteria(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """AIC, AICc and BIC by size, from `best_subsets`, each as its distance from its best value."""
    if not isinstance(table, pd.DataFrame) or "terms" not in table:
        raise ValueError("This plot draws the table that cu.best_subsets returns.")
    with _drawing(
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
    """The draws of one coefficient (the first slope, unless named), with its interval."""
    _require(result, Bootstrap, "cu.bootstrap")
    draws = result.draws
    term = header(term, draws) if term else _slopes(draws.columns)[0]
    low, high = result.interval(level).loc[term]
    limits = f"{low:.4g} to {high:.4g}" if np.isfinite(high) else "unbounded"
    title = f"{100 * level:g}% {result.method} interval: {limits}"
    with _drawing(ax, title, f"Coefficient of {term}", "Resamples") as ax:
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
    """The statistic on the shuffles, its rejection region at level `alpha`, and the real value."""
    _require(result, PermutationTest, "cu.permutation_test")
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, such as 0.05, not {alpha!r}.")
    toward = EXTREMENESS[result.alternative]
    critical = np.quantile(toward(result.null), 1 - alpha, method="inverted_cdf")
    title = f"Shuffling away {result.term}: p = {result.p_even:.3g}"
    if f"{result.pvalue:.3g}" != f"{result.p_even:.3g}":
        title += f"\nAllowing for uneven noise: p = {result.pvalue:.3g}"
    with _drawing(ax, title, f"Statistic ({result.method})", "Shuffles") as ax:
        edges = _histogram(ax, result.null, [result.statistic])
        beyond = result.null[toward(result.null) > critical + 1e-9 * abs(critical)]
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
    """Each coefficient with its interval. The intercept is left out unless `terms` names it."""
    _require(result, Bootstrap, "cu.bootstrap")
    table = result.interval(level)
    terms = _slopes(table.index) if terms is None else [terms] if isinstance(terms, str) else terms
    for term in terms:
        choose("coefficient", term, table.index)
    title = f"Estimates and {100 * level:g}% {result.method} intervals"
    unit = f"Change in {result.fit.design.response} per unit"
    if isinstance(result.fit, Model):
        unit = "Value of the parameter"
    with _drawing(ax, title, unit, "", height=min(1.8 + 0.4 * len(terms), 40)) as ax:
        rows = np.arange(len(terms))
        ax.axvline(0, color=TRUTH, lw=1)
        table, estimates = table.loc[terms], result.fit.coef[terms]
        unbounded = np.isinf(table["high"])
        if unbounded.any():
            table = table.clip(*_beyond_the_view(ax, "x", np.append(table, estimates)))
        ax.hlines(rows, table["low"], table["high"], color=RESAMPLE, lw=5)
        ax.plot(estimates, rows, "o", color=FIT)
        ax.set_yticks(
            rows, [literal(term) + " (unbounded)" * int(unbounded[term]) for term in terms]
        )
        ax.set_ylim(len(terms) - 0.4, -0.6)
    return ax
