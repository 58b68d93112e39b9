"""Simulated studies for the calibration benchmark.

Each design is a function of a generator. It returns a fit, the term to judge, and the options that
an analyst would pass. The designs under POWER have an effect; in all the others it is zero.
"""

import numpy as np
from scipy.signal import lfilter

import course_utils as cu


def line(x, y):
    return cu.ols(x, y), "x1", {}


def two_groups(small, large):
    return np.repeat([1.0, 0.0], [small, large])


def noisy(make_x, sd=lambda x: 1, noise=lambda rng, n: rng.normal(size=n), effect=0):
    """y = noise × sd(x), plus an effect of this many true standard errors."""

    def design(rng):
        x = make_x(rng)
        slope = effect / np.linalg.norm(x - x.mean())
        return line(x, slope * x + sd(x) * noise(rng, len(x)))

    return design


def normal(n):
    return lambda rng: rng.normal(size=n)


def lognormal(n):
    return lambda rng: rng.lognormal(size=n)


def fixed(x):
    return lambda rng: x


def skewed(rng, n):
    return rng.exponential(size=n) - 1


def events(share):
    return lambda rng, n: rng.random(n) < share


def mostly_zero(rng, n):
    return (rng.random(n) < 0.15) * rng.lognormal(size=n)


def rare_events_differ(rng):
    x = two_groups(20, 480)
    return line(x, rng.random(500) < 0.03 + 0.27 * x)


def several_predictors(rng):
    X = rng.lognormal(size=(40, 5)) + rng.normal(size=(40, 1))
    return cu.ols(X, X[:, 1:].sum(axis=1) + np.abs(X[:, 0]) * rng.normal(size=40)), "x1", {}


def dummies(codes):
    return np.eye(codes.max() + 1)[codes][:, 1:]


def beside_levels(make_x, sd, sizes, effect=0):
    """The slope of x, in a model that also has a category with levels of these sizes."""

    def design(rng):
        x, levels = make_x(rng), dummies(rng.permutation(np.repeat(range(len(sizes)), sizes)))
        y = effect * x / np.linalg.norm(x - x.mean()) + sd(x) * rng.normal(size=len(x))
        return line(np.column_stack([x, levels]), y)

    return design


def blocked(blocks, effect=0):
    """Each block has one treated and one untreated plot. The effect is in standard errors."""

    def design(rng):
        x, block = np.tile([0, 1], blocks), np.repeat(range(blocks), 2)
        y = rng.normal(size=blocks)[block] + rng.normal(size=2 * blocks)
        return line(np.column_stack([x, dummies(block)]), y + effect * x * np.sqrt(2 / blocks))

    return design


def category(sizes, sds, effects=0):
    """A joint test of all the levels of a category."""

    def design(rng):
        level = np.repeat(range(len(sizes)), sizes)
        y = (effects + np.zeros(len(sizes)))[level] + np.array(sds)[level] * rng.normal(
            size=len(level)
        )
        return cu.ols(dummies(level), y), None, {}

    return design


def joint_uneven(rng):
    X = rng.lognormal(size=(50, 3))
    return cu.ols(X, X[:, 0] * rng.normal(size=50)), None, {}


def series(rng, n, correlation, count=()):
    return lfilter([1], [1, -correlation], rng.normal(size=(*count, n + 50)))[..., 50:]


def panel(sizes, correlation=0.8, slope_sd=0, own_terms=True, effect=0):
    """x and y are series within each group. The groups' own slopes vary about `effect`."""

    def design(rng):
        group = np.repeat(range(len(sizes)), sizes)
        x, noise = (np.concatenate([series(rng, n, correlation) for n in sizes]) for _ in "xy")
        slopes = effect + slope_sd * rng.normal(size=len(sizes))
        y = slopes[group] * x + noise + rng.normal(size=len(sizes))[group]
        X = np.column_stack([x, dummies(group)]) if own_terms else x
        return cu.ols(X, y), "x1", {"groups": group}

    return design


