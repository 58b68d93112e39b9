"""Lesson 06's solutions against independent references, and its checks against other answers."""

from itertools import combinations, permutations

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import course_utils as cu
from course_utils.teaching import bank

lesson06 = bank.module("06")


def test_p_value_is_the_rank_of_the_data_among_the_shuffles():
    values = np.random.default_rng(0).integers(-6, 7, size=40)
    ranks = stats.rankdata(-abs(values), method="max")
    for i, rank in enumerate(ranks):
        assert lesson06.two_sided_p(values[i], np.delete(values, i)) == pytest.approx(rank / 40)


def test_gaps_are_uniform_over_all_splits():
    x, y = np.array([1, 0, 0, 1, 0]), np.array([1.0, 2, 4, 8, 16])
    splits = sorted(sum(pair) / 2 - (31 - sum(pair)) / 3 for pair in combinations(y, 2))
    gaps = lesson06.shuffled_gaps(x, y, 2000, np.random.default_rng(0))
    values, counts = np.unique(gaps.round(9), return_counts=True)
    assert values == pytest.approx(splits)
    assert stats.chisquare(counts).pvalue > 1e-4


def test_slope_test_agrees_with_scipy_over_all_orderings():
    x, y = np.random.default_rng(1).normal(size=(2, 5))
    others = np.array(list(permutations(range(5))))[1:]
    reference = stats.permutation_test(
        (y,),
        lambda y: abs(stats.linregress(x, y).slope),
        permutation_type="pairings",
        alternative="greater",
    )
    assert lesson06.slope_test(x, y, others) == pytest.approx(reference.pvalue)


def test_shuffling_x_alone_also_fixes_the_bug():
    def fixed(x, y, orders):
        null = [stats.linregress(x[order], y).slope for order in orders]
        return lesson06.two_sided_p(stats.linregress(x, y).slope, np.array(null))

    assert cu.exercise("06-find-the-bugs").check(fixed).outcome == "correct"


def test_freedman_lane_agrees_with_statsmodels():
    rng = np.random.default_rng(2)
    x, y, Z, order = *rng.normal(size=(2, 15)), rng.normal(size=(15, 3)), rng.permutation(15)
    reduced = sm.OLS(y, sm.add_constant(Z)).fit()
    full = sm.OLS(reduced.fittedvalues + reduced.resid[order], sm.add_constant(np.c_[x, Z])).fit()
    assert lesson06.freedman_lane_t(x, Z, y, order) == pytest.approx(full.tvalues[1])


def test_shuffles_within_groups_reach_exactly_the_allowed_orderings():
    groups, rng = np.array([0, 1, 0, 1, 0]), np.random.default_rng(3)
    allowed = {order for order in permutations(range(5)) if (groups[list(order)] == groups).all()}
    seen = {tuple(lesson06.shuffle_within(np.arange(5), groups, rng)) for _ in range(300)}
    assert seen == allowed


def test_plausible_slopes_match_the_t_interval_under_normal_noise():
    rng = np.random.default_rng(4)
    x = rng.normal(size=60)
    y = 2 * x + rng.normal(size=60)
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    orders = np.array([rng.permutation(60) for _ in range(1999)])
    candidates = fit.params[1] + fit.bse[1] * np.linspace(-3, 3, 121)
    kept = lesson06.plausible_slopes(x, y, candidates, orders)
    assert kept[[0, -1]] == pytest.approx(fit.conf_int()[1], abs=0.25 * fit.bse[1])


def p_from(formula):
    return lambda observed, null: formula(sum(abs(s) >= abs(observed) for s in null), len(null))


def concluded_from(find_p, limit=0.05):
    def answer(treated, control):
        gap = np.mean(treated) - np.mean(control)
        direction = "higher" if gap > 0 else "lower"
        return gap, direction if find_p(treated, control) <= limit else "cannot tell"

    return answer


def shuffled_p(treated, control, size=np.abs):
    both, n = np.append(treated, control), len(treated)
    shuffles = np.random.default_rng(0).permuted(np.tile(both, (9999, 1)), axis=1)
    gaps = shuffles[:, :n].mean(axis=1) - shuffles[:, n:].mean(axis=1)
    return (np.sum(size(gaps) >= abs(treated.mean() - control.mean())) + 1) / 10_000


