"""The default interval and test on ordinary tables that are unkind to one method or another."""

import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from scipy import signal, stats
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_info, threadpool_limits

import course_utils as cu

QUICK = {"n_resamples": 999, "rng": 0}


def events(sizes, counts):
    y = [np.arange(size) < count for size, count in zip(sizes, counts, strict=True)]
    return cu.ols(np.repeat([1, 0], sizes), np.concatenate(y))


def series(rng, correlation, *shape):
    return signal.lfilter([1], [1, -correlation], rng.normal(size=shape))


def test_a_large_effect_is_seen_despite_leverage():
    x = cu.load("gapminder")["pop"] / 1e6
    people = cu.ols(x, x + np.random.default_rng(0).normal(size=len(x)))
    assert cu.permutation_test(people, **QUICK).pvalue == 0.001
    assert cu.permutation_test(events([100, 4900], [40, 60]), **QUICK).pvalue == 0.001
    assert cu.permutation_test(cu.ols("y ~ x1 + x2", cu.load("cement")), "x1", rng=0).pvalue < 0.01


def test_a_small_group_without_events_is_no_effect():
    fit = events([20, 480], [0, 25])
    boot = cu.bootstrap(fit, **QUICK)
    assert boot.answers().loc["x1", "uneven_high"] < 0 < boot.interval().loc["x1", "high"]
    assert boot.p["x1"] == approx(fit.p["x1"])
    assert cu.permutation_test(fit, **QUICK).pvalue > 0.25


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    level=st.floats(0.05, 0.99),
    method=st.sampled_from(["cautious", "studentized", "percentile", "basic", "bca"]),
    options=st.sampled_from(
        [{}, {"scheme": "wild"}, {"groups": np.arange(30) // 3}, {"time": np.arange(30)}]
    ),
)
def test_p_agrees_with_the_interval_at_every_level(seed, level, method, options):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(size=(30, 2))
    fit = cu.ols(X, X[:, 0] * (0.3 + rng.normal(size=30)))
    boot = cu.bootstrap(fit, method=method, n_resamples=199, rng=seed, **options)
    levels = [level, *(1 - p + step for p in boot.p for step in (-1e-6, 1e-6) if 0.02 < p < 0.98)]
    for each in levels:
        low, high = boot.interval(each).to_numpy().T
        assert list((low > 0) | (high < 0)) == list(boot.p <= 1 - each + 1e-9)


@pytest.mark.parametrize(("term", "options"), [("z", {}), ("g", {}), ("z", {"groups": "site"})])
def test_the_test_and_the_interval_share_their_bootstrap(mixed, term, options):
    fit = cu.ols("y ~ z + g + C(site)" if options else "y ~ z + g", mixed)
    boot, test = (
        cu.bootstrap(fit, **QUICK, **options),
        cu.permutation_test(fit, term, **QUICK, **options),
    )
    assert test.pvalue == max(test.p_even, test.p_uneven) == approx(boot.joint_p(term), abs=0.04)
    if term == "z":
        assert boot.joint_p("z") == approx(boot.p["z"])
        assert boot.answers(1 - test.p_uneven + 1e-6).loc["z"].iloc[2:].prod() <= 0
        assert boot.answers(1 - test.p_uneven - 1e-6).loc["z"].iloc[2:].prod() > 0


def test_one_sided_tests(mixed):
    fit = cu.ols("y ~ z", mixed)
    toward, away = ("greater", "less") if fit.coef["z"] > 0 else ("less", "greater")
    both, one, other = (
        cu.permutation_test(fit, alternative=side, **QUICK).p_uneven
        for side in ("two-sided", toward, away)
    )
    assert (one, other) == (both / 2, 1 - both / 2)


def test_a_much_wider_answer_is_explained():
    rng, x = np.random.default_rng(0), np.arange(6.0)
    standards = cu.bootstrap(cu.ols(x, x + np.array([1, -1, 0, 0, -1, 1]) / 10), **QUICK)
    assert "6 rows are too few" in repr(standards) and "± uneven" in repr(standards)
    engel = cu.load("engel")
    richest = cu.bootstrap(cu.ols("foodexp ~ income", engel), **QUICK)
    assert f"such as row {engel.income.idxmax()}," in richest.notes[0]
    assert cu.bootstrap(cu.ols(*rng.normal(size=(2, 200))), **QUICK).notes == []


def test_a_rare_level_keeps_every_row():
    fit = cu.ols([0] * 18 + [1] * 2, [1, -1, 0, 2, -2, 0] * 3 + [9, 11])
    boot = cu.bootstrap(fit, rng=0)
    assert (boot.scheme, boot.failed) == ("wild", 0) and np.isfinite(boot.interval()).all(axis=None)
    assert np.isfinite(boot.band([0, 1], simultaneous=True)).all(axis=None)
    with pytest.raises(ValueError, match=r"1[123]\.\d% .*'x1' = 1.0, with 2 row"):
        cu.bootstrap(fit, scheme="pairs", rng=0)


@pytest.mark.parametrize(
    "options", [{}, {"method": "bca"}, {"scheme": "block"}, {"groups": "site"}]
)
def test_the_only_row_of_a_level_stops_no_other_term(mixed, options):
    mixed.loc[7, "g"] = "lone"
    fit = cu.ols("y ~ x + g", mixed)
    boot = cu.bootstrap(fit, **QUICK, **options)
    assert list(boot.interval().loc["g[T.lone]"]) == [-np.inf, np.inf]
    assert boot.p["g[T.lone]"] == 1 and "No interval can be given for g[T.lone]." in repr(boot)
    assert np.isfinite(boot.interval().drop("g[T.lone]")).all(axis=None)
    assert np.isfinite(boot.differences("g")["low"]).sum() == 3
    assert boot.p["x"] < 0.01 and boot.joint_p("g") < 0.01
    assert cu.permutation_test(fit, "x", **QUICK).pvalue < 0.01
    assert "single row" in repr(cu.permutation_test(fit, "g[T.lone]", **QUICK))


def test_a_blocked_experiment_gives_about_the_paired_t_interval():
    rng = np.random.default_rng(0)
    y = rng.normal(size=(30, 1)) + rng.normal(size=(30, 2))
    data = {"y": y.ravel(), "treated": [0, 1] * 30, "block": np.arange(60) // 2}
    paired = np.ptp(stats.ttest_rel(*y.T).confidence_interval())
    for formula, groups in ("y ~ treated + C(block)", None), ("y ~ treated", "block"):
        boot = cu.bootstrap(cu.ols(formula, data), groups=groups, **QUICK)
        assert np.ptp(boot.interval().loc["treated"]) == approx(paired, rel=0.1)


def test_differences_are_tukeys_when_the_noise_is_even():
    rng = np.random.default_rng(0)
    y = rng.normal(size=(4, 200))
    fit = cu.ols("y ~ C(dose)", {"y": y.ravel(), "dose": np.repeat([0.5, 1, 2, 4], 200)})
    table, tukey = cu.bootstrap(fit, **QUICK).differences("dose"), stats.tukey_hsd(*y)
    earlier, later = np.triu_indices(4, 1)
    assert table.index[0] == "1.0 − 0.5"
    assert_allclose(table["difference"], tukey.statistic[later, earlier])
    ratio = (table["high"] - table["difference"]) / (
        tukey.confidence_interval().high - tukey.statistic
    )[later, earlier]
    assert ratio.between(0.97, 1.12).all()


def test_a_level_can_be_renamed(mixed):
    renamed = mixed.replace({"g": {"a": "z"}})
    one, other = (cu.ols("y ~ z * g", data) for data in (mixed, renamed))
    tests = [cu.permutation_test(fit, "z", **QUICK) for fit in (one, other)]
    assert tests[0].term == "z + z:g"
    assert (tests[0].p_even, tests[0].p_uneven) == (tests[1].p_even, tests[1].p_uneven)
    alone = cu.permutation_test(one, "z:g[T.b]", **QUICK)
    assert alone.statistic == approx(one.t["z:g[T.b]"])


@pytest.mark.parametrize("formula", ["y ~ law", "y ~ C(month)"])
def test_steps_and_seasons_get_a_scheme_that_keeps_the_design(formula):
    t = np.arange(192 if "law" in formula else 48)
    data = {"y": series(np.random.default_rng(0), 0.5, len(t)), "law": t >= 169, "month": t % 12}
    boot = cu.bootstrap(cu.ols(formula, data), scheme="block", **QUICK)
    assert boot.scheme == "sieve" and np.isfinite(boot.interval()).all(axis=None)


@pytest.mark.parametrize("options", [{"scheme": "block"}, {"time": "day"}])
def test_the_order_of_the_rows_does_not_change_a_series(options):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"day": pd.date_range("2020", periods=100), "y": series(rng, 0.8, 100)})
    ordered, shuffled = (
        cu.bootstrap(cu.ols("y ~ day", rows), **QUICK, **options).interval()
        for rows in (data, data.sample(frac=1, random_state=0))
    )
    assert_allclose(shuffled, ordered)


