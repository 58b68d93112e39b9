import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from pytest import approx
from sklearn.model_selection import KFold, RepeatedKFold, TimeSeriesSplit

import course_utils as cu

ROWS = np.arange(60)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"folds": "loo"},
        {"folds": "forward"},
        {"folds": 4, "groups": ROWS // 5},
        {"folds": "loo", "groups": ROWS % 7},
        {"folds": list(TimeSeriesSplit(3).split(ROWS))},
        {"folds": list(RepeatedKFold(n_splits=3, n_repeats=2, random_state=0).split(ROWS))},
    ],
)
def test_shortcuts_agree_with_refitting(mixed, by_refitting, options):
    fit = cu.ols("y ~ log(x) * g", mixed)
    fast, slow = (cu.cross_validate(model, rng=1, **options) for model in [fit, by_refitting(fit)])
    assert_allclose(fast.predictions, slow.predictions)
    assert (fast.rmse, fast.r2) == approx((slow.rmse, slow.r2))


def test_known_values():
    fit = cu.ols("invest ~ value + capital", cu.load("grunfeld"))
    assert cu.cross_validate(fit, folds="loo").rmse == approx(93.556, abs=1e-3)
    assert cu.cross_validate(fit, folds="loo", groups="firm").rmse == approx(112.785, abs=1e-3)


def test_sorted_rows_are_shuffled_and_pooled():
    fit = cu.ols(range(20), np.arange(20) + np.tile([2, -2, -1, 1], 5))
    assert cu.cross_validate(fit, folds="loo").r2 == approx(0.911859800077)
    assert cu.cross_validate(fit, rng=0).r2 == approx(0.91, abs=0.02)


