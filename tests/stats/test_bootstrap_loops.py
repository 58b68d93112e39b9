"""Every scheme as a plain draw–refit–count loop, fed the same random draws as the fast form."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import linalg, stats

import course_utils as cu
from course_engine import randomness
from course_engine.resampling import drift, stacks

B = 59  # They make one batch, whose generator the loops can make again.
SEED = 5
ROWS = np.arange(60)
SITES = np.minimum(ROWS % 13, 9)  # Ten groups of unequal size.
LENGTH = 7


def fitted(X, y):
    b = np.linalg.lstsq(X, y)[0]
    return b, y - X @ b


def leftover_matrix(X):
    return np.eye(len(X)) - X @ np.linalg.pinv(X)


def inflated(X, values, groups, power):
    """Each group's values, times its own part of I − H to the power −power."""
    result, M = np.zeros(values.shape), leftover_matrix(X)
    for group in np.unique(groups):
        rows = groups == group
        size, vectors = np.linalg.eigh(M[np.ix_(rows, rows)])
        vectors = vectors[:, size > 1e-9]
        result[rows] = vectors * size[size > 1e-9] ** -power @ vectors.T @ values[rows]
    return result


def classical(X, y, groups):
    return sm.OLS(y, X).fit().bse


def hc3(X, y, groups):
    return sm.OLS(y, X).fit(cov_type="HC3").bse


def clustered(X, y, groups):
    options = {"groups": groups, "use_correction": False}
    return sm.OLS(y, X).fit(cov_type="cluster", cov_kwds=options).bse


def leaving_out_groups(X, y, groups):
    b = fitted(X, y)[0]
    shifts = [fitted(X[groups != g], y[groups != g])[0] - b for g in np.unique(groups)]
    return np.linalg.norm(shifts, axis=0)


def over_all_blocks(X, y, groups):
    """Each row lies in LENGTH of the overlapping blocks, so the sum is divided by LENGTH."""
    scores = np.linalg.pinv(X).T * fitted(X, y)[1][:, None]
    sums = [scores[(start + np.arange(LENGTH)) % 60].sum(axis=0) for start in ROWS]
    return np.linalg.norm(sums, axis=0) / np.sqrt(LENGTH)


def autoregressive(X, y, groups):
    e, weights = fitted(X, y)[1], np.linalg.pinv(X)
    correlations = linalg.toeplitz((e[1:] @ e[:-1] / (e @ e)) ** ROWS)
    return np.sqrt(np.diag(weights @ correlations @ weights.T) * (e @ e) / (60 - X.shape[1]))


def pairs(X, y, rng):
    for rows in rng.integers(60, size=(B, 60)):
        yield X[rows], y[rows], None


def whole_groups(X, y, rng):
    for drawn in rng.integers(10, size=(B, 10)):
        parts = [ROWS[group == SITES] for group in drawn]
        rows = np.concatenate(parts)
        yield X[rows], y[rows], np.repeat(range(10), [len(part) for part in parts])


def blocks(X, y, rng):
    for starts in rng.integers(60, size=(B, 9)):
        rows = np.concatenate([start + np.arange(LENGTH) for start in starts])[:60] % 60
        yield X[rows], y[rows], ROWS // LENGTH


def residuals(X, y, rng):
    e = fitted(X, y)[1]
    pool = inflated(X, e, ROWS, 0.5)
    for rows in rng.integers(60, size=(B, 60)):
        yield X, y - e + pool[rows] - pool.mean(), None


def wild(X, y, rng, groups=ROWS):
    e = fitted(X, y)[1]
    noise = inflated(X, e, groups, 1)
    for signs in randomness.signs(rng, (B, groups.max() + 1)):
        yield X, y - e + signs[groups] * noise, groups


def wild_groups(X, y, rng):
    return wild(X, y, rng, SITES)


