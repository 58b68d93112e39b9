"""Put into words how a learner's trial differs from the solution's."""

import traceback
from contextlib import suppress

import numpy as np

from course_engine.checking import source, watchdog
from course_engine.checking.answers import (
    ROUNDING,
    UNMEASURABLE,
    form,
    has_nan,
    same,
    same_form,
    show,
)
from course_utils.teaching import trials
from course_utils.teaching.cards import Verbatim
from course_utils.teaching.records import Exercise, Function
from course_utils.teaching.trials import Trial

Parts = list[str | Verbatim]
_ENDLESS = (
    f"Your function was still running after {watchdog.PROCESSOR_SECONDS} seconds, so the check "
    "stopped it. It probably has a loop that never ends. Look at each `while` loop: does every "
    "pass change the value that its condition tests?"
)


def describe(got: Trial, expected: Trial, record: Exercise, answer: Function) -> Parts:
    """The input, what came back, what was expected, and what can be said of the gap."""
    inputs = "\n".join(f"{name} = {show(value)}" for name, value in got.inputs.items())
    parts: Parts = [Verbatim(inputs, "Input")] if inputs else []
    if got.printed:
        lines = got.printed.splitlines()
        parts.append(Verbatim("\n".join(line[:200] for line in lines[:10]), "Printed"))
    if "ellipsis" in str(got.error) or any(item is Ellipsis for item in got.answers):
        parts.append("A blank `...` is still to be filled in.")
    if got.stopped:
        return [*parts, _ENDLESS]
    if got.error:
        return parts + _error(got.error, record, answer)
    # Of many runs, show one that returned nothing, if any did.
    mine = None if any(item is None for item in got.answers) else got.answers[0]
    right = expected.answers[0]
    example = "  (one of many right answers)" if record.measures or record.judge else ""
    parts += [Verbatim(show(mine), "Returned"), Verbatim(show(right) + example, "Expected")]
    if mine is None and got.printed:
        return [*parts, "Your function prints but returns nothing. Use `return` for the answer."]
    if mine is None:
        return [*parts, "Your function returned nothing. Is a `return` missing?"]
    if not same_form(mine, right) and not trials.in_form(got, expected):
        return [*parts, Verbatim(f"{form(mine)}, where {form(right)} should be", "Form")]
    if any(map(has_nan, got.answers)):
        return [
            *parts,
            "`nan` means *not a number*. Look for 0/0, or the root or log of a negative number.",
        ]
    if record.measures:
        return parts + _measures(got, expected, record)
    return parts if record.judge else parts + _first_difference(mine, right, record.tolerance)


def side_effects(answer: Function, got: list[Trial], *, passed: bool) -> dict[str, str]:
    """What the function uses or changes outside itself, as explanations under short labels."""
    found = {}
    if outside := source.outside_variables(answer):
        found["It reads a variable from outside the function."] = (
            f"Your function reads {_names(outside)} from the notebook, not from its own arguments. "
            + (
                "That worked here, but the answer would change if another cell changed the value."
                if passed
                else "The check uses other data than the lesson does, so a value from the "
                "notebook may not fit. Work out each value inside the function."
            )
        )
    if not passed and (changed := sorted({name for trial in got for name in trial.changed})):
        found["It changes its arguments."] = (
            f"Your function changes {_names(changed)} in place, so the code that called it loses "
            f"the original values. Work on a copy, such as `{changed[0]}.copy()`."
        )
    return found


def is_rounded(got: list[Trial], expected: list[Trial]) -> bool:
    """Whether every answer is the right one, rounded to the same number of decimals."""
    if any(trial.error for trial in got):
        return False
    pairs = [(a.answers[0], b.answers[0]) for a, b in zip(got, expected, strict=True)]
    return all(isinstance(right, np.ndarray) for _, right in pairs) and any(
        all(same(mine, np.array(right.astype(float).round(digits)), 0) for mine, right in pairs)
        for digits in range(1, 7)
    )


def _names(names: list[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)


def _error(error: BaseException, record: Exercise, answer: Function) -> Parts:
    """Point at the last line of the learner's own code that ran, not at numpy's insides."""
    message = Verbatim(f"{type(error).__name__}: {error}", "Error")
    file = getattr(getattr(answer, "__code__", None), "co_filename", None)
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    if own:
        caret = "bitwise_xor" in str(error) or "for ^" in str(error)
        advice = ["In Python a power is `**`, not `^`."] if caret else []
        return [Verbatim(own[-1].line or "", f"Line {own[-1].lineno}"), message, *advice]
    call = f"{record.function_name}({', '.join(record.parameters)})"
    return [message, f"The check calls your function as `{call}`. Keep those arguments."]


def _measures(got: Trial, expected: Trial, record: Exercise) -> Parts:
    runs = len(got.answers)
    if _constant(got) and not _constant(expected):
        return [
            f"All {runs} calls gave this same answer, but it should vary. "
            "Check that it depends on a draw from the `rng` that is passed in."
        ]
    parts: Parts = []
    with suppress(*UNMEASURABLE):
        for label, samples in trials.differences(got, expected, record).items():
            mine, right = (
                f"{sample.mean():.3g}"
                + (f" on average (SD {sample.std():.2g})" if sample.std() > ROUNDING else "")
                for sample in samples
            )
            over = f"Over {runs} calls, the" if runs > 1 else "The"
            parts.append(f"{over} {label} was {mine}. It should be {right}.")
    return parts


def _constant(trial: Trial) -> bool:
    return all(same(answer, trial.answers[0], 0) for answer in trial.answers)


def _first_difference(mine: object, right: object, tolerance: float) -> Parts:
    if not (isinstance(mine, np.ndarray) and isinstance(right, np.ndarray)):
        return []
    if right.size <= 10:  # It is shown whole, so the difference can be seen.
        return []
    places = np.argwhere(~np.isclose(mine, right, rtol=tolerance, atol=ROUNDING))
    return [
        f"The first difference is at `{place.tolist()}`: "
        f"{show(mine[*place])}, where {show(right[*place])} should be."
        for place in places[:1]
    ]
