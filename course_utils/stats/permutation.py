"""Permutation tests: could shuffled data look as convincing as the real data?

To test whether x adds anything to the other terms (Freedman and Lane 1983):

1. Fit the model without x, and keep its fitted values and its residuals.
2. Shuffle the residuals, and add them to the fitted values. In this new y, x has no effect.
3. Fit the full model to the new y, and work out the t statistic of x (F, for several columns).
4. Repeat this B times. If m shuffles are at least as extreme as the data, p = (m + 1)/(B + 1).

Shuffling moves residuals from row to row, so that p-value assumes *even* noise: noise whose typical
size is the same in every row. The default test therefore reports the larger of two p-values. The
second does not shuffle. It is the p-value for uneven noise that `bootstrap` describes, floor
included. In a one-sided test, it is halved if the estimate has the sign that `alternative` names,
and is 1 − p/2 if it has not. If the estimate cannot be judged, it stays 1.

With `groups`, step 2 depends on what is tested:

- If it varies within groups, each group's means are removed, and residuals are shuffled within
  their own group. This tests the effect *within* groups. The bootstrap then uses the wild scheme:
  each group gets one random sign or, with fewer than five groups, each row does.
- If it is the same for all rows of a group, as with a treatment given to whole schools, each group
  becomes one row of means, and those rows are shuffled. The bootstrap uses the original groups.
- If terms of both kinds are tested together, the residuals of each group get one random sign.

A model from `fit_model`, or a statistic of your own, has a simpler test with one p-value: shuffle y
itself, refit, and count. That tests all the predictors together, so it refuses a `term`. With
`groups`, y is shuffled within them, and a model with no predictor that varies there is refused.

References
----------
Freedman and Lane (1983), Journal of Business and Economic Statistics 1, 292–298.
Phipson and Smyth (2010), Statistical Applications in Genetics and Molecular Biology 9, article 39.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from course_engine.blas import one_blas_thread
from course_engine.fitting.qr import Factors
from course_engine.inputs.validation import Array
from course_engine.names import spelling_checked
from course_engine.refits import refits
from course_engine.resampling import freedman_lane
from course_engine.resampling.freedman_lane import FreedmanLane
from course_engine.resampling.plan import MIN_UNITS, Plan
from course_engine.resampling.question import Question
from course_engine.resampling.sample import Sample
from course_engine.resampling.shuffles import Rearrangements, Shuffles, SignFlips
from course_engine.resampling.units import Units
from course_engine.tolerances import ROUNDING, SCORE_TOLERANCE
from course_utils.stats import any_model
from course_utils.stats.bootstrap import Resamples
from course_utils.stats.ols import Fit
from course_utils.stats.results import explanations
from course_utils.stats.results.fitted import require_fixed_model
from course_utils.stats.results.model import Model
from course_utils.stats.results.permutation import EXTREMENESS, PermutationTest
from course_utils.stats.schemes import choose_scheme

WITHIN, BETWEEN, MIXED = ", within groups", ", between groups", ", within and between groups"


@spelling_checked
def permutation_test(
    fit: Fit | Model,
    term: str | list[str] | None = None,
    *,
    statistic: str | Callable[[Any], float] | None = None,
    alternative: str = "two-sided",
    n_resamples: int = 9999,
    groups: Any = None,
    rng: Any = None,
    n_jobs: int | None = None,
) -> PermutationTest:
    """Test the claim that a term adds nothing to the other terms.

    Parameters
    ----------
    fit : Fit or Model
        A result of `ols` or of `fit_model`.
    term : str or list of str, optional
        The terms or coefficients to test together. A term is tested with the interactions that
        contain it. By default, all predictors are tested.
    statistic : {"cautious", "t", "robust", "slope", "r2"} or callable, optional
        The default, "cautious", gives the larger of the p-values for even and for uneven noise.
        The others only shuffle. "t" is the classical t or F, "slope" is the coefficient, and
        "robust" is Σx̃e/√(Σx̃²e²), where x̃ and e are the residuals of x and y on the other terms. A
        function of a fit needs a one-sided `alternative`. For a model from `fit_model` the default
        is R². A model that overfits, with R² over 0.5 on a shuffled y, gets a cross-validated R².
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        Which values of the statistic count as extreme. For R² and F, only large values count, and
        "less" is refused.
    n_resamples : int, default 9999
        The number B of shuffles. If there are no more orderings than this, all of them are used.
    groups : str or array-like, optional
        A column's name, or one label for each row. Rows of one group may depend on each other.
        Fewer than five groups cannot show such dependence, so a test within them assumes none.
    rng : int or numpy.random.Generator, optional
        The seed of the random draws. One seed always gives one result.
    n_jobs : int, optional
        The number of threads or, if the model is refitted, of processes.

    Returns
    -------
    PermutationTest
        Print it, or use its `pvalue`, `statistic` and `null`.

    Examples
    --------
    >>> from course_utils import ols
    >>> x, y = [1, 2, 3, 4, 5, 20], [2, 1, 4, 3, 5, 12]
    >>> test = permutation_test(ols(x, y), statistic="t")
    >>> test.exact, round(test.pvalue * 720)
    (True, 8)
    """
    require_fixed_model(fit)
    plan = Plan.for_test(fit.design, n_resamples=n_resamples, groups=groups, rng=rng, n_jobs=n_jobs)
    if isinstance(fit, Model) or callable(statistic):
        question = Question.of_refits(fit.design, term, statistic, alternative, plan.groups)
        return _by_refitting(fit, question, statistic, plan)
    statistic = "cautious" if statistic is None else statistic
    question = Question.of_columns(fit.design, term, statistic, alternative)

    with one_blas_thread():
        # Step 1 gives `test.e`, the residuals of the model without x.
        test, shuffles, scope = _what_to_shuffle(fit.factors, question.columns, statistic, plan)
        # Steps 2 and 3. The "evidence" is quick to compute, and ranks as the statistic does.
        observed = test.evidence(test.e[None])
        null = shuffles.each(test.evidence, test.e, n_jobs)
        # Step 4. For R² and F, evidence of either sign counts.
        side = alternative if question.has_sign else "two-sided"
        result = PermutationTest(
            statistic=test.values(observed).item(),
            null=test.values(null),
            p_even=p_value(observed.item(), null, side, test.tolerance, shuffles),
            method=test.method,
            term=question.name + scope,
            alternative=question.alternative,
            n=fit.n,
            _shuffles=shuffles,
        )
        if statistic != "cautious":
            return result

        # The second p-value allows uneven noise, and comes from the bootstrap.
        if plan.groups and scope == WITHIN:
            # This is the model with a term for each group. No resample may miss a group.
            sample, contrasts = test.within_groups(plan.groups, plan.groups.count >= MIN_UNITS)
            plan = replace(plan, scheme="wild")
        else:
            sample = Sample.of(fit.factors, plan.groups)
            contrasts = freedman_lane.contrasts_to_test(fit.factors, question.columns)
        p_uneven = Resamples(choose_scheme(sample, plan), plan).uneven_p_value(contrasts)
    if side != "two-sided" and p_uneven < 1:  # The bootstrap-t is symmetric about zero.
        as_expected = (result.statistic > 0) == (side == "greater")
        p_uneven = p_uneven / 2 if as_expected else 1 - p_uneven / 2
    notes = explanations.of_test(sample, contrasts, plan.groups, result.p_even, p_uneven)
    return replace(result, p_uneven=p_uneven, notes=tuple(notes))


def p_value(
    observed: float, null: Array, side: str, tolerance: float, shuffles: Rearrangements
) -> float:
    """(m + 1)/(B + 1), where m of the B shuffles are at least as extreme as the data."""
    toward = EXTREMENESS[side]
    # Ties count as extreme, and so do shuffles that could not be fitted.
    m = shuffles.total - int(np.sum(toward(null) < toward(observed) - tolerance))
    if shuffles.exact:  # A list of all the orderings already holds the real one.
        return m / shuffles.total
    return (m + 1) / (shuffles.total + 1)


def _what_to_shuffle(
    factors: Factors, tested: list[int], statistic: str, plan: Plan
) -> tuple[FreedmanLane, Rearrangements, str]:
    """The statistic, the way to rearrange its residuals, and words for the result's title."""
    groups = plan.groups or Units.together(len(factors.design.y))
    test = FreedmanLane(factors, tested, groups, statistic)
    if test.varies_within:  # Without groups, all the rows count as one group.
        return test, Shuffles(groups, plan, len(tested)), WITHIN if plan.groups else ""
    if between := freedman_lane.fit_of_means(factors, tested, groups):
        means, positions = between
        one_group = Units.together(groups.count)
        test = FreedmanLane(means, positions, one_group, statistic)
        return test, Shuffles(one_group, plan, len(tested)), BETWEEN
    test = FreedmanLane(factors, tested, None, statistic)
    return test, SignFlips(groups, plan, len(tested)), MIXED


