import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

import course_utils as cu
from course_utils.stats.results import bands

B = 59
SITES = np.arange(60) % 10


@pytest.mark.parametrize("method", ["percentile", "basic", "bca"])
@pytest.mark.parametrize("options", [{}, {"groups": SITES}, {"scheme": "block", "block_length": 7}])
def test_shortcuts_agree_with_refitting(mixed, by_refitting, method, options):
    fit = cu.ols("y ~ x + z", mixed)
    slow, new = by_refitting(fit), np.array([[1, 2.0, 0], [1, 9.0, 1]])
    ours, theirs = (
        cu.bootstrap(model, method=method, n_resamples=B, rng=2, **options) for model in [fit, slow]
    )
    assert_allclose(ours.interval(0.8), theirs.interval(0.8), rtol=1e-8)
    for simultaneous in False, True:
        assert_allclose(
            ours.band({"x": [2, 9], "z": [0, 1]}, 0.8, simultaneous=simultaneous),
            theirs.band(new, 0.8, simultaneous=simultaneous),
        )


@pytest.mark.parametrize("method", ["percentile", "basic", "bca"])
def test_interval_methods_agree_with_scipy(mixed, method):
    boot = cu.bootstrap(cu.ols("y ~ x", mixed), method=method, n_resamples=999, rng=0)
    given = type("Result", (), {"bootstrap_distribution": boot.draws["x"].to_numpy()})
    expected = stats.bootstrap(
        (mixed.x, mixed.y), lambda x, y: np.polyfit(x, y, 1)[0], paired=True, n_resamples=0,
        method=method, bootstrap_result=given,
    )  # fmt: skip
    assert_allclose(boot.interval().loc["x"], expected.confidence_interval)


def test_wild_groups_spread_as_leaving_out_a_group_does(mixed):
    fit = cu.ols("y ~ x + z", mixed)
    shifts = [cu.ols("y ~ x + z", mixed[site != SITES]).coef - fit.coef for site in range(10)]
    boot = cu.bootstrap(fit, scheme="wild", groups=SITES, rng=0)
    assert_allclose(boot.se, np.sqrt(np.square(shifts).sum(axis=0)), rtol=0.03)


def test_two_huge_groups_do_not_shrink_a_wild_interval():
    fit = cu.ols("invest ~ value + capital", cu.load("grunfeld"))
    boot = cu.bootstrap(fit, scheme="wild", method="studentized", groups="firm", rng=0)
    assert (boot.interval()["high"] - fit.coef > 2 * boot.se).all()


@pytest.mark.parametrize("scheme", ["pairs", "residual", "wild", "block", "sieve"])
def test_one_seed_gives_one_result(scheme):
    rng = np.random.default_rng(0)
    fit = cu.ols(rng.normal(size=(900, 3)), rng.normal(size=900))
    first = cu.bootstrap(fit, scheme=scheme, n_resamples=499)
    for options in {"n_jobs": 1}, {"n_jobs": 3}, {"method": "bca"}:
        again = cu.bootstrap(fit, scheme=scheme, n_resamples=499, rng=first.seed, **options)
        assert again.draws.equals(first.draws)
    assert not first.draws.duplicated().any()


def test_bands(mixed, monkeypatch):
    boot = cu.bootstrap(cu.ols("y ~ x * g", mixed), n_resamples=499, rng=0)
    assert_allclose(boot.band({"x": 0, "g": "a"})[["low", "high"]], boot.interval()[:1])
    pointwise, whole = boot.band(mixed), boot.band(mixed, simultaneous=True)
    assert_allclose(pointwise["fitted"], boot.fit.fitted)
    assert (whole["low"] < pointwise["low"]).all()
    monkeypatch.setattr(bands, "BAND_CELLS", 2048 * 25)
    assert_allclose(boot.band(mixed), pointwise)
    assert_allclose(boot.band(mixed, simultaneous=True), whole)


def test_rare_categories():
    y = [1, -1, 0, 2, -2, 0] * 3 + [9, 11]
    fit = cu.ols([0] * 18 + [1] * 2, y)
    low, high = cu.bootstrap(fit, scheme="residual", rng=0).interval().iloc[1]
    assert 7 < low < 10 < high < 13
    boot = cu.bootstrap(cu.ols([0] * 18 + [1] * 5, [*y, 10, 12, 8]), scheme="pairs", rng=0)
    assert boot.failed == approx(9999 * (18 / 23) ** 23, abs=24)
    assert boot.draws["x1"].min() > 5 and f"unfittable: {boot.failed}" in repr(boot)


def test_the_only_row_of_a_category_is_named(mixed):
    mixed.loc[7, "g"] = "alone"
    fit = cu.ols("y ~ x + g", mixed)
    with pytest.raises(ValueError, match="'g' = alone, with 1 row"):
        cu.bootstrap(fit, scheme="pairs")
    assert np.isfinite(cu.bootstrap(fit, scheme="residual", n_resamples=99).interval()).all(
        axis=None
    )


def test_undefined_intervals():
    values = [1, 2, 3, 3, 3, 3, 4, 5, 9]
    median = cu.fit_model(
        values, values, fit=lambda x, y: np.median(y), predict=lambda m, x: 0 * x + m
    )
    with pytest.raises(ValueError, match='method="percentile"'):
        cu.bootstrap(median, method="bca", n_resamples=199, rng=0).interval()
    one_off_the_line = cu.ols(range(10), [0, 1, 2, 3, 4, 5, 6, 9, 8, 9])
    boot = cu.bootstrap(one_off_the_line, rng=0)
    assert list(boot.interval().loc["x1"]) == [-np.inf, np.inf]
    assert "percentile" in repr(boot)


def test_bca_on_many_rows():
    x, noise = np.random.default_rng(0).normal(size=(2, 30_000))
    fit = cu.ols(x, x + noise)
    low, high = cu.bootstrap(fit, method="bca", n_resamples=499, rng=0).interval().iloc[1]
    assert high - low == approx(2 * 1.96 * fit.se["x1"], rel=0.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scheme": "pair"}, "Did you mean 'pairs'"),
        ({"method": "BCa"}, "Did you mean 'bca'"),
        ({"n_resamples": 0}, "n_resamples"),
        ({"n_resamples": 9}, "too few for level"),
        ({"rng": "seed"}, "rng"),
        ({"n_jobs": 0.5}, "n_jobs"),
        ({"groups": "g"}, "3 groups are too few"),
        ({"groups": "site", "scheme": "residual"}, "groups goes with"),
        ({"time": "x", "scheme": "pairs"}, "time goes with"),
        ({"block_length": 5}, "block_length goes with"),
    ],
)
def test_bad_options(mixed, options, message):
    with pytest.raises(ValueError, match=message):
        cu.bootstrap(cu.ols("y ~ x", mixed), **options).interval()