def treated_groups(
    sizes, treated, sd=1, effect=0, noise=lambda rng, n: rng.normal(size=n), term="x1"
):
    """Whole groups are treated at random. `sd` is that of the treated groups' shared noise."""

    def design(rng):
        group = np.repeat(range(len(sizes)), sizes)
        x = rng.permutation(two_groups(treated, len(sizes) - treated))
        shared = effect * x + np.where(x, sd, 1) * noise(rng, len(sizes))
        other = rng.normal(size=len(group))
        y = shared[group] + (term is not None) * other + rng.normal(size=len(group))
        return cu.ols(np.column_stack([x[group], other]), y), term, {"groups": group}

    return design


def paired(rng):
    """Twelve subjects who differ greatly, each measured without and with the treatment."""
    x, subject = np.tile([0, 1], 12), np.repeat(range(12), 2)
    y = 20 * rng.normal(size=12)[subject] + 3 * x / np.sqrt(6) + rng.normal(size=24)
    return cu.ols(x, y), "x1", {"groups": subject}


def in_time(n, correlation, terms, sd_after=1, independent_sd=0, effect=0, **options):
    """The first of the `terms` is judged. The law is in force for the last eighth of the months.

    Independent errors are added to the correlated noise, with `independent_sd` times its SD.
    """

    def design(rng):
        month = np.arange(n)
        law = month >= n - round(n * 23 / 192)
        columns = {
            "law": law,
            "half": month >= n / 2,
            "trend": month,
            "season": dummies(month % 12),
            "x": series(rng, n, correlation),
        }
        X = np.column_stack([columns[term] for term in terms.split()])
        y = series(rng, n, correlation) * np.where(law, sd_after, 1) + effect * X[:, 0]
        if independent_sd:
            y += independent_sd * rng.normal(size=n) / np.sqrt(1 - correlation**2)
        return cu.ols(X, y), "x1", options or {"time": month}

    return design


GEOMETRIC = np.geomspace(1, 100, 10)
UNEQUAL = [2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 40, 80]

INDEPENDENT = {
    "Normal, n = 10": noisy(normal(10)),
    "Normal, n = 50": noisy(normal(50)),
    "Noise SD abs(x), n = 20": noisy(normal(20), np.abs),
    "x geometric from 1 to 100, SD x, n = 10": noisy(fixed(GEOMETRIC), np.abs),
    "Lognormal x, SD x, n = 50": noisy(lognormal(50), np.abs),
    "Skewed noise with SD exp(x/2), n = 30": noisy(normal(30), lambda x: np.exp(x / 2), skewed),
    "Groups of 6 and 34, SDs 3 and 1": noisy(fixed(two_groups(6, 34)), lambda x: 1 + 2 * x),
    "Groups of 2 and 34, SDs 3 and 1": noisy(fixed(two_groups(2, 34)), lambda x: 1 + 2 * x),
    "Groups of 10 and 40, skewed, SDs 3 and 1": noisy(
        fixed(two_groups(10, 40)), lambda x: 1 + 2 * x, skewed
    ),
    "Groups of 20 and 480, 5% events": noisy(fixed(two_groups(20, 480)), noise=events(0.05)),
    "Groups of 20 and 480, lognormal y (σ 1.5)": noisy(
        fixed(two_groups(20, 480)), noise=lambda rng, n: rng.lognormal(0, 1.5, n)
    ),
    "Yes/no y, lognormal x, n = 60": noisy(lognormal(60), noise=events(0.15)),
    "y mostly zero, lognormal x, n = 100": noisy(lognormal(100), noise=mostly_zero),
    "Ties: x and y from 1 to 3, n = 12": noisy(
        fixed(np.arange(12) % 3), noise=lambda rng, n: rng.integers(3, size=n)
    ),
    "Five skewed predictors, SD abs(x), n = 40": several_predictors,
    "Beside levels of 1 and 3 rows, SD abs(x), n = 30": beside_levels(
        normal(30), np.abs, [26, 3, 1]
    ),
    "Beside a level of 2 rows, x geometric, SD x, n = 14": beside_levels(
        fixed(np.geomspace(1, 100, 14)), np.abs, [12, 2]
    ),
    "Eight blocks of two plots": blocked(8),
    "Joint: levels of 5, 15 and 40 rows, SDs 3, 2, 1": category([5, 15, 40], [3, 2, 1]),
    "Joint: levels of 10, 10, 30, 30 rows, SDs 3, 3, 1, 1": category(
        [10, 10, 30, 30], [3, 3, 1, 1]
    ),
    "Joint: three lognormal predictors, SD x, n = 50": joint_uneven,
}

