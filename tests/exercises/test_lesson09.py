"""Lesson 09's solutions against independent references, and its checks against other answers."""

import math
import re

import nbformat
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import course_utils as cu
from course_utils.folders import course_folder
from course_utils.teaching import bank

lesson09 = bank.module("09")
KNOWN = lesson09.CONCLUSION.cases[0][0]


@pytest.mark.parametrize(("n", "level"), [(9, 0.8), (10, 0.75), (39, 0.95), (6, 0.5)])
def test_margin_is_the_smallest_that_covers_the_level(n, level):
    # Each of n + 1 errors takes its turn as the new one.
    errors = np.random.default_rng(n).normal(size=n + 1)
    covered = sum(
        abs(errors[i]) <= lesson09.margin_of_error(np.delete(errors, i), level)
        for i in range(n + 1)
    )
    assert covered - 1 < level * (n + 1) <= covered


def refitted_errors(x, y):
    lines = [stats.linregress(np.delete(x, i), np.delete(y, i)) for i in range(len(x))]
    return [y[i] - line.intercept - line.slope * x[i] for i, line in enumerate(lines)]


def judged_by_statsmodels(birds, flipper, mass):
    new = pd.DataFrame({"flipper": [flipper]})
    prediction = smf.ols("mass ~ flipper", birds).fit().get_prediction(new)
    low, high = prediction.conf_int(obs=True)[0]
    if not birds["flipper"].min() <= flipper <= birds["flipper"].max():
        return prediction.predicted_mean[0], "cannot tell"
    return prediction.predicted_mean[0], "usual" if low < mass < high else "unusual"


def judged_with(level=0.95, band=False):
    def answer(birds, flipper, mass):
        fit, new = cu.ols("mass ~ flipper", birds), pd.DataFrame({"flipper": [flipper]})
        interval = fit.prediction_interval(new, level).iloc[0]
        ends = cu.bootstrap(fit, n_resamples=199, rng=0).band(new).iloc[0] if band else interval
        conclusion = "usual" if ends["low"] <= mass <= ends["high"] else "unusual"
        return [fit.predict(new), "cannot tell" if interval["extrapolated"] else conclusion]

    return answer


RIGHT = [
    ("09-margin", lambda e, level: sorted(map(abs, e))[math.ceil(level * (len(e) + 1)) - 1]),
    ("09-margin", lambda e, level: np.quantile([*abs(e), np.inf], level, method="inverted_cdf")),
    ("09-conclusion", judged_by_statsmodels),
    ("09-conclusion", judged_with()),
    ("09-held-out", refitted_errors),
    ("09-changes", lambda x, y: stats.linregress(x[1:] - x[:-1], y[1:] - y[:-1]).slope),
    ("09-changes", lambda x, y: cu.ols(np.diff(x), np.diff(y)).coef["x1"]),
]

# Each wrong answer comes with words from the cause that it should be given, if it has one.
WRONG = [
    ("09-margin", lambda e, level: np.sort(abs(e))[math.ceil(level * (len(e) + 1))], "from 0"),
    ("09-margin", lambda e, level: np.sort(abs(e))[int(level * (len(e) + 1)) - 1], "down"),
    ("09-margin", lambda e, level: np.percentile(abs(e), 100 * level), "percentile"),
    ("09-margin", lambda e, level: np.sort(abs(e))[round(level * (len(e) + 1)) - 1], None),
    ("09-margin", lambda e, level: np.sort(abs(e))[int(level * len(e))], None),
    ("09-margin", lambda e, level: abs(e)[math.ceil(level * (len(e) + 1)) - 1], None),
    ("09-conclusion", judged_with(band=True), "confidence band"),
    ("09-conclusion", judged_with(level=0.9), None),
    ("09-conclusion", judged_with(level=0.99), None),
    ("09-held-out", lambda x, y: cu.ols(x, y).residuals / 1 - cu.ols(x, y).leverage, "brackets"),
    ("09-held-out", lambda x, y: cu.ols(x, y).residuals / cu.ols(x, y).leverage, None),
    ("09-changes", lambda x, y: cu.ols(np.diff(x), np.diff(y)).coef.iloc[0], "intercept"),
    ("09-changes", lambda x, y: np.mean(np.diff(y) / np.diff(x)), None),
    (
        "09-changes",
        lambda x, y: np.polyfit(np.diff(x, prepend=0), np.diff(y, prepend=0), 1)[0],
        None,
    ),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_written_in_other_ways_pass(assert_passes, name, answer):
    assert_passes(name, answer)


@pytest.mark.parametrize(("name", "answer", "cause"), WRONG)
def test_wrong_answers_are_refused(assert_refused, name, answer, cause):
    assert_refused(name, answer, cause)


def test_the_model_sentences_describe_the_three_birds():
    answers = [lesson09.judge_bird(*case) for case in lesson09.CONCLUSION.cases[:3]]
    assert [conclusion for _, conclusion in answers] == ["usual", "unusual", "cannot tell"]
    assert answers[0][0] > 3500
    assert f"{round(answers[1][0] - 4000, -2):,.0f} g" in " ".join(lesson09.CONCLUSION.why.split())


def test_the_statsmodels_lines_in_the_text_agree_with_the_helper():
    notebook = nbformat.read(course_folder() / "09_new_cases.ipynb", as_version=4)
    text = "\n".join(cell.source for cell in notebook.cells)
    first, last = re.search(r"```python\n(import statsmodels.*?)\n\n(.*?)\n```", text).groups()
    names = {"known": KNOWN, "escaped": pd.DataFrame({"flipper": [210]})}
    exec(first, names)
    theirs = eval(last, names).iloc[0]
    fit = cu.ols("mass ~ flipper", KNOWN)
    for ours, kind in [
        (fit.prediction_interval(names["escaped"]), "obs"),
        (cu.bootstrap(fit, rng=0).band(names["escaped"]), "mean"),
    ]:
        expected = theirs[[f"{kind}_ci_lower", f"{kind}_ci_upper"]].tolist()
        assert ours[["low", "high"]].iloc[0].tolist() == pytest.approx(expected, abs=15)