def test_no_group_is_split_and_no_fold_sees_the_future():
    seen = cu.fit_model(
        ROWS // 4, ROWS, fit=lambda x, y: set(x), predict=lambda known, x: [v in known for v in x]
    )
    assert not cu.cross_validate(seen, folds=4, groups=ROWS // 4, rng=0).predictions.any()
    latest = cu.fit_model(ROWS, ROWS, fit=lambda x, y: y.max(), predict=lambda top, x: 0 * x + top)
    predictions = cu.cross_validate(latest, folds="forward").predictions
    assert np.isnan(predictions[:10]).all() and (predictions[10:] < ROWS[10:]).all()


def test_periods_follow_their_order_in_time(mixed):
    fit, months = cu.ols("y ~ x", mixed), np.repeat(["Jan", "Feb", "Mar", "Apr"], 15)
    with pytest.raises(ValueError, match="no order in time"):
        cu.cross_validate(fit, folds="forward", groups=months)
    ordered = pd.Categorical(months, pd.unique(months), ordered=True)
    by_name = cu.cross_validate(fit, folds="forward", groups=ordered)
    assert by_name.rmse == approx(cu.cross_validate(fit, folds=TimeSeriesSplit(3)).rmse)


@pytest.mark.parametrize("folds", ["loo", 5, [(ROWS[10:], ROWS[:10])]])
def test_the_only_row_of_a_category_is_named_and_the_others_are_scored(mixed, folds):
    expected = cu.ols("y ~ x + g", mixed.drop(7))
    mixed.loc[7, "g"] = "A first level"
    cv = cu.cross_validate(cu.ols("y ~ x + g", mixed), folds=folds, rng=0)
    assert list(cv.unpredicted) == [7] and "Rows 7 have no prediction" in repr(cv)
    assert np.isnan(cv.predictions[7])
    assert cv.rmse == approx(np.sqrt(np.nanmean((mixed.y - cv.predictions) ** 2)))
    if folds == "loo":
        assert cv.rmse == approx(cu.cross_validate(expected, folds="loo").rmse)


@pytest.mark.parametrize("folds", [list(KFold(6).split(ROWS)), "groups"])
def test_rare_levels_agree_with_refitting(mixed, folds):
    mixed.loc[[2, 3], "g"], mixed.loc[[15, 45], "g"] = "together", "apart"
    options = {"folds": "loo", "groups": ROWS // 10} if folds == "groups" else {"folds": folds}
    cv = cu.cross_validate(cu.ols("y ~ x + g", mixed), **options)
    assert list(cv.unpredicted) == [2, 3]
    for train, test in KFold(6).split(ROWS):
        known = mixed.iloc[test].query("g != 'together'")
        expected = smf.ols("y ~ x + g", mixed.iloc[train]).fit().predict(known)
        assert_allclose(cv.predictions[known.index], expected)


@pytest.mark.parametrize("folds", ["loo", 5])
def test_a_wild_row_keeps_its_large_error(mixed, by_refitting, folds):
    mixed.loc[7, "x"] = 1e7
    fit = cu.ols("y ~ x", mixed)
    fast, slow = (cu.cross_validate(m, folds=folds, rng=0) for m in [fit, by_refitting(fit)])
    assert_allclose(fast.predictions, slow.predictions, rtol=1e-6)


def test_compare_scores_all_models_on_the_rows_that_all_can_predict(mixed):
    mixed.loc[7, ["g", "y"]] = "alone", 1000
    table = cu.compare(["y ~ x", "y ~ x + g"], mixed, folds="loo")
    errors = smf.ols("y ~ x", mixed).fit().get_influence().resid_press
    assert table["cv_rmse"].iloc[0] == approx(np.sqrt(np.mean(np.delete(errors, 7) ** 2)))
    assert (list(table["cv_n"]), table.attrs["unpredicted"]) == ([59, 59], [7])


@pytest.mark.parametrize("own", ["firm", "C(firm, Sum)", "0 + firm", "value * firm"])
def test_a_held_out_group_gets_the_within_slopes_and_the_average_level(own):
    data = cu.load("grunfeld").iloc[5:]
    fit = cu.ols(f"invest ~ {own} + value + capital", data)
    cv, slopes = cu.cross_validate(fit, folds="loo", groups="firm"), ["value", "capital"]
    for firm in data.firm.unique():
        train, test = data[data.firm != firm], data[data.firm == firm]
        within = smf.ols("invest ~ value + capital + firm", train).fit().params[slopes]
        expected = train.invest.mean() + (test[slopes] - train[slopes].mean()) @ within
        assert_allclose(cv.predictions[data.firm == firm], expected)
    assert "average level" in repr(cv)


def test_a_model_that_can_predict_nothing_is_refused(mixed):
    with pytest.raises(ValueError, match="can predict no held-out row"):
        cu.cross_validate(cu.ols("y ~ x + z", mixed[:4]), folds=2)


@pytest.mark.parametrize("direction", ["forward", "both"])
def test_a_search_is_repeated_in_each_fold(mixed, direction):
    mixed.loc[7, "g"] = "A first level"
    formula, folds = "y ~ x + g + z + x:z + C(site)", list(KFold(6).split(ROWS))
    fit = cu.stepwise(cu.ols(formula, mixed), direction=direction)
    cv = cu.cross_validate(fit, folds=folds)
    for train, test in folds:
        chosen = cu.stepwise(cu.ols(formula, mixed.iloc[train]), direction=direction)
        test = test[test != 7]
        assert_allclose(cv.predictions[test], chosen.predict(mixed.iloc[test]))
    assert cu.compare([fit], folds=folds)["cv_rmse"].iloc[0] == cv.rmse


def test_a_search_through_noise_predicts_nothing():
    noise = np.random.default_rng(0).normal(size=(100, 51))
    full = cu.ols(noise[:, 1:], noise[:, 0])
    fit = cu.stepwise(full)
    assert fit.searched and not full.searched and "A search chose these terms" in repr(fit)
    for searched in fit, cu.stepwise(fit, criterion="bic"):
        assert cu.cross_validate(searched, rng=0).r2 < 0 < searched.r2
    assert cu.cross_validate(cu.ols(fit.design.X, fit.design.y), rng=0).r2 > 0.05


@pytest.fixture
def series(mixed):
    return mixed.assign(date=pd.date_range("2020-01-01", periods=60), day=ROWS)


def test_shuffled_rows_give_the_forward_folds_of_sorted_ones(series):
    expected = cu.cross_validate(cu.ols("y ~ day", series), folds="forward").rmse
    shuffled = series.sample(frac=1, random_state=0)
    for fit, options in [
        (cu.ols("y ~ date", shuffled), {"folds": "forward"}),
        (cu.ols("y ~ I(date / 86400)", shuffled), {"folds": "forward"}),
        (cu.ols(shuffled.date, shuffled.y), {"folds": "forward"}),
        (cu.ols(shuffled.date.to_numpy(), shuffled.y.to_numpy()), {"folds": "forward"}),
        (cu.ols("y ~ day", shuffled.set_index("date")), {"folds": "forward"}),
        (cu.ols("y ~ day", shuffled), {"time": "date"}),
        (cu.ols("y ~ day", shuffled), {"time": series.day, "folds": 5}),
    ]:
        assert cu.cross_validate(fit, **options).rmse == approx(expected)
        assert list(fit.design.time_codes(options.get("time"))) == list(shuffled.day)
    table = cu.compare(["y ~ 1", "y ~ date"], shuffled, folds="forward")
    assert table["cv_rmse"].iloc[1] == approx(expected)
    assert cu.compare(["y ~ day"], shuffled, time="day")["cv_rmse"].iloc[0] == approx(expected)


def test_an_order_in_doubt_is_refused(series):
    series["born"] = series.date.sample(frac=1, random_state=0).to_numpy()
    for formula, data, message in [
        ("y ~ date + born", series, "different orders"),
        ("y ~ x", series[::-1], "not in the order of 'date'"),
        ("invest ~ value", cu.load("grunfeld"), "not in the order of 'year'"),
    ]:
        with pytest.raises(ValueError, match=f"{message}.*time="):
            cu.cross_validate(cu.ols(formula, data), folds="forward")
    fit = cu.ols("y ~ x", series[::-1])
    assert list(fit.design.time_codes(range(60))) == list(ROWS)
    for options in {"time": "g"}, {"time": "day", "groups": "g"}, {"time": "day", "folds": "loo"}:
        with pytest.raises(ValueError, match="time"):
            cu.cross_validate(fit, **options)


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        (1, "from 2 to 60"),
        (61, "from 2 to 60"),
        (2.5, "whole number"),
        ("lo", "Did you mean 'loo'"),
        ([(ROWS, ROWS[:5])], "both train and test"),
        ([(ROWS[:30], [60])], "from 0 to 59"),
        (ROWS % 3, "pairs"),
        ([], "empty"),
    ],
)
def test_bad_folds(mixed, folds, message):
    with pytest.raises(ValueError, match=message):
        cu.cross_validate(cu.ols("y ~ x", mixed), folds=folds)