def gaps_by_labels(x, y, B, rng, first=1):
    labels = [rng.permutation(x) for _ in range(B)]
    return [y[label == first].mean() - y[label != first].mean() for label in labels]


def shuffled_into(start):
    def answer(y, groups, rng):
        result = start(y, groups)
        for group in set(groups):
            rows = np.flatnonzero(groups == group)
            result[rows] = y[rng.permutation(rows)]
        return result

    return answer


def sorted_within(y, groups, rng):
    result = np.empty(len(y))
    result[np.argsort(groups, kind="stable")] = y[np.lexsort((rng.random(len(y)), groups))]
    return result


def slopes_kept(size=abs, extra=1):
    def answer(x, y, candidates, orders):
        kept, dx = [], x - x.mean()
        for c in candidates:
            rest = y - c * x
            m = sum(size(rest[order] @ dx) >= abs(rest @ dx) for order in orders)
            if (m + extra) / (len(orders) + extra) > 0.05:
                kept.append(c)
        return kept

    return answer


def freedman_lane_from(build):
    def answer(x, Z, y, order):
        reduced = sm.OLS(y, sm.add_constant(Z)).fit()
        new_y = build(reduced.fittedvalues, reduced.resid, order)
        return sm.OLS(new_y, sm.add_constant(np.c_[Z, x])).fit().tvalues[-1]

    return answer


RIGHT = [
    ("06-p-value", lambda observed, null: np.mean(np.append(null, observed) ** 2 >= observed**2)),
    ("06-conclusion", concluded_from(shuffled_p)),
    ("06-conclusion", concluded_from(lambda a, b: stats.ttest_ind(a, b).pvalue)),
    ("06-two-groups", gaps_by_labels),
    ("06-interval", slopes_kept()),
    ("06-freedman-lane", freedman_lane_from(lambda fitted, e, order: e[order])),
    ("06-within-groups", shuffled_into(lambda y, groups: np.zeros(len(y)))),
    ("06-within-groups", sorted_within),
]

# Each wrong answer comes with words from the cause that it should be given, if it has one.
WRONG = [
    ("06-p-value", p_from(lambda m, B: m + 1 / B + 1), "brackets"),
    ("06-p-value", p_from(lambda m, B: (m + 1) / B + 1), "bottom needs brackets"),
    ("06-p-value", p_from(lambda m, B: m + 1 / (B + 1)), "top needs brackets"),
    ("06-p-value", p_from(lambda m, B: m / (B + 1)), None),
    ("06-conclusion", concluded_from(lambda a, b: shuffled_p(a, b, np.positive)), "both"),
    ("06-conclusion", concluded_from(shuffled_p, limit=0.01), None),
    ("06-two-groups", lambda x, y, B, rng: gaps_by_labels(x, y, B, rng, first=0), "reversed"),
    ("06-two-groups", lambda x, y, B, rng: gaps_by_labels(x, y, B - 1, rng), None),
    ("06-find-the-bugs", lambda x, y, orders: 1 / (len(orders) + 1), None),
    ("06-interval", slopes_kept(size=float), "np.abs"),
    ("06-interval", slopes_kept(extra=0), "m/B"),
    ("06-freedman-lane", freedman_lane_from(lambda fitted, e, order: fitted[order] + e), None),
    ("06-within-groups", shuffled_into(lambda y, groups: y), None),
    ("06-within-groups", shuffled_into(lambda y, groups: np.zeros_like(groups)), "whole numbers"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_written_in_other_ways_pass(assert_passes, name, answer):
    assert_passes(name, answer)


@pytest.mark.parametrize(("name", "answer", "cause"), WRONG)
def test_wrong_answers_are_refused(assert_refused, name, answer, cause):
    assert_refused(name, answer, cause)


def test_shuffling_the_original_is_named_as_the_cause():
    card = cu.exercise("06-within-groups").check(shuffled_into(lambda y, groups: y))
    assert "copy" in repr(card)


def test_the_model_sentences_quote_the_chicks_results():
    why = " ".join(lesson06.CONCLUSION.why.split())
    sunflower, soybean = lesson06.CONCLUSION.cases[:2]
    for treated, control in [sunflower, soybean]:
        assert f"{np.mean(treated) - np.mean(control):.0f} g heavier" in why
    assert shuffled_p(*map(np.array, sunflower)) < 0.001
    assert f"p = {shuffled_p(*map(np.array, soybean)):.1f})" in why
