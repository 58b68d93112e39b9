"""Lesson 04's solutions against independent references, and its checks against other answers."""

import re
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import course_utils as cu
from course_utils.teaching import bank

lesson04 = bank.module("04")


@pytest.mark.parametrize(("N", "f"), [(1, 3), (3, 2), (4, 4), (2, 7)])
def test_expected_distinct_is_the_mean_over_every_draw(N, f):
    sizes = [len(set(draw)) for draw in product(range(N), repeat=f)]
    assert lesson04.expected_distinct(N, f) == pytest.approx(np.mean(sizes))


def test_every_resample_of_whole_rows_is_equally_likely():
    x, rng = np.arange(3), np.random.default_rng(0)
    draws = np.array([lesson04.resample_pairs(x, 10 * x, rng) for _ in range(2700)])
    assert (draws[:, 1] == 10 * draws[:, 0]).all()
    seen = Counter(map(tuple, draws[:, 0]))
    assert stats.chisquare([seen[rows] for rows in product(x, repeat=3)]).pvalue > 1e-4


def test_correlations_are_distributed_as_scipys():
    x, y, _ = lesson04.CORRELATION.cases[1]
    ours = lesson04.bootstrap_correlations(x, y, 2000, np.random.default_rng(0))
    theirs = stats.bootstrap(
        (x, y),
        lambda x, y, axis: stats.pearsonr(x, y, axis=axis).statistic,
        paired=True,
        method="percentile",
        rng=1,
    )
    assert stats.ks_2samp(ours, theirs.bootstrap_distribution).pvalue > 1e-4


def test_coverage_is_a_mean_with_its_standard_error():
    lows = np.random.default_rng(0).normal(size=50)
    hits = [low <= 1 <= low + 2 for low in lows]
    expected = np.mean(hits), stats.sem(hits, ddof=0)
    assert lesson04.measured_coverage(lows, lows + 2, 1) == pytest.approx(expected)


def test_studentized_interval_is_students_when_t_star_follows_his_distribution():
    t = stats.t.ppf((np.arange(20_000) + 0.5) / 20_000, df=5)
    se_star = np.random.default_rng(0).uniform(1, 3, len(t))
    ours = lesson04.studentized_interval(7, 2, 7 + t * se_star, se_star, 0.9)
    assert ours == pytest.approx(stats.t.interval(0.9, df=5, loc=7, scale=2), rel=1e-3)


@pytest.mark.parametrize("method", ["inverted_cdf", "higher", "lower", "hazen", "weibull"])
def test_studentized_exercise_accepts_any_quantile_convention(method):
    def answer(b, se, b_star, se_star, level):
        q = np.quantile(abs(b_star - b) / se_star, level, method=method)
        return [b - q * se, b + q * se]

    assert cu.exercise("04-studentized").check(answer).outcome == "correct"


def test_groups_are_drawn_whole_and_multinomially():
    labels, rng = np.array(["b", "a", "c", "a", "b", "a"]), np.random.default_rng(0)
    counts = np.array(
        [np.bincount(lesson04.resample_groups(labels, rng), minlength=6) for _ in range(2000)]
    )
    assert (counts[:, [1, 1, 0]] == counts[:, [3, 5, 4]]).all()
    outcomes, seen = np.unique(counts[:, :3], axis=0, return_counts=True)
    expected = 2000 * stats.multinomial.pmf(outcomes, 3, [1 / 3] * 3)
    assert stats.chisquare(seen, expected).pvalue > 1e-4


def test_a_repeat_lands_in_the_first_interval_83_times_in_100():
    # Two estimates differ by √2 standard errors.
    share = 2 * stats.norm.cdf(stats.norm.ppf(0.975) / np.sqrt(2)) - 1
    assert f"{share:.0%}" in lesson04.MEANING.lettered["c"].explanation


def concluded_from(find_interval):
    def answer(birds):
        x, y = birds["flipper"].to_numpy(float), birds["mass"].to_numpy(float)
        low, high = find_interval(x, y)
        return [
            np.polyfit(x, y, 1)[0],
            "rises" if low > 0 else "falls" if high < 0 else "cannot tell",
        ]

    return answer


def own_loop(x, y):
    resamples = np.random.default_rng(0).integers(len(x), size=(1000, len(x)))
    return np.percentile([np.polyfit(x[rows], y[rows], 1)[0] for rows in resamples], [2.5, 97.5])


def helper_at(level):
    return lambda x, y: cu.bootstrap(cu.ols(x, y), rng=2).interval(level).loc["x1"]


