"""Permutation tests: could shuffled data look as convincing as the real data?

To test whether x adds anything to the other terms (Freedman and Lane 1983):

1. Fit the model without x, and keep its fitted values and its residuals.
2. Shuffle the residuals, and add them to the fitted values. In this new y, x has no effect.
3. Fit the full model to the new y, and work out the t statistic of x (F, for several columns).
4. Repeat this B times. If m shuffles are at least as extreme as the data, p = (m + 1)/(B + 1).

Shuffling moves residuals from row to row, so that p-value assumes even noise. The default test
therefore works out a second p-value, which allows uneven noise. It does not shuffle: it is the
share of bootstrap resamples whose t* = |b* − b|/SE* is as large as |b|/SE in the data, with robust
standard errors, exactly as in `bootstrap`. For several columns, √(Σb²/ΣSE²) takes the place of
|b|/SE, and a level with a single row is left out. The test reports the larger of the two p-values.

With `groups`, the second p-value resamples whole groups, and step 2 depends on what is tested:

- If it varies within groups, each group's means are removed, and residuals are shuffled within
  their own group. This tests the effect *within* groups.
- If it is the same for all rows of a group, as with a treatment given to whole schools, each group
  becomes one row of means, and those rows are shuffled.
- If it has parts of both kinds, the residuals of each group get one random sign.

References
----------
Freedman and Lane (1983), Journal of Business and Economic Statistics 1, 292–298.
Phipson and Smyth (2010), Statistical Applications in Genetics and Molecular Biology 9, article 39.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from course_engine import batches
from course_engine.blas import one_blas_thread
from course_engine.inputs.terms import columns_to_test
from course_engine.inputs.validation import whole_number
from course_engine.names import choose, spelling_checked
from course_engine.resampling.freedman_lane import FreedmanLane, contrasts_to_test
from course_engine.resampling.sample import Sample
from course_engine.resampling.scheme import Run
from course_engine.resampling.shuffles import Shuffles, SignFlips
from course_engine.resampling.units import Units
from course_utils.stats import cautious, explanations
from course_utils.stats.models import Model
from course_utils.stats.ols import Fit, ols
from course_utils.stats.permutation_refits import by_refitting
from course_utils.stats.permutation_result import PermutationTest, shuffled_p_value
from course_utils.stats.schemes import MIN_UNITS, require_fixed_model, with_scheme

STATISTICS = ["cautious", "t", "robust", "slope", "r2"]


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
        The others only shuffle: "t" is the classical t or F, and "robust" is Σx̃e/√Σx̃²e². A function
        of a fit needs a one-sided `alternative`. A model from `fit_model` takes "r2" or a function.
        Its default is R², on held-out rows if the model can fit even shuffled data closely.
    alternative : {"two-sided", "greater", "less"}, default "two-sided"
        Which values of the statistic count as extreme.
    n_resamples : int, default 9999
        The number B of shuffles. If there are no more orderings than this, all of them are used.
    groups : str or array-like, optional
        A column's name, or one label for each row. Rows of one group may depend on each other.
        Fewer than five groups cannot show such dependence, so they only restrict the shuffles.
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
    >>> test = permutation_test(ols([1, 2, 3, 4, 5, 20], [2, 1, 4, 3, 5, 12]), statistic="t")
    >>> test.exact, round(test.pvalue * 720)
    (True, 8)
    """
    require_fixed_model(fit)
    choose("alternative", alternative, ["two-sided", "greater", "less"])
    total = whole_number("n_resamples", n_resamples, 1, batches.MAX_RESAMPLES)
    codes = np.zeros(fit.n, dtype=int) if groups is None else fit.design.group_codes(groups)
    units, seed = Units.groups(codes), batches.seed_from(rng)
    if units.count == fit.n:
        raise ValueError("Every group has one row, so nothing can be shuffled. Check groups.")
    if isinstance(fit, Model) or callable(statistic):
        return by_refitting(fit, term, statistic, alternative, units, total, seed, n_jobs)

    statistic = "cautious" if statistic is None else statistic
    choose("statistic", statistic, STATISTICS)
    name, tested = columns_to_test(fit.design, term)
    has_sign = len(tested) == 1 and statistic != "r2"
    if not has_sign and (alternative == "less" or statistic == "slope"):
        raise ValueError(
            f"R² and tests of several columns have no direction, and this is a test of {name}. "
            'Test one coefficient, or do without "less" and "slope".'
        )
    side = alternative if has_sign else "two-sided"

    with one_blas_thread():
        # Steps 1 to 4: the p-value for even noise.
        test, shuffles, how = _what_to_shuffle(fit, tested, units, statistic, total, seed)
        observed = test.evidence(test.e[None])
        null = np.concatenate(
            batches.on_threads(
                lambda job: test.evidence(shuffles.apply(test.e, *job)), shuffles.jobs, n_jobs
            )
        )
        p_even = shuffled_p_value(observed[0], null, side, test.tolerance, shuffles)
        value = float(test.values(observed)[0])
        classical = "t" if has_sign else "F"
        method = {"cautious": classical, "t": classical, "robust": "robust score"}
        result = PermutationTest(
            value, test.values(null), p_even, None, shuffles.exact, shuffles.total, seed,
            name + how, method.get(statistic, statistic), alternative if has_sign else "greater",
            fit.n,
        )  # fmt: skip
        if statistic != "cautious":
            return result

        # The p-value for uneven noise, from the bootstrap.
        if how == WITHIN:
            sample, coordinates = test.within_groups(
                units, fit.design.rows, units.count >= MIN_UNITS
            )
            contrasts, scheme = np.eye(len(coordinates))[: len(tested)], "wild"
        else:
            sample, coordinates = Sample.of(fit, units if how else None), fit.factors.R[:-1, -1]
            contrasts, scheme = contrasts_to_test(fit, tested), None
        p_uneven = with_scheme(
            lambda chosen: cautious.uneven_p_value(
                Run(chosen, total, seed, n_jobs), contrasts, coordinates
            ),
            sample,
            scheme,
        )
    if side != "two-sided" and p_uneven < 1:  # The bootstrap-t is symmetric about zero.
        p_uneven = p_uneven / 2 if (value > 0) == (side == "greater") else 1 - p_uneven / 2
    notes = explanations.of_test(sample, contrasts, p_even, p_uneven)
    if how == WITHIN and sample.groups is None:
        notes.append(
            f"{units.count} groups are too few to show whether the rows of one group depend on "
            "each other. This p-value is valid only if they do not. It is not valid for a series."
        )
    return replace(result, p_uneven=p_uneven, notes=tuple(notes))


