"""Run a function on an exercise's inputs, and see whether it behaves like another."""

import io
import warnings
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from course_engine.checking import watchdog
from course_engine.checking.answers import (
    UNMEASURABLE,
    has_nan,
    plain,
    same,
    same_distribution,
    same_form,
)
from course_utils.teaching.records import Exercise, Function

_MOST_PRINTED = 2000  # An endless loop can print millions of characters.


@dataclass
class Trial:
    """What a function did on one case. A random exercise has one answer for each run."""

    inputs: dict[str, Any]
    answers: list[Any] = field(default_factory=list)
    error: BaseException | None = None
    printed: str = ""
    changed: set[str] = field(default_factory=set)  # The arguments that it changed in place.

    @property
    def stopped(self) -> bool:
        """Whether the function ran for too long."""
        return isinstance(self.error, watchdog.Stopped)


def run(function: Function, record: Exercise, case: tuple[Any, ...]) -> Trial:
    """Call the function on copies of the case, and keep what it returns, prints or raises."""
    names = [name for name in record.parameters if name != "rng"]
    trial = Trial({name: _as_input(value) for name, value in zip(names, case, strict=True)})
    parameters, rng = record.parameters, np.random.default_rng(0)

    def call() -> None:
        arguments = deepcopy(trial.inputs) | {"rng": rng}
        trial.answers.append(plain(function(*(arguments[name] for name in parameters))))
        trial.changed |= {name for name in names if _differs(arguments[name], trial.inputs[name])}

    with redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings(action="ignore"):
        try:
            watchdog.repeat(call, record.runs if "rng" in parameters and record.measures else 1)
        except (Exception, SystemExit, watchdog.Stopped) as error:
            trial.error = error
    trial.printed = printed.getvalue()[:_MOST_PRINTED]
    return trial


def agree(got: Trial, model: Trial, record: Exercise) -> bool:
    """Whether a trial matches the model's: the solution's, or a known mistake's."""
    if got.error or model.error:
        return repr(got.error) == repr(model.error)
    if record.keeps_arguments and got.changed != model.changed:
        return False
    if any(answer is None for answer in got.answers):
        return model.answers[0] is None
    if any(map(has_nan, got.answers)) and not any(map(has_nan, model.answers)):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            if record.judge:
                return bool(record.judge(got.answers[0], model.answers[0], *got.inputs.values()))
            if record.measures:
                return in_form(got, model) and not differences(got, model, record)
            return same(got.answers[0], model.answers[0], record.tolerance)
    except UNMEASURABLE:
        return False  # An answer so unlike the model's that it can't even be measured.


def in_form(got: Trial, model: Trial) -> bool:
    """Whether the answers have the model's kind and size, if that is the same on every run."""
    first = model.answers[0]
    fixed = all(same_form(answer, first) for answer in model.answers)
    return not fixed or all(same_form(answer, first) for answer in got.answers)


def differences(got: Trial, model: Trial, record: Exercise) -> dict[str, list[np.ndarray]]:
    """The measures on which two trials differ, each with its values in both."""
    found = {}
    for label, measure in record.measures.items():
        ours, theirs = (
            np.array([measure(answer, *trial.inputs.values()) for answer in trial.answers], float)
            for trial in (got, model)
        )
        if not same_distribution(ours, theirs, record.tolerance):
            found[label] = [ours, theirs]
    return found


def _differs(after: Any, before: Any) -> bool:
    """Whether a function has changed the array, table or list that it was given."""
    if isinstance(before, pd.DataFrame | pd.Series):
        return not before.equals(after)
    if isinstance(before, np.ndarray) and before.dtype != object:
        return after.shape != before.shape or after.tobytes() != before.tobytes()
    return isinstance(before, np.ndarray | list | dict | set) and repr(after) != repr(before)


def _as_input(value: Any) -> Any:
    """Records write arrays as lists, for short."""
    if isinstance(value, list) and isinstance(array := plain(value), np.ndarray):
        return array
    return value
