from itertools import permutations, product

import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

import course_utils as cu
from course_engine import randomness
from course_engine.resampling.plan import Plan
from course_engine.resampling.shuffles import Shuffles
from course_engine.resampling.units import Units


def leftover(Z, values):
    return values - Z @ np.linalg.lstsq(Z, values)[0]


def by_definition(statistic, Z, X, y):
    """A statistic for the columns X beside the columns Z."""
    X, e = leftover(Z, X), leftover(Z, y)
    score, q = X.T @ e, X.shape[1]
    explained = score @ np.linalg.solve(X.T @ X, score)
    if statistic == "slope":
        return score[0] / np.sum(X**2)
    if statistic == "r2":
        return explained / (e @ e)
    if statistic == "robust":
        square = score @ np.linalg.solve(X.T * e**2 @ X, score)
    else:
        square = explained / q / ((e @ e - explained) / (len(y) - Z.shape[1] - q))
    return square if q > 1 else np.sign(score[0]) * np.sqrt(square)


@pytest.mark.parametrize(
    ("statistic", "tested"), [*product(["robust", "t", "r2"], [[0], [0, 2]]), ("slope", [1])]
)
def test_freedman_lane_agrees_with_enumeration(statistic, tested):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(6, 3)), rng.normal(size=6)
    Z = np.column_stack([np.ones(6), np.delete(X, tested, axis=1)])
    null = np.array(
        [
            by_definition(statistic, Z, X[:, tested], np.array(e))
            for e in permutations(leftover(Z, y))
        ]
    )
    test = cu.permutation_test(cu.ols(X, y), [f"x{j + 1}" for j in tested], statistic=statistic)
    assert test.exact and test.statistic == approx(null[0])
    assert_allclose(np.sort(test.null), np.sort(null), rtol=1e-6)
    assert test.pvalue == np.mean(np.abs(null) >= abs(null[0]) - 1e-12)


def test_shuffling_within_groups_agrees_with_enumeration():
    rng, group = np.random.default_rng(1), np.array([0, 1, 2, 0, 1, 2, 0, 1, 3])
    x, y = rng.normal(size=9) + 3 * group, rng.normal(size=9) - 3 * group
    null = []
    for orders in product(*(permutations(y[group == g]) for g in range(4))):
        shuffled = np.empty(9)
        shuffled[np.argsort(group, kind="stable")] = np.concatenate(orders)
        null.append(by_definition("robust", np.eye(4)[group], x[:, None], shuffled))
    test = cu.permutation_test(cu.ols(x, y), statistic="robust", groups=group)
    assert_allclose(np.sort(test.null), np.sort(null))
    with_terms = cu.ols("y ~ x + C(g)", {"x": x, "y": y, "g": group})
    again = cu.permutation_test(with_terms, "x", statistic="robust", groups="g")
    assert again.pvalue == test.pvalue
    with pytest.raises(ValueError, match="4 groups are too few to test this"):
        cu.permutation_test(with_terms, "g", groups="g")


def test_a_treatment_of_whole_groups_agrees_with_shuffling_their_labels():
    rng, group = np.random.default_rng(0), np.repeat(range(6), [2, 3, 4, 5, 3, 2])
    treated, y = np.array([1, 0, 1, 0, 0, 1]), rng.normal(size=19)
    means = np.array([y[group == g].mean() for g in range(6)])
    labels = [np.array(order) == 1 for order in permutations(treated)]
    null = np.array([stats.ttest_ind(means[each], means[~each]).statistic for each in labels])
    test = cu.permutation_test(cu.ols(treated[group], y), groups=group, rng=0)
    assert test.exact and test.statistic == approx(null[0]) and "between groups" in test.term
    assert_allclose(np.sort(test.null), np.sort(null))
    assert test.p_even == np.mean(np.abs(null) >= abs(null[0]) - 1e-12)


def test_terms_of_both_kinds_agree_with_flipping_the_signs_of_groups(mixed):
    fit, Z = cu.ols("y ~ z + site", mixed), np.ones((60, 1))
    null = [
        by_definition("t", Z, fit.design.X, signs[mixed.site] * leftover(Z, fit.design.y))
        for signs in randomness.signs(randomness.generator(1, 0), (99, 10))
    ]
    test = cu.permutation_test(fit, groups="site", n_resamples=99, rng=1)
    assert_allclose(test.null, null)
    assert test.p_even == (np.sum(null >= fit.f - np.array(1e-9)) + 1) / 100


def test_random_shuffles_agree_with_a_loop(mixed):
    fit = cu.ols("y ~ x + z", mixed)
    without = cu.ols("y ~ x", mixed)
    orders = Shuffles(Units.together(60), Plan(99, 1, None)).batch(0, 99)
    null = np.array([fit.refit(without.fitted + without.residuals[o]).t["z"] for o in orders])
    test = cu.permutation_test(fit, "z", n_resamples=99, rng=1)
    assert_allclose(test.null, null)
    assert test.p_even == (np.sum(np.abs(null) >= abs(fit.t["z"])) + 1) / 100


