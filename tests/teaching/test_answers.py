from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy

from course_engine.checking.answers import plain, same, same_distribution, show


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (np.float32(0.1), 0.1),
        (Fraction(1, 3), 1 / 3),
        (sympy.Rational(1, 3), 1 / 3),
        (np.array([2.0]), 2),
        (3e-13, 0),
        (-np.inf, -np.inf),
        (pd.Series([1, 2], index=["b", "a"]), [1.0, 2.0]),
        ((n for n in (1, 2)), (1, 2)),
        (pd.DataFrame([[1, 2], [3, 4]]), [(1, 2), (3, 4)]),
        ([np.int8(1), [2, 3]], (1, np.array([2, 3]))),
        (np.array(["a", "b"]), ["a", "b"]),
        (np.str_("a"), "a"),
        ({"b": [2], "a": 1}, {"a": 1.0, "b": (2,)}),
        ([2, 1], {1, 2}),
        (["b", "a"], {"a", "b"}),
    ],
)
def test_the_container_does_not_matter(got, expected):
    assert same(plain(got), plain(expected), 1e-6)


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (1, [1, 1]),
        ([1, 1], 1),
        ([[1], [1]], [1, 1]),
        ([], 0),
        ([2, 1], [1, 2]),
        (np.nan, 0),
        (np.inf, 1e300),
        (None, 0),
        ([1, None], [1, 0]),
        ("1", 1),
        ("ab", ["a", "b"]),
        (1.0001, 1),
        ({"a": 1}, {"a": 1, "b": 2}),
        ([1, 1, 2], {1, 2}),
    ],
)
def test_near_things_are_not_the_same(got, expected):
    assert not same(plain(got), plain(expected), 1e-6)


@pytest.mark.parametrize("runs", [50, 200])
def test_one_distribution_is_not_told_from_itself(runs):
    rng, size = np.random.default_rng(0), (500, 2, runs)
    for pairs in (rng.normal(size=size), rng.exponential(size=size), rng.binomial(1, 0.03, size)):
        assert all(same_distribution(a, b, 1e-6) for a, b in pairs)


def test_centre_spread_and_wild_values_are_told_apart():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 200))
    for other in (a + 1, a * 3, a / 3, np.append(a[1:] + 4, 1e9), np.append(a[1:], np.nan)):
        assert not same_distribution(other, b, 1e-6)


def test_long_values_are_shown_short():
    assert show(np.arange(1000)) == "[0, 1, 2, 3, 4, … 1000 in all]"
    assert len(show(np.ones((500, 500)))) < 100


def test_a_table_shows_its_first_values():
    table = pd.DataFrame({"x": [0.1 + 0.2, np.nan, *range(998)], "kind": "a"})
    lines = [line.split() for line in show(table).splitlines()]
    assert lines[1:4] == [["x", "kind"], ["0", "0.3", "a"], ["1", "NaN", "a"]]
    assert lines[7:] == [["…", "1000", "rows", "in", "all"]]
