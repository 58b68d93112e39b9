import _thread
import gc
import itertools
import threading

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.tree import DecisionTreeRegressor

import course_utils as cu
from course_engine import batches


def audit(model, **options):
    return np.concatenate(
        [
            cu.bootstrap(model, n_resamples=40, rng=1, **options).draws.to_numpy().ravel(),
            cu.cross_validate(model, rng=1, **options).predictions,
            cu.permutation_test(model, n_resamples=20, rng=1, **options).null,
        ]
    )


def test_processes_and_a_dask_cluster_give_the_serial_numbers(mixed):
    from distributed import Client

    model = cu.fit_model(
        mixed.x,
        mixed.y,
        fit=lambda x, y: np.polyfit(x, y, 2),
        predict=lambda b, x: np.polyval(b, x),
    )
    serial = audit(model)
    assert (audit(model, n_jobs=2) == serial).all()
    cluster = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with Client(dashboard_address=None, **cluster) as client, joblib.parallel_config("dask"):
        assert (audit(model) == serial).all()
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0


def test_an_estimator_that_changes_itself_is_safe(mixed):
    X, ridge = mixed[["x", "z"]], Ridge()
    model = cu.fit_model(X, mixed.y, fit=ridge.fit, predict=lambda e, X: e.predict(X))
    expected = cross_val_predict(Ridge(), X, mixed.y, cv=LeaveOneOut())
    assert_allclose(cu.cross_validate(model, folds="loo").predictions, expected)
    assert list(model.coef.index) == ["Intercept", "x", "z"]
    assert (cu.bootstrap(model, n_resamples=20, rng=0).se > 0.05).all()
    assert model.predict(X) == approx(model.fitted) and not hasattr(ridge, "coef_")


def test_parameters_that_are_not_numbers_still_give_a_band(mixed):
    tree = DecisionTreeRegressor(max_depth=2)
    model = cu.fit_model(mixed[["x"]], mixed.y, fit=tree.fit, predict=lambda e, X: e.predict(X))
    boot = cu.bootstrap(model, n_resamples=39, rng=0)
    band = boot.band(mixed[:3])
    assert (band["low"] < band["high"]).all() and "band(new)" in repr(boot)
    with pytest.raises(ValueError, match="not numbers"):
        boot.interval()


def test_held_out_residuals_show_the_noise_that_an_overfitted_tree_hides():
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(200, 1)), rng.normal(size=200)
    tree, y = DecisionTreeRegressor(random_state=0), 3 * x[:, 0] + noise
    model = cu.fit_model(x, y, fit=tree.fit, predict=lambda e, X: e.predict(X))
    assert model.rmse == 0
    assert 1 < model.held_out_residuals.std() < 1.7
    assert np.corrcoef(model.held_out_residuals, noise)[0, 1] > 0.6
    assert model.held_out_r2 > 0.7 > 0 > model.refit(rng.permutation(y)).held_out_r2


def test_parameters_are_matched_by_name(mixed):
    def means(x, y):
        return pd.Series(y).groupby(x, sort=False).mean()

    high = mixed.z > 0
    model = cu.fit_model(high, mixed.y + 100 * high, fit=means, predict=lambda p, x: p.loc[x])
    assert (cu.bootstrap(model, n_resamples=50, rng=0).se < 2).all()
    rare = cu.fit_model(
        np.minimum(mixed.index, 2), mixed.y, fit=means, predict=lambda p, x: p.loc[x]
    )
    with pytest.raises(ValueError, match="returned the parameters"):
        cu.bootstrap(rare, n_resamples=50, rng=0)


def test_functions_that_change_their_arguments_do_no_harm(eight):
    def fit(x, y):
        y.sort()
        return {"top": y[-1]}

    model = cu.fit_model(eight.x, eight.y, fit=fit, predict=lambda p, x: 0 * x + p["top"])
    assert list(model.residuals) == list(eight.y - 15)


@pytest.mark.parametrize("scheme", ["residual", "wild"])
def test_fixed_x_schemes_have_their_known_spread(mixed, by_refitting, scheme):
    fit = cu.ols("y ~ x", mixed)
    x = mixed.x - mixed.x.mean()
    noise = fit.residuals if scheme == "wild" else fit.rmse
    boot = cu.bootstrap(by_refitting(fit), scheme=scheme, n_resamples=999, rng=0)
    assert boot.se.iloc[1] == approx(np.linalg.norm(x * noise) / (x @ x), rel=0.09)


@pytest.mark.parametrize("failure", [lambda: np.nan, lambda: 1 / 0])
def test_failures_are_counted_or_refused(mixed, failure):
    def model(every):
        calls = itertools.count(1)
        return cu.fit_model(
            mixed.x, mixed.y, predict=lambda b, x: b * x,
            fit=lambda x, y: x @ y / (x @ x) if next(calls) % every else failure(),
        )  # fmt: skip

    boot = cu.bootstrap(model(150), n_resamples=200, rng=0)
    test = cu.permutation_test(model(150), n_resamples=199, rng=0)
    assert (boot.failed, len(boot.draws), test.failed, test.pvalue) == (1, 199, 1, 2 / 200)
    for call in cu.bootstrap, cu.permutation_test, cu.cross_validate:
        with pytest.raises(ValueError, match=r"The first failure was \w+Error"):
            call(model(5))


def test_predictions_of_the_wrong_shape_are_refused(eight):
    with pytest.raises(ValueError, match="shape"):
        cu.fit_model(eight.x, eight.y, fit=lambda x, y: 1, predict=lambda b, x: np.outer(x, x))


def test_an_interrupt_abandons_the_remaining_work(request):
    # Python swallows an interrupt that lands in the garbage collector's callbacks.
    gc.disable()
    request.addfinalizer(gc.enable)
    started, release = [], threading.Event()

    def work(job):
        started.append(job)
        if job == 5:
            _thread.interrupt_main()
        release.wait(0.05)

    with pytest.raises(KeyboardInterrupt):
        batches.on_threads(work, range(1000), n_jobs=2)
    assert len(started) < 100
    assert batches.on_threads(abs, [-1, -2], n_jobs=2) == [1, 2]