def sieve(X, y, rng):
    e = fitted(X, y)[1]
    sums = np.array([e[lag:] @ e[: 60 - lag] for lag in range(5)])
    fits = [np.linalg.solve(linalg.toeplitz(sums[:p]), sums[1 : p + 1]) for p in range(1, 5)]
    a = min(fits, key=lambda a: 60 * np.log(sums[0] - a @ sums[1 : len(a) + 1]) + 2 * len(a))

    def remembered(values, t):
        return sum(a[lag] * values[t - 1 - lag] for lag in range(min(len(a), t)))

    new = np.array([e[t] - remembered(e, t) for t in ROWS]) * np.sqrt(60 / (60 - X.shape[1]))
    for signs in randomness.signs(rng, (B, 60)):
        noise = np.zeros(60)
        for t in ROWS:
            noise[t] = remembered(noise, t) + signs[t] * new[t]
        yield X, y - e + noise, None


# The options, the resamples, the SE in the data and in a resample, and the df of the least q.
SCHEMES = {
    "pairs": ({"scheme": "pairs"}, pairs, hc3, hc3, None),
    "residual": ({"scheme": "residual"}, residuals, classical, classical, None),
    "wild": ({"scheme": "wild"}, wild, hc3, hc3, 57),
    "groups": ({"scheme": "pairs", "groups": SITES}, whole_groups, clustered, clustered, None),
    "wild groups": (
        {"scheme": "wild", "groups": SITES}, wild_groups, leaving_out_groups, leaving_out_groups, 9,
    ),
    "block": (
        {"scheme": "block", "block_length": LENGTH}, blocks, over_all_blocks, clustered, None,
    ),
    "sieve": ({"scheme": "sieve"}, sieve, autoregressive, autoregressive, None),
}  # fmt: skip


def by_loop(X, y, name):
    """The estimate, its SE, and the estimate and SE of every resample."""
    _, resamples, in_data, in_resample, _ = SCHEMES[name]
    each = [
        (fitted(*resample[:2])[0], in_resample(*resample))
        for resample in resamples(X, y, randomness.generator(SEED, 0))
    ]
    return fitted(X, y)[0], in_data(X, y, SITES), *map(np.array, zip(*each, strict=True))


@pytest.fixture
def fit(mixed):
    mixed["y"] += np.convolve(mixed.x**2, [0.1, 0, 0.1], "same")  # The sieve needs several lags.
    return cu.ols("y ~ x + z", mixed)


@pytest.mark.parametrize("name", SCHEMES)
def test_the_bootstrap_t(fit, name):
    options, *_, df = SCHEMES[name]
    b, se, draws, errors = by_loop(sm.add_constant(fit.design.X), fit.design.y, name)
    t = np.abs(draws - b) / errors
    boot = cu.bootstrap(fit, method="studentized", n_resamples=B, rng=SEED, **options)
    assert_allclose(boot.draws, draws, rtol=1e-8)
    for level, rank in (0.95, 57), (0.5, 30):
        q = np.maximum(np.sort(t, axis=0)[rank - 1], stats.t.isf((1 - level) / 2, df) if df else 0)
        assert_allclose(boot.interval(level).T, [b - q * se, b + q * se], rtol=1e-7)
    p = (np.sum(t >= np.abs(b) / se, axis=0) + 1) / (B + 1)
    assert_allclose(boot.p, np.maximum(p, 2 * stats.t.sf(np.abs(b) / se, df) if df else 0))


def test_pairs_without_the_table_of_products(fit, monkeypatch):
    tabled = cu.bootstrap(fit, n_resamples=B, rng=SEED).interval()
    monkeypatch.setattr(stacks, "MAX_TABLE", 0)
    assert_allclose(cu.bootstrap(fit, n_resamples=B, rng=SEED).interval(), tabled)