GROUPED = {
    "Panel of 11 × 20, AR(0.8), a term per group": panel([20] * 11),
    "The same, with slopes that vary about zero": panel([20] * 11, slope_sd=0.5),
    "Panel of 12 groups with 2 to 80 rows, varying slopes": panel(UNEQUAL, slope_sd=0.5),
    "6 of 12 equal groups treated": treated_groups([10] * 12, 6),
    "6 of 12 groups with 2 to 80 rows treated": treated_groups(UNEQUAL, 6),
    "2 of 24 groups treated, with twice the SD": treated_groups([10] * 24, 2, sd=2),
    "10 of 40 groups treated, skewed": treated_groups([5] * 40, 10, noise=skewed),
    "Joint: a group's treatment and a row's predictor": treated_groups([10] * 12, 6, term=None),
}

SERIES = {
    "192 months, a law for the last 23, AR(0.5)": in_time(192, 0.5, "law"),
    "The same, beside a trend and seasons": in_time(192, 0.5, "law trend season"),
    "The same law, with twice the noise after it": in_time(192, 0.5, "law", sd_after=2),
    "48 months, one month's term, AR(0.5)": in_time(48, 0.5, "season"),
    "48 months, before and after, beside seasons, AR(0.5)": in_time(48, 0.5, "half season"),
    "48 months, a trend, AR(0.5)": in_time(48, 0.5, "trend"),
    "50 steps, x and noise AR(0.5)": in_time(50, 0.5, "x"),
    "50 steps, x and noise AR(0.8)": in_time(50, 0.8, "x"),
    "200 steps, x and noise AR(0.8)": in_time(200, 0.8, "x"),
    "200 steps, before and after, AR(0.8)": in_time(200, 0.8, "half"),
    "48 months, a law for the last 6, with three times the noise": in_time(48, 0.3, "law", 3),
    "120 months, before and after, AR(0.9) plus as much independent noise": in_time(
        120, 0.9, "half", independent_sd=1
    ),
    "240 months, a trend, AR(0.9) plus as much independent noise": in_time(
        240, 0.9, "trend", independent_sd=1
    ),
    "48 months, a trend, AR(0.9) plus as much independent noise": in_time(
        48, 0.9, "trend", independent_sd=1
    ),
    "50 steps, x and noise AR(0.8), block scheme": in_time(50, 0.8, "x", scheme="block"),
    "200 steps, before and after, AR(0.5), block scheme": in_time(200, 0.5, "half", scheme="block"),
}

POWER = {
    "3 SE, normal, n = 50": noisy(normal(50), effect=3),
    "3 SE, lognormal x, n = 30": noisy(lognormal(30), effect=3),
    "12 SE, lognormal x, n = 100": noisy(lognormal(100), effect=12),
    "Groups of 20 and 480, 30% against 3% events": rare_events_differ,
    "5 SE, six calibration standards": noisy(fixed(np.arange(6.0)), effect=5),
    "3 SE beside levels of 1 and 3 rows, n = 30": beside_levels(
        normal(30), lambda x: 1, [26, 3, 1], effect=3
    ),
    "3 SE, eight blocks of two plots": blocked(8, effect=3),
    "Joint: three levels of 20 rows, one higher by 1 SD": category([20] * 3, [1] * 3, [0, 0, 1]),
    "Panel of 11 × 20, AR(0.8), slope 0.4": panel([20] * 11, effect=0.4),
    "6 of 12 equal groups treated, effect 2": treated_groups([10] * 12, 6, effect=2),
    "6 of 12 groups with 2 to 80 rows treated, effect 3": treated_groups(UNEQUAL, 6, effect=3),
    "3 SE, twelve subjects measured twice": paired,
    "Series of 192 months, a law of effect 1.2, AR(0.5)": in_time(192, 0.5, "law", effect=1.2),
    "Series of 48 months, a trend of 3 SE, independent noise": in_time(
        48, 0, "trend", effect=0.031
    ),
    "Series of 100 steps, x and noise AR(0.8), slope 0.6": in_time(100, 0.8, "x", effect=0.6),
}
