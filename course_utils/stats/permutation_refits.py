"""The permutation test for any model or statistic: shuffle y, refit, and count."""

from operator import attrgetter
from typing import Any

import numpy as np

from course_engine.batches import generator
from course_engine.inputs.terms import columns_to_test
from course_engine.inputs.validation import Array
from course_engine.refits import refits
from course_engine.resampling.shuffles import Shuffles
from course_engine.resampling.units import Units
from course_engine.tolerances import ROUNDING, SCORE_TOLERANCE
from course_utils.stats.models import Model
from course_utils.stats.ols import Fit
from course_utils.stats.permutation_result import PermutationTest, shuffled_p_value

OVERFITTED_R2 = 0.5  # A model that explains this much of a shuffled y is judged on held-out rows.


def by_refitting(
    fit: Fit | Model, term: Any, statistic: Any, alternative: str, groups: Units, total: int,
    seed: int, n_jobs: int | None,
) -> PermutationTest:  # fmt: skip
    """Test all the predictors together, with R² or with the user's own statistic."""
    if term is not None or not (callable(statistic) or statistic in (None, "r2")):
        raise ValueError(
            "A test that refits the model covers all predictors together. Leave out term, "
            'and use statistic="r2" or a function of the fit.'
        )
    if callable(statistic) and alternative == "two-sided":
        raise ValueError(
            'Say which values of your statistic are evidence: alternative="greater" or "less". '
            "For both signs, let it return an absolute value."
        )
    if groups.count > 1 and groups.constant_columns(fit.design.X).all():
        raise ValueError(
            "No predictor varies within the groups, so shuffling within them would change nothing. "
            "Fit the model to one row of means for each group, and test that without groups."
        )
    side = "greater" if alternative == "two-sided" else alternative  # Only a large R² is evidence.
    name = columns_to_test(fit.design, None)[0] + (", within groups" if groups.count > 1 else "")
    shuffles = Shuffles(groups.codes[groups.order], total, seed)
    y, back = fit.design.y[groups.order], groups.order.argsort()

    if callable(statistic):
        method, measure = "your statistic", statistic
    elif np.ptp(y) == 0:
        method, measure = "r2", lambda _: 0.0  # A constant y has no R², and gives no evidence.
    elif statistic is None and fit.refit(generator(seed, 0).permutation(y)).r2 > OVERFITTED_R2:
        # The choice looks only at a shuffled y, so it cannot favour the real data.
        method, measure = "held-out r2", attrgetter("held_out_r2")
    else:
        method, measure = "r2", attrgetter("r2")

    observed = _measure(fit, fit.design.y, measure)
    jobs = ((fit, row[back], measure) for job in shuffles.jobs for row in shuffles.apply(y, *job))
    null = np.array(refits(_measure, jobs, shuffles.total, n_jobs))
    every = np.append(null, observed)
    tolerance = SCORE_TOLERANCE * np.ptp(every) + 3 * ROUNDING * np.abs(every).max()
    p = shuffled_p_value(observed, null, side, tolerance, shuffles)
    return PermutationTest(
        observed, null, p, None, shuffles.exact, shuffles.total, seed, name, method, side, fit.n
    )


def _measure(fit: Fit | Model, y: Array, statistic: Any) -> float:
    value = float(statistic(fit.refit(y)))
    if not np.isfinite(value):
        raise ValueError(f"The statistic is {value}, but it must be a finite number.")
    return value
