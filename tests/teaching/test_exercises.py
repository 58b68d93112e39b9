import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import course_utils as cu
from course_engine.checking import watchdog
from course_utils.teaching import bank
from course_utils.teaching.exercises import Checker, solved
from course_utils.teaching.records import Mistake

RESIDUALS = bank.module("00").RESIDUALS
SLOPE = bank.module("00").SLOPE


def verdict(function, record=RESIDUALS):
    return repr(Checker(record).check(function))


def test_a_wrong_answer_shows_input_result_and_expectation():
    text = verdict(lambda x, y, a, b: y - a)
    assert "passed 1 of 3" in text
    assert "x = [1, 2, 3]" in text
    assert "Returned:  [3, 3, 8]" in text
    assert "Expected:  [1, -1, 2]" in text
    assert "likely cause" not in text


def test_a_caret_for_a_power_is_explained():
    assert "a power is `**`" in verdict(lambda x, y, intercept, slope: y ^ 2)


def test_an_error_points_at_the_learners_line():
    def attempt(x, y, intercept, slope):
        design = np.ones((2, 2))
        return np.linalg.solve(design, y)

    line = attempt.__code__.co_firstlineno + 2
    assert f"Line {line}:" in verdict(attempt)
    assert "return np.linalg.solve(design, y)" in verdict(attempt)
    assert "ValueError" in verdict(attempt)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda x, y, a, b: print(y - a - b * x), "prints but returns nothing"),
        (lambda x, y, a, b: None, "Is a `return` missing?"),
        (lambda x, y: y, "line_residuals(x, y, intercept, slope)"),
        (lambda x, y, a, b: (y - a - b * x)[:, None], "shape (3, 1), where 3 numbers"),
        (lambda x, y, a, b: np.log(-x), "not a number"),
        (lambda x, y, a, b: ..., "still to be filled in"),
        (lambda x, y, a, b: y - ..., "still to be filled in"),
        (np.ones(3), "not a function"),
    ],
)
def test_slips_are_named(answer, message):
    assert message in verdict(answer)


def test_rounding_is_named():
    assert "unrounded" in verdict(lambda x, y: round(np.polyfit(x, y, 1)[0], 4), SLOPE)


def test_a_gap_out_of_sight_is_located():
    record = replace(RESIDUALS, cases=[(np.arange(50.0), np.ones(50), 0, 0)])
    assert "`[49]`: 0, where 1" in verdict(lambda x, y, a, b: y * (x < 49), record)


def test_changing_the_inputs_harms_nothing():
    def in_place(x, y, a, b):
        y -= a + b * x
        return y

    record = replace(RESIDUALS, cases=[(np.ones(3), np.zeros(3), 1, 1)])
    assert verdict(in_place, record).startswith("✓")
    assert not record.cases[0][1].any()


def test_learner_text_stays_text():
    def attempt(x, y, a, b):
        print("<i>printed</i>")
        raise ValueError("<b>bold</b>")

    html = Checker(RESIDUALS).check(attempt)._repr_html_()
    assert "&lt;b&gt;bold" in html
    assert "<b>" not in html
    assert "<i>" not in html


def test_hints_come_one_at_a_time():
    shown = [cu.exercise("00-slope").hint() for _ in range(4)]
    assert [sum(hint in card.parts for hint in SLOPE.hints) for card in shown] == [1, 2, 3, 3]
    assert ".solution()" in repr(shown[-1])


def buggy_slope(
    x: np.ndarray,
    y: np.ndarray,
) -> float:
    """Return the slope."""

    # Sums of products.
    def total(values: np.ndarray) -> float:
        return np.sum(values)

    return total(x * y) / total(x * x)


def test_find_the_bug():
    def reformatted(x, y):
        def total(values):  # I wonder
            return np.sum(values)

        return total(x * y) / total(x * x)

    record = replace(SLOPE, start=buggy_slope)
    assert record.stub.startswith('def least_squares_slope(x, y):\n    """Return the slope."""')
    assert "# Sums of products.\n    def total(values):\n" in record.stub
    assert verdict(reformatted, record).startswith("○ Not attempted")
    assert "through the origin" in verdict(lambda x, y: x @ y / (x @ x), record)


def resample(values, rng):
    return rng.choice(values, size=len(values))


RESAMPLE = replace(
    RESIDUALS,
    solution=resample,
    cases=[([1.0, 2.0, 4.0, 8.0, 16.0],), (np.arange(30.0),)],
    measures={
        "number of distinct values": lambda answer, values: len(set(answer)),
        "mean": lambda answer, values: answer.mean(),
    },
    mistakes=[Mistake(lambda values, rng: rng.permutation(values), "No row repeats.")],
)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda v, rng: [v[int(rng.random() * len(v))] for _ in v], "✓"),
        (lambda v, rng: np.repeat(v, rng.multinomial(len(v), [1 / len(v)] * len(v))), "✓"),
        (lambda v, rng: rng.choice(v, len(v), replace=False), "No row repeats."),
        (lambda v, rng: v[rng.integers(len(v) - 1, size=len(v))], "Over 200 calls, the mean was"),
        (lambda v, rng: np.random.default_rng(1).choice(v, len(v)), "depends on a draw"),
        (lambda v, rng: rng.choice(v), "one number, where 5 numbers"),
        (lambda v, rng: v * np.nan, "not a number"),
    ],
)
def test_random_answers_are_judged_by_their_distribution(answer, message):
    assert message in verdict(answer, RESAMPLE)