def test_the_classical_statistics_are_statsmodels(mixed):
    fit, theirs = cu.ols("y ~ x * g + z", mixed), smf.ols("y ~ x * g + z", mixed).fit()
    joint = theirs.compare_f_test(smf.ols("y ~ x + g + z", mixed).fit())[0]
    for term, expected in [(None, theirs.fvalue), ("Z", theirs.tvalues["z"]), ("g : x", joint)]:
        assert cu.permutation_test(fit, term, statistic="t", n_resamples=9).statistic == approx(
            expected
        )


def test_sides():
    fit = cu.ols([1, 2, 3, 4, 5, 20], [2, 1, 4, 3, 5, 12])
    for alternative, count in [("two-sided", 8), ("greater", 8), ("less", 715)]:
        assert (
            cu.permutation_test(fit, statistic="t", alternative=alternative).pvalue == count / 720
        )


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1.8, 32), (1e-9, 0), (1e9, 0), (1, 1e10)])
def test_decimal_ties(unit, offset):
    y = np.array([36.2, 36.4, 36.2, 36.6, 36.6, 36.7, 36.9, 36.7]) * unit + offset
    fit = cu.ols(np.repeat([0, 1], 4) * unit + offset, y)
    assert cu.permutation_test(fit, statistic="t", n_resamples=40_320).pvalue == approx(4 / 70)


@pytest.mark.parametrize("statistic", ["cautious", "robust", "t", "slope", "r2"])
def test_no_effect_at_all_and_a_perfect_one(statistic):
    flat = cu.permutation_test(
        cu.ols([0.1, 0.2, 0.3, 0.4], [0.7, 0.1, 0.1, 0.7]), statistic=statistic
    )
    assert (flat.statistic, flat.pvalue) == (0, 1)
    perfect = cu.ols(np.arange(30), 0.3 * np.arange(30))
    assert cu.permutation_test(perfect, statistic=statistic, n_resamples=99, rng=0).pvalue == 0.01


def test_random_shuffles_are_uniform_and_stay_in_their_groups():
    orders = Shuffles(Units.groups(np.array([0, 0, 0, 0, 1, 1, 1])), Plan(100, 0, None)).batch(
        0, 14_400
    )
    distinct, counts = np.unique(orders, axis=0, return_counts=True)
    assert len(distinct) == 144 and (np.sort(orders[:, :4]) == np.arange(4)).all()
    assert stats.chisquare(counts).pvalue > 1e-4


def test_the_robust_score_is_not_fooled_by_unequal_noise():
    rng, rejected = np.random.default_rng(0), np.zeros(2)
    for x, noise in rng.normal(size=(400, 2, 30)):
        fit = cu.ols(x, x * noise)
        for i, statistic in enumerate(["robust", "slope"]):
            test = cu.permutation_test(fit, statistic=statistic, n_resamples=99, rng=rng)
            rejected[i] += test.pvalue <= 0.05
    assert (
        0.005 < rejected[0] / 400 < 0.095 and rejected[1] / 400 > 0.16
    )  # Four Monte Carlo errors off.


def test_refitting_and_threads_see_the_same_shuffles(mixed, by_refitting):
    fit = cu.ols("y ~ z + site", mixed)
    fast = cu.permutation_test(fit, statistic="r2", n_resamples=99, rng=1)
    for model, statistic in [(by_refitting(fit), None), (fit, lambda refit: refit.r2)]:
        slow = cu.permutation_test(
            model, statistic=statistic, alternative="greater", n_resamples=99, rng=1
        )
        assert_allclose(slow.null, fast.null)
        assert slow.pvalue == fast.pvalue
    one, three = (cu.permutation_test(fit, rng=1, n_jobs=jobs).null for jobs in [1, 3])
    assert (one == three).all()


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ site", {"term": "sight"}, "Did you mean 'site'"),
        ("y ~ x", {"alternative": "two_sided"}, "Did you mean 'two-sided'"),
        ("y ~ g", {"alternative": "less"}, "no direction"),
        ("y ~ 0 + x", {}, "needs an intercept"),
        ("y ~ x", {"statistic": lambda fit: fit.coef["x"]}, "which values"),
        ("y ~ x", {"n_resample": 9}, "Did you mean 'n_resamples'"),
        ("y ~ 1", {}, "no predictor"),
        ("y ~ x", {"groups": range(60)}, "one row"),
    ],
)
def test_refusals(mixed, formula, options, message):
    with pytest.raises(ValueError, match=message):
        cu.permutation_test(cu.ols(formula, mixed), **options)