WITHIN, BETWEEN, MIXED = ", within groups", ", between groups", ", within and between groups"


def _what_to_shuffle(
    fit: Fit, tested: list[int], groups: Units, statistic: str, total: int, seed: int
) -> tuple[FreedmanLane, Shuffles | SignFlips, str]:
    """The statistic, the way to rearrange its residuals, and words for the result's title."""
    width = len(tested) ** 2
    test = FreedmanLane(fit, tested, groups, statistic)
    if test.is_possible:
        shuffles = Shuffles(groups.codes[groups.order], total, seed, width)
        return test, shuffles, WITHIN if groups.count > 1 else ""

    X, first = fit.design.X, int(fit.design.intercept)
    per_group = X[groups.order[groups.starts]]
    constant = np.flatnonzero(groups.constant_columns(X))
    if not np.isin(tested, constant + first).all():
        test = FreedmanLane(fit, tested, None, statistic)
        return test, SignFlips(groups.codes, total, seed, width), MIXED
    if groups.count <= len(constant) + 1:
        raise ValueError(
            f"{groups.count} groups are too few to test this, because the model already spends "
            f"{len(constant) + 1} coefficients on differences between them. Test a term that "
            "varies within the groups, or leave out groups."
        )
    # Each group's mean response, after removing the effects of whatever varies within groups.
    means = per_group[:, constant] @ fit.factors.coef[constant + first]
    means += groups.sums(fit.residuals) / groups.lengths
    positions = (np.searchsorted(constant + first, tested) + 1).tolist()
    together = np.zeros(groups.count, dtype=int)
    small = ols(per_group[:, constant], means)
    test = FreedmanLane(small, positions, Units.groups(together), statistic)
    return test, Shuffles(together, total, seed, width), BETWEEN