def bell_mccaffrey(X, y, groups, weights):
    """The variance matrix and df of the estimates weightsᵀy, with full n × n matrices."""
    adjusted, e, M = inflated(X, weights, groups, 0.5), fitted(X, y)[1], leftover_matrix(X)
    scores, columns = [], []
    for group in np.unique(groups):
        rows = groups == group
        share = np.sum(weights[rows] ** 2) / np.sum(weights**2)
        scores.append(e[rows] @ adjusted[rows] / np.sqrt(1 - share))
        columns.append(M[:, rows] @ adjusted[rows])
    eigenvalues = np.linalg.eigvalsh(np.hstack(columns).T @ np.hstack(columns))
    return np.transpose(scores) @ scores, eigenvalues.sum() ** 2 / np.sum(eigenvalues**2)


def drifting_noise(X, e, weights):
    """Each model's noise as a full matrix, and their average for the estimates weightsᵀy."""
    frequencies, df = np.pi * ROWS / 60, 60 - X.shape[1]
    cosines = np.cos(np.outer(frequencies, ROWS + 0.5))
    cosines /= np.linalg.norm(cosines, axis=1, keepdims=True)
    evidence, noises, chances = np.diag(cosines @ leftover_matrix(X) @ cosines.T), [], []
    for (rho, share), prior in zip(drift.MODELS, drift.PRIOR, strict=True):
        shape = share * (1 - rho**2) / abs(1 - rho * np.exp(1j * frequencies)) ** 2 + 1 - share
        variance = np.sum((cosines @ e) ** 2 / shape) / df
        noises.append(variance * cosines.T * shape @ cosines)
        chances.append(prior * np.prod((variance * shape) ** (-evidence / 2)))
    precisions = 1 / np.array([np.trace(weights.T @ noise @ weights) for noise in noises])
    mean, square = (np.average(precisions**power, weights=chances) for power in (1, 2))
    df = 2 * mean**2 / (square * (1 + 2 / df) - mean**2)
    return np.average(noises, axis=0, weights=chances * precisions), df


def of_innovations(X, y, weights):
    """The small-sample variance and df for a series, with the matrix that removes AR(1) noise."""
    e, M = fitted(X, y)[1], leftover_matrix(X)
    rho = e[1:] @ e[:-1] / (e @ e)
    whitening = np.eye(60) - (rho + (2 + 4 * rho) / 60) * np.eye(60, k=-1)
    g = np.linalg.solve(whitening.T, weights)
    adjusted = g / np.sqrt(np.diag(M))
    variance = np.sum((adjusted * (whitening @ e)) ** 2 / (1 - g**2 / (g @ g)))
    return variance, (g @ g) ** 2 / np.sum((M * np.outer(adjusted, adjusted)) ** 2)


def even_noise(X, y, name, weights):
    """The covariance matrix of the noise, and its df."""
    e, df = fitted(X, y)[1], 60 - X.shape[1]
    if "groups" in name:
        together, M = np.equal.outer(SITES, SITES), leftover_matrix(X)
        means = together / together.sum(axis=0)
        own = e @ (e - means @ e) / np.trace(M - M @ means)
        shared = (e @ means @ e - own * np.trace(M @ means)) / np.trace(M @ together)
        assert shared > 0
        return own * np.eye(60) + shared * together, df
    if name in ("block", "sieve"):
        return drifting_noise(X, e, weights)
    return np.eye(60) * (e @ e) / df, df


@pytest.mark.parametrize("name", SCHEMES)
def test_the_cautious_answers(fit, name):
    fit = fit.refit(fit.design.y + 2 * (SITES % 3))
    X, y, options = sm.add_constant(fit.design.X), fit.design.y, SCHEMES[name][0]
    b, se, draws, errors = by_loop(X, y, name)
    weights, even = np.linalg.pinv(X), np.empty(3)
    for j in range(3):
        noise, df = even_noise(X, y, name, weights[[j]].T)
        even[j] = stats.t.ppf(0.975, df) * np.sqrt(weights[j] @ noise @ weights[j])
    uneven = np.sort(np.abs(draws - b) / errors, axis=0)[56] * se
    if "wild" in name or "groups" in name:
        for j in range(3):
            V, df = bell_mccaffrey(X, y, SITES if "groups" in name else ROWS, weights[[j]].T)
            uneven[j] = max(uneven[j], stats.t.ppf(0.975, df) * np.sqrt(V.item()))
    if name in ("block", "sieve"):
        for j in range(3):
            V, df = of_innovations(X, y, weights[j])
            uneven[j] = max(uneven[j], stats.t.ppf(0.975, df) * np.sqrt(V))
    boot = cu.bootstrap(fit, method="cautious", n_resamples=B, rng=SEED, **options)
    assert_allclose(boot.answers().T, [b - even, b + even, b - uneven, b + uneven], rtol=1e-7)
    assert_allclose(boot.interval()["high"], b + np.maximum(even, uneven), rtol=1e-7)