def _by_refitting(
    fit: Fit | Model, question: Question, statistic: Any, plan: Plan
) -> PermutationTest:
    """The test for any model or statistic: shuffle y itself, refit, and count."""
    method, measure = any_model.measure_of(fit, statistic, plan.seed)
    shuffles = Shuffles(plan.groups or Units.together(fit.n), plan)
    observed = _refitted(fit, fit.design.y, measure)
    jobs = ((fit, y, measure) for y in shuffles.one_by_one(fit.design.y))
    null = np.array(refits(_refitted, jobs, shuffles.total, plan.n_jobs))
    # Values that differ only by rounding errors count as ties.
    every = np.append(null, observed)
    tolerance = SCORE_TOLERANCE * np.ptp(every) + 3 * ROUNDING * np.abs(every).max()
    return PermutationTest(
        statistic=observed,
        null=null,
        p_even=p_value(observed, null, question.alternative, tolerance, shuffles),
        method=method,
        term=question.name + (WITHIN if plan.groups else ""),
        alternative=question.alternative,
        n=fit.n,
        _shuffles=shuffles,
    )


def _refitted(fit: Fit | Model, y: Array, measure: Callable[[Any], float]) -> float:
    value = float(measure(fit.refit(y)))
    if not np.isfinite(value):
        raise ValueError(f"The statistic is {value}, but it must be a finite number.")
    return value