def test_a_judge_accepts_other_answers_but_never_nan():
    record = replace(SLOPE, judge=lambda got, model, x, y: not abs(got - model) > 0.1, mistakes=[])
    assert verdict(lambda x, y: np.polyfit(x, y, 1)[0] + 0.05, record).startswith("✓")
    for value in (99, np.nan, None, "text"):
        assert verdict(lambda x, y, value=value: value, record).startswith("✗")


def test_faulty_records_are_refused():
    with pytest.raises(ValueError, match=r"tuple of \(x, y\)"):
        replace(SLOPE, cases=[([1, 2],)])
    with pytest.raises(ValueError, match="needs `measures`"):
        replace(RESAMPLE, measures={})


def test_solved_fills_in_a_copy():
    notebook = new_notebook(
        cells=[
            new_code_cell(SLOPE.stub, metadata={"tags": ["exercise"]}),
            new_code_cell(SLOPE.check_code, metadata={"tags": ["exercise-check"]}),
        ]
    )
    assert solved(notebook).cells[0].source == SLOPE.solution_code
    assert notebook.cells[0].source == SLOPE.stub
    with pytest.raises(ValueError, match="No cell tagged"):
        solved(new_notebook(cells=notebook.cells[1:]))


def in_a_notebook(code):
    """The function `answer`, defined among a lesson's variables."""
    names = {"np": np, "n": 30, "k": 2, "x": np.ones(3)}
    exec(code, names)
    return names["answer"]


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("def answer(x, y): return np.cov(x, y)[0, 1] / n / k", "reads `n` and `k` from"),
        ("def answer(x, y): return sum([y[i] / k for i in range(2)])", "reads `k` from"),
        ("def answer(x, y): return y[n]", "reads `n` from"),
        ("def answer(u, y): return np.polyfit(x, y, 1)[0]", "reads `x` from"),
        ("def mean(v): return sum(v) / n\ndef answer(x, y): return mean(y)", "reads `n` from"),
    ],
)
def test_a_variable_of_the_lesson_is_named(code, named):
    card = Checker(SLOPE).check(in_a_notebook(code))
    assert named in repr(card)
    assert (card.outcome, card.cause) == ("wrong", "It reads a variable from outside the function.")


def test_local_names_and_modules_are_not_outside_variables():
    assert "reads" not in verdict(in_a_notebook("def answer(x, y): n = 1; return np.e * n"), SLOPE)


def test_a_right_answer_may_read_a_constant_but_is_told():
    card = Checker(SLOPE).check(
        in_a_notebook("def answer(x, y): return np.polyfit(x, y, k - 1)[0]")
    )
    assert card.outcome == "correct"
    assert "reads `k`" in repr(card)


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "while True: print(np.mean(x))",
        "while True:\n        try: np.mean(x)\n        except Exception: pass",
        "import itertools; return (value for value in itertools.count())",
        "import time\n    while True: time.sleep(0.01)",
    ],
)
def test_a_loop_that_never_ends_is_stopped(monkeypatch, body):
    answer = in_a_notebook(f"def answer(x, y):\n    {body}")
    with monkeypatch.context() as patch:
        patch.setattr(watchdog, "PROCESSOR_SECONDS", 0.2)
        patch.setattr(watchdog, "CLOCK_SECONDS", 1)
        card = Checker(SLOPE).check(answer)
    assert card.cause == "It never finishes."
    assert "a loop that never ends" in repr(card)
    time.sleep(0.15)  # Nothing more may be raised once the check is over.
    assert Checker(SLOPE).check(SLOPE.solution).outcome == "correct"


def test_the_time_limit_is_for_each_call(monkeypatch):
    def work():
        start = time.process_time()
        while time.process_time() < start + 0.02:
            pass
        calls.append(1)

    calls = []
    monkeypatch.setattr(watchdog, "PROCESSOR_SECONDS", 0.2)
    watchdog.repeat(work, 20)
    assert len(calls) == 20


def test_rounding_never_hides_a_mistake():
    def solution(x, y):
        return x / y

    known = Mistake(lambda x, y: x / (y - 1), "The divisor is one too small.")
    record = replace(SLOPE, solution=solution, cases=[(10, 11), (19, 20)], mistakes=[known])
    assert "rounded" not in verdict(known.function, record)
    record = replace(record, cases=[(2.3, 24), (1, 3)], mistakes=[])  # 2.3 / 23 is 0.1 exactly.
    assert "rounded" not in verdict(known.function, record)


@pytest.mark.parametrize("values", [np.arange(4.0), pd.Series([1.0, np.nan]), {0: 1.0}])
def test_changed_arguments_are_refused_where_the_record_says_so(values):
    def solution(values):
        return len(values)

    def spoiling(values):
        values[0] = -1
        return len(values)

    record = replace(SLOPE, solution=solution, cases=[(values,)], mistakes=[])
    assert Checker(record).check(spoiling).outcome == "correct"
    record = replace(record, keeps_arguments=True)
    assert Checker(record).check(solution).outcome == "correct"
    assert Checker(record).check(spoiling).outcome == "wrong"
    assert "changes `values` in place" in verdict(spoiling, record)
