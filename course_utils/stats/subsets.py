"""Best subset selection: for each size, find the model with the smallest RSS.

The size of a model is p, its number of predictor columns. Models of one size pay the same penalty
under AIC, AICc, BIC and adjusted R². So the best model by each of these scores has the smallest RSS
of its size, and must be in the table.

Source: Furnival and Wilson (1974), "Regressions by leaps and bounds", Technometrics 16, 499–511.
"""

from itertools import compress

import pandas as pd

from course_engine.fitting.branch_and_bound import best_of_each_size
from course_utils.stats import criteria
from course_utils.stats.ols import Fit, require_least_squares
from course_utils.stats.results.report import Table

MAX_TERMS = 50


def best_subsets(fit: Fit) -> pd.DataFrame:
    """Find the subset of terms with the smallest RSS, for each number of columns.

    Parameters
    ----------
    fit : Fit
        The model with all the candidate terms. A category enters with all its columns, and an
        interaction only together with its parts.

    Returns
    -------
    DataFrame
        One row per size, with `terms`, `rss`, `adj_r2`, `aic`, `aicc` and `bic`. A size is left
        out if no subset has that many columns, or if a smaller subset fits better.

    Examples
    --------
    >>> from course_utils import load, ols
    >>> best_subsets(ols("y ~ x1 + x2 + x3 + x4", load("cement"))).loc[2, "terms"]
    ('x1', 'x2')
    """
    require_least_squares(fit)
    fit.design.require_separable_terms()
    terms = fit.design.terms
    if len(terms) > MAX_TERMS:
        raise ValueError(
            f"An exact search over {len(terms)} terms could take days; the limit is {MAX_TERMS}. "
            "Use cu.stepwise, or leave some terms out."
        )
    rows = {}
    for size, chosen in best_of_each_size(fit.factors).items():
        names = tuple(compress(terms, chosen))
        rss = fit.factors.rss_of([j for name in names for j in terms[name]])
        scores = criteria.scores(rss, fit.tss, fit.n, size + fit.design.intercept)
        rows[size] = {"terms": names, "rss": rss, **scores}
    return Table(list(rows.values()), index=pd.Index(list(rows), name="size"))