@pytest.mark.parametrize("name", ["pairs", "wild", "groups", "wild groups"])
def test_a_joint_test(fit, name):
    fit = fit.refit(fit.residuals + 0.1 * fit.fitted + 2 * (SITES % 3))  # No p-value is extreme.
    tested = np.linalg.qr(fit.design.X - fit.design.X.mean(axis=0))[0]
    X, y = sm.add_constant(tested), fit.design.y
    b, se, draws, errors = (each[..., 1:] for each in by_loop(X, y, name))
    t = np.linalg.norm(draws - b, axis=1) / np.linalg.norm(errors, axis=1)
    each = [(np.sum(t >= np.linalg.norm(b) / np.linalg.norm(se)) + 1) / (B + 1)]
    noise, df = even_noise(X, y, name, tested)
    formulas = [(tested.T @ noise @ tested, df)]
    if name != "pairs":
        formulas.append(bell_mccaffrey(X, y, SITES if "groups" in name else ROWS, tested))
    for V, df in formulas:
        each.append(stats.f.sf(b @ b / V.trace(), V.trace() ** 2 / np.sum(V**2), df))
    boot = cu.bootstrap(fit, n_resamples=B, rng=SEED, **SCHEMES[name][0])
    assert_allclose(boot.joint_p(), max(each))
    assert 0.02 < max(each) < 0.98


def test_a_term_for_each_group(mixed):
    fit = cu.ols("y ~ x + z + C(firm)", mixed.assign(firm=SITES))
    X, y = sm.add_constant(fit.design.X), fit.design.y
    within = [1, 2]
    b, se, draws, errors = (each[..., within] for each in by_loop(X, y, "wild groups"))
    margin = np.sort(np.abs(draws - b) / errors, axis=0)[56] * se
    for i, j in enumerate(within):
        V, df = bell_mccaffrey(X, y, SITES, np.linalg.pinv(X)[[j]].T)
        margin[i] = max(margin[i], stats.t.ppf(0.975, df) * np.sqrt(V.item()))
    boot = cu.bootstrap(fit, groups="firm", n_resamples=B, rng=SEED)
    assert_allclose(boot.draws[["x", "z"]], draws)
    assert_allclose(boot.answers().loc[["x", "z"], "uneven_high"], b + margin)
    assert boot.scheme == "wild" and np.isinf(boot.interval().drop(["x", "z"])).all(axis=None)


@pytest.mark.parametrize("name", ["pairs", "groups", "block", "residual", "wild", "wild groups"])
def test_any_other_model(fit, by_refitting, name):
    model, rng = by_refitting(fit), randomness.generator(SEED, 0)
    X, y, noise = model.design.X, model.design.y, model.held_out_residuals
    if name == "residual":
        each = [(X, model.fitted + noise[r] - noise.mean()) for r in rng.integers(60, size=(B, 60))]
    elif "wild" in name:
        groups = SITES if "groups" in name else ROWS
        signs = randomness.signs(rng, (B, groups.max() + 1))
        each = [(X, model.fitted + row[groups] * noise) for row in signs]
    else:
        each = SCHEMES[name][1](X, y, rng)
    boot = cu.bootstrap(model, n_resamples=B, rng=SEED, **SCHEMES[name][0])
    assert_allclose(boot.draws, [fitted(*resample[:2])[0] for resample in each])
