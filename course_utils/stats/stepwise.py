"""Stepwise selection: add or drop one term at a time, for as long as a criterion improves.

Each step scores every model that is one term away, and moves to the best of them. The search is
greedy, so it can stop at a model that is not the best of all.

Source: Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, section 3.3.
"""

from collections.abc import Iterator
from functools import partial
from itertools import compress

import numpy as np

from course_engine.batches import with_progress
from course_engine.fitting.qr import Factors
from course_engine.fitting.steps import neighbours
from course_engine.inputs.validation import Array
from course_engine.names import choose, spelling_checked
from course_utils.stats import criteria
from course_utils.stats.ols import Fit, Search, require_least_squares


@spelling_checked
def stepwise(fit: Fit, *, direction: str = "both", criterion: str = "aic") -> Fit:
    """Choose among the terms of a fit, one step at a time.

    Parameters
    ----------
    fit : Fit
        The model with all the candidate terms. An interaction is never kept without its parts.
    direction : {"both", "forward", "backward"}
        "forward" starts with no term and only adds. "backward" starts with all terms and only
        drops. "both" starts with all terms, and may add a dropped term back.
    criterion : {"aic", "aicc", "bic"}
        The score that each step must lower.

    Returns
    -------
    Fit
        The chosen model. Its p-values are too small, because the same rows chose its terms.
        It remembers the search, so that `cross_validate` can repeat it in each fold.

    Examples
    --------
    >>> from course_utils import load, ols
    >>> stepwise(ols("y ~ x1 + x2 + x3 + x4", load("cement")), criterion="bic").terms
    ('x1', 'x2')
    """
    require_least_squares(fit)
    fit.design.require_separable_terms()
    choose("direction", direction, ["forward", "backward", "both"])
    choose("criterion", criterion, criteria.CRITERIA)
    rule = partial(_chosen_terms, direction=direction, criterion=criterion)
    earlier = fit.search or Search(fit, rules=())
    search = Search(earlier.candidates, rules=(*earlier.rules, rule))
    return Fit(Factors(fit.design.subset(rule(fit.factors))), search)


def _chosen_terms(factors: Factors, direction: str, criterion: str) -> list[str]:
    *_, chosen = with_progress(_steps(factors, direction, criterion))
    return list(compress(factors.design.terms, chosen))


def _steps(factors: Factors, direction: str, criterion: str) -> Iterator[Array]:
    """Yield which terms are in the model, at the start and after each step."""
    design, contains = factors.design, factors.design.contains()
    widths = np.array([len(columns) for columns in design.terms.values()], dtype=int)

    def score(rss: float, coefficients: int) -> tuple[float, int]:
        # On a tie, as between perfect fits, the smaller model wins.
        return criteria.criterion(criterion, rss, len(design.y), coefficients), coefficients

    chosen, visited = np.full(len(widths), direction != "forward"), set()
    while chosen.tobytes() not in visited:
        visited.add(chosen.tobytes())
        yield chosen
        # A term stays while an interaction needs it, and an interaction waits for its parts.
        can_drop = chosen & ~contains[chosen].any(axis=0) & (direction != "forward")
        can_drop &= design.intercept or chosen.sum() > 1
        can_add = ~chosen & ~contains[:, ~chosen].any(axis=1) & (direction != "backward")
        size = int(widths[chosen].sum()) + design.intercept
        size_after = (size + np.where(chosen, -widths, widths)).tolist()
        rss, rss_after = neighbours(factors, chosen)
        moves = [
            (score(rss_after[t], size_after[t]), t) for t in np.flatnonzero(can_drop | can_add)
        ]
        if moves and (size == 0 or min(moves)[0] < score(rss, size)):
            chosen = chosen ^ (np.arange(len(chosen)) == min(moves)[1])