def test_many_groups_and_coefficients_need_little_memory():
    import tracemalloc

    rng = np.random.default_rng(0)
    fit = cu.ols(rng.normal(size=(6_000, 98)), rng.normal(size=6_000))
    tracemalloc.start()
    boot = cu.bootstrap(fit, groups=np.arange(6_000) // 60, n_resamples=99, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6 and np.isfinite(boot.interval()).all(axis=None)


def test_a_fit_from_a_search_is_refused(mixed):
    for call in cu.bootstrap, cu.permutation_test:
        with pytest.raises(ValueError, match="A search chose this model"):
            call(cu.stepwise(cu.ols("y ~ x + z", mixed)))


def test_a_model_that_overfits_is_judged_on_held_out_rows():
    x, noise = np.random.default_rng(0).normal(size=(2, 60))
    tree = DecisionTreeRegressor(random_state=0)
    model = cu.fit_model(x[:, None], 3 * x + noise, fit=tree.fit, predict=lambda t, X: t.predict(X))
    test = cu.permutation_test(model, n_resamples=19, rng=0)
    assert (test.method, test.pvalue) == ("held-out r2", 0.05)
    band = cu.bootstrap(model, scheme="residual", n_resamples=39, rng=0).band([[0.0]])
    assert 2 < (band["high"] - band["low"]).item() < 10


def test_blas_gets_its_threads_back():
    X = np.random.default_rng(0).normal(size=(20_000, 5))
    cu.ols(X[:, 1:], X[:, 0])
    threads = [
        threading.Thread(target=lambda: [cu.ols(X[:, 1:], X[:, 0]) for _ in range(20)])
        for _ in range(4)
    ]
    with threadpool_limits(3):
        before = threadpool_info()
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert threadpool_info() == before


def uneven_noise(rng):
    x = rng.normal(size=30)
    return cu.ols(x, x * rng.normal(size=30)), {}


def panel(rng):
    x, noise = series(rng, 0.8, 2, 12, 10)
    group = np.arange(120) // 10
    y = rng.normal(size=(12, 1)) * x / 2 + noise
    X = np.column_stack([x.ravel(), np.eye(12)[group, 1:]])
    return cu.ols(X, y.ravel()), {"groups": group}


def treated_groups(rng):
    group = np.arange(160) // 10
    return cu.ols(group % 2, rng.normal(size=16)[group] + rng.normal(size=160)), {"groups": group}


def before_and_after(rng):
    return cu.ols(np.arange(100) >= 80, series(rng, 0.5, 100)), {"time": np.arange(100)}


def two_series(rng):
    return cu.ols(*series(rng, 0.7, 2, 100)), {"scheme": "block"}


@pytest.mark.parametrize(
    "design", [uneven_noise, panel, treated_groups, before_and_after, two_series]
)
def test_false_alarms_are_neither_too_many_nor_too_few(design):
    """At the 20% level, 300 studies have a Monte Carlo error of 2.3 points."""
    rng, rejected = np.random.default_rng(0), []
    for _ in range(300):
        fit, options = design(rng)
        p = [fit.p["x1"], cu.bootstrap(fit, n_resamples=49, rng=rng, **options).p["x1"]]
        if options.keys() <= {"groups"}:
            p.append(cu.permutation_test(fit, "x1", n_resamples=49, rng=rng, **options).pvalue)
        rejected.append(np.less_equal(p, 0.2))
    classical, *ours = np.mean(rejected, axis=0)
    assert classical > 0.33 and 0.09 < min(ours) <= max(ours) < 0.27


def slow_drift(rng):
    return np.arange(200), series(rng, 0.9, 200) + 2.3 * rng.normal(size=200)


def noisier_after_a_law(rng):
    law = np.arange(60) >= 53
    return law, rng.normal(size=60) * np.where(law, 3, 1)


@pytest.mark.parametrize("design", [slow_drift, noisier_after_a_law])
def test_a_series_whose_noise_is_not_a_plain_autoregression(design):
    """At the 5% level, 400 studies have a Monte Carlo error of about 1.2 points."""
    rng, rejected = np.random.default_rng(0), []
    for _ in range(400):
        fit = cu.ols(*design(rng))
        boot = cu.bootstrap(fit, time=range(fit.n), n_resamples=39, rng=rng)
        rejected.append([fit.p["x1"] <= 0.05, boot.p["x1"] <= 0.05])
    classical, ours = np.mean(rejected, axis=0)
    assert classical > 0.3 and 0.02 < ours < 0.1


@pytest.mark.parametrize(("rho", "share"), [(0, 0), (0.6, 1), (0.9, 0.5), (-0.5, 1)])
def test_a_long_series_gets_its_true_standard_error(rho, share):
    """With the slowest drift, the estimated standard error varies by about 4% between samples."""
    rng, n = np.random.default_rng(0), 20_000
    drift = series(rng, rho, n) * np.sqrt(share * (1 - rho**2))
    fit = cu.ols(np.arange(n) >= n / 2, drift + np.sqrt(1 - share) * rng.normal(size=n))
    even = cu.bootstrap(fit, time=range(n), n_resamples=19, rng=0).answers().loc["x1"]
    # The variance of a long mean is the sum of all the autocovariances, divided by its length.
    true_se = np.sqrt(4 / n * (share * (1 + rho) / (1 - rho) + 1 - share))
    assert even["even_high"] - fit.coef["x1"] == approx(1.96 * true_se, rel=0.15)


def test_the_scheme_does_not_depend_on_the_seed():
    """One resample in 1,500 misses a group of 7 rows in 80, so some seeds meet a failure."""
    y, failures = np.random.default_rng(0).normal(size=80), 0
    for first in range(0, 70, 10):
        fit = cu.ols(np.roll(np.arange(80) < 7, first), y)
        boots = [cu.bootstrap(fit, n_resamples=99, rng=seed) for seed in range(50)]
        assert len({boot.scheme for boot in boots}) == 1
        failures += sum(boot.failed for boot in boots)
    assert failures > 0


def test_pairs_that_differ_greatly_do_not_hide_their_common_effect():
    y = np.array([60, 62, 70, 71, 80, 83, 90, 92, 100, 101, 110, 113])
    boot = cu.bootstrap(cu.ols([0, 1] * 6, y), groups=np.arange(12) // 2, **QUICK)
    paired = stats.ttest_rel(y[1::2], y[::2]).confidence_interval()
    assert_allclose(boot.interval().loc["x1"], paired, atol=0.3)


def test_several_series_are_not_taken_for_one():
    fit = cu.ols("invest ~ value", cu.load("grunfeld"))
    with pytest.raises(ValueError, match=r"only 20 different times.*groups="):
        cu.bootstrap(fit, time="year")
    with pytest.raises(ValueError, match="Did you mean 'year'"):
        cu.bootstrap(fit, groups="firm", time="yaer")


def test_what_a_result_assumes_or_leaves_out_is_said(mixed):
    fit = cu.ols("y ~ c", {"c": ["a"] * 20 + ["b"] * 20 + ["z"], "y": [1, -1] * 20 + [50]})
    assert "Part of what is tested" in repr(cu.permutation_test(fit, "c", **QUICK))
    assert cu.bootstrap(fit, scheme="residual", **QUICK).joint_p("c") == 0.001
    few = cu.permutation_test(cu.ols("y ~ x", mixed), groups="g", **QUICK)
    assert "3 groups are too few" in repr(few)
    assert "The fit is perfect" in repr(cu.bootstrap(cu.ols([0, 0, 1, 1], [0, 0, 1, 1]), **QUICK))


def test_any_model_keeps_its_rare_level_and_its_groups(by_refitting):
    model = by_refitting(cu.ols([0] * 18 + [1] * 2, [1, -1, 0, 2, -2, 0] * 3 + [9, 11]))
    boot = cu.bootstrap(model, n_resamples=99, rng=0)
    assert boot.scheme == "wild" and boot.draws["p2"].min() > 5
    with pytest.raises(ValueError, match="would miss the level"):
        cu.bootstrap(model, scheme="pairs")
    with pytest.raises(ValueError, match="No predictor varies within the groups"):
        cu.permutation_test(model, groups=np.arange(20) // 2)