def resampled_by_pandas(x, y, rng):
    table = pd.DataFrame({"x": x, "y": y}).sample(frac=1, replace=True, random_state=rng)
    return table["x"], table["y"]


def correlations_of(draw_rows):
    def answer(x, y, B, rng):
        return [stats.pearsonr(x[rows], y[rows])[0] for rows in draw_rows(len(x), B, rng)]

    return answer


def coverage_with(error):
    def answer(lows, highs, truth):
        share = np.mean([low <= truth <= high for low, high in zip(lows, highs, strict=True)])
        return share, error(share, len(lows))

    return answer


def equal_tailed(b, se, b_star, se_star, level):
    low, high = np.percentile((b_star - b) / se_star, [50 * (1 - level), 50 * (1 + level)])
    return b - high * se, b - low * se


def groups_drawn(choose):
    def answer(labels, rng):
        drawn = choose(sorted(set(labels)), rng)
        return [row for name in drawn for row, label in enumerate(labels) if label == name]

    return answer


RIGHT = [
    ("04-resample", resampled_by_pandas),
    ("04-resample", lambda x, y, rng: rng.choice(np.column_stack([x, y]), len(x)).T),
    ("04-conclusion", concluded_from(own_loop)),
    ("04-conclusion", concluded_from(helper_at(0.95))),
    ("04-distinct-rows", lambda N, f: sum((1 - 1 / N) ** draw for draw in range(f))),
    ("04-vanishing-correlation", correlations_of(lambda n, B, rng: rng.choice(n, (B, n)))),
    ("04-coverage", coverage_with(lambda c, R: (c * (1 - c)) ** 0.5 / R**0.5)),
    ("04-resample-groups", groups_drawn(lambda names, rng: sorted(rng.choice(names, len(names))))),
]

# Each wrong answer comes with words from the cause that it should be given, if it has one.
WRONG = [
    ("04-resample", lambda x, y, rng: rng.permutation(np.column_stack([x, y])).T, "without"),
    ("04-resample", lambda x, y, rng: rng.choice(np.column_stack([x, y]), len(x) - 1).T, None),
    ("04-resample", lambda x, y, rng: resampled_by_pandas(x, y, rng)[::-1], None),
    ("04-conclusion", concluded_from(helper_at(0.9)), None),
    ("04-conclusion", concluded_from(helper_at(0.99)), None),
    ("04-conclusion", concluded_from(lambda x, y: [np.polyfit(x, y, 1)[0]] * 2), "sign"),
    ("04-conclusion", concluded_from(helper_at(0.68)), "too narrow"),
    ("04-distinct-rows", lambda N, f: N * (1 - (1 - 1 / f) ** N), None),
    (
        "04-vanishing-correlation",
        correlations_of(lambda n, B, rng: [rng.choice(n, n)] * B),
        "inside the loop",
    ),
    ("04-coverage", coverage_with(lambda c, R: np.sqrt(c * (1 - c))), "leaves out R"),
    ("04-coverage", coverage_with(lambda c, R: np.sqrt(c * (1 - c) / (R - 1))), None),
    ("04-studentized", equal_tailed, "equal-tailed"),
    ("04-studentized", lambda b, se, *_: (b - 1.96 * se, b + 1.96 * se), None),
    ("04-resample-groups", groups_drawn(lambda names, rng: rng.permutation(names)), "exactly once"),
    (
        "04-resample-groups",
        groups_drawn(lambda names, rng: rng.choice(names, len(names) - 1)),
        None,
    ),
    (
        "04-resample-groups",
        groups_drawn(lambda names, rng: rng.choice(names[1:], len(names))),
        None,
    ),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_written_in_other_ways_pass(assert_passes, name, answer):
    assert_passes(name, answer)


@pytest.mark.parametrize(("name", "answer", "cause"), WRONG)
def test_wrong_answers_are_refused(assert_refused, name, answer, cause):
    assert_refused(name, answer, cause)


@pytest.mark.parametrize("case", [0, 1])
def test_the_model_sentences_quote_the_chinstraps_results(case):
    (birds,) = lesson04.CONCLUSION.cases[case]
    fit, why = cu.ols("mass ~ flipper", birds), " ".join(lesson04.CONCLUSION.why.split())
    quoted = re.findall(r"(\d+) g per mm \(.*?about (\S+) to (\d+)\)", why.replace("−", "-"))[case]
    found = [fit.coef["flipper"], *cu.bootstrap(fit, rng=1).interval().loc["flipper"]]
    assert found == pytest.approx([float(number) for number in quoted], abs=1)
    assert len(birds) == 34
