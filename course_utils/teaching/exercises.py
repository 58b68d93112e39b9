"""Exercises that check a learner's function and say what went wrong."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from inspect import cleandoc
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from course_engine.checking import source
from course_utils.teaching import bank, feedback, progress, trials
from course_utils.teaching.cards import Card, Verbatim
from course_utils.teaching.records import Exercise, Function, Mistake

if TYPE_CHECKING:
    from nbformat import NotebookNode

Outcome = Literal["correct", "wrong", "not attempted"]
METADATA_KEY = "course_verdict"
_LOOKS = {
    "correct": ("good", "✓ Correct"),
    "wrong": ("bad", "✗ Not yet"),
    "not attempted": ("neutral", "○ Not attempted"),
}


@dataclass(frozen=True, repr=False, kw_only=True)
class Verdict(Card):
    """The result of a check: a card for the learner, with three fields for tools.

    Attributes
    ----------
    exercise : str
        The exercise's name.
    outcome : {"correct", "wrong", "not attempted"}
    cause : str
        Why a wrong answer is wrong, or "" if that is not known.
    """

    exercise: str
    outcome: Outcome
    cause: str = ""

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Store the three fields in the metadata of the cell's output."""
        fields = {"exercise": self.exercise, "outcome": self.outcome, "cause": self.cause}
        return {}, {METADATA_KEY: fields}


@dataclass(frozen=True, repr=False)
class Checker:
    """What `cu.exercise(name)` gives: `check`, `hint` and `solution`."""

    record: Exercise

    def __repr__(self) -> str:
        return (
            f"Exercise: {self.record.title}. "
            f"Add .check({self.record.function_name}), .hint() or .solution()."
        )

    def check(self, answer: Function) -> Verdict:
        """Try your function on several inputs.

        Parameters
        ----------
        answer : function
            Your function itself, with no brackets after its name.

        Returns
        -------
        Verdict
        """
        record = self.record
        if not callable(answer):
            advice = (
                "That is not a function. The check needs your function itself, with no brackets "
                "after its name. If you gave that name to something else, run the cell that "
                "defines the function again."
            )
            parts: feedback.Parts = [advice, Verbatim(record.check_code)]
            return self._verdict("wrong", parts, "It is not a function.")
        if source.untouched(answer, record.stub):
            task = "Correct" if callable(record.start) else "Complete"
            advice = f"{task} `{record.function_name}`, run its cell, then run this one again."
            return self._verdict("not attempted", [advice, self._help])
        verdict = self._test(answer)
        with progress.changing(record.name) as history:
            history.note(right=verdict.outcome == "correct")
        return verdict

    def hint(self) -> Card:
        """Show one more hint each time, from a nudge to nearly the answer."""
        hints = self.record.hints
        with progress.changing(self.record.name) as history:
            shown = history.hints = min(history.hints + 1, len(hints))
        more = (
            "*Run this again for another hint.*"
            if shown < len(hints)
            else f'*Still stuck?* `cu.exercise("{self.record.name}").solution()`'
        )
        return Card("neutral", f"Hint {shown} of {len(hints)}", [*hints[:shown], more])

    def solution(self) -> Card:
        """Show a solution, and why it works."""
        record = self.record
        with progress.changing(record.name) as history:
            history.saw_solution = True
        parts: feedback.Parts = [Verbatim(record.solution_code), record.why]
        return Card("neutral", f"Solution: {record.title}", parts)

    @property
    def _help(self) -> str:
        return f'For a hint, run `cu.exercise("{self.record.name}").hint()`.'

    def _verdict(self, outcome: Outcome, parts: feedback.Parts, cause: str = "") -> Verdict:
        tone, mark = _LOOKS[outcome]
        heading = f"{mark}: {self.record.title}"
        return Verdict(
            tone, heading, parts, exercise=self.record.name, outcome=outcome, cause=cause
        )

    def _test(self, answer: Function) -> Verdict:
        """Run the answer and the solution on every case, and compare them."""
        record, got = self.record, []
        expected = [trials.run(record.solution, record, case) for case in record.cases]
        for case, model in zip(record.cases, expected, strict=True):
            got.append(trials.run(answer, record, case))
            if got[-1].stopped:  # The other cases would only make the learner wait longer.
                effects = feedback.side_effects(answer, got, passed=False)
                parts = [*feedback.describe(got[-1], model, record, answer), *effects.values()]
                return self._verdict("wrong", [*parts, self._help], "It never finishes.")

        pairs = zip(got, expected, strict=True)
        failed = [pair for pair in pairs if not trials.agree(*pair, record)]
        effects = feedback.side_effects(answer, got, passed=not failed)
        if not failed:
            passed = f"Your function passed all {len(got)} tests."
            return self._verdict("correct", [passed, record.why, *effects.values()])

        parts = [
            f"Your function passed {len(got) - len(failed)} of {len(got)} tests. This one failed:",
            *feedback.describe(*failed[0], record, answer),
            *effects.values(),
        ]
        error = failed[0][0].error
        cause = next(iter(effects), f"It raises {type(error).__name__}." if error else "")
        if mistake := self._recognise(got):
            cause = cleandoc(mistake.explanation)
            parts.append(f"**The likely cause.** {cause}")
        elif not effects and feedback.is_rounded(got, expected):
            cause = "That is the right answer, rounded. Return it unrounded."
            parts.append(cause)
        return self._verdict("wrong", [*parts, self._help], cause)

    def _recognise(self, got: list[trials.Trial]) -> Mistake | None:
        """The known mistake that behaves as the learner's function did, on every case."""
        record = self.record
        for mistake in record.mistakes:
            if all(
                trials.agree(trial, trials.run(mistake.function, record, case), record)
                for trial, case in zip(got, record.cases, strict=True)
            ):
                return mistake
        return None


def exercise(name: str) -> Checker:
    """The exercise of this name, with `check(function)`, `hint()` and `solution()`.

    Parameters
    ----------
    name : str
        The name that the lesson gives, such as "00-residuals".

    Returns
    -------
    Checker

    Examples
    --------
    >>> exercise("00-residuals").check(lambda x, y, a, b: y - a - b * x).heading
    '✓ Correct: Residuals of a line'
    """
    return Checker(bank.find(Exercise, name))


def cell_pairs(notebook: "NotebookNode") -> Iterator[tuple["NotebookNode", "NotebookNode"]]:
    """Each cell tagged `exercise`, with the next cell tagged `exercise-check`."""
    stub = None
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if "exercise" in tags:
            stub = cell
        elif "exercise-check" in tags:
            if stub is None:
                raise ValueError(f"No cell tagged 'exercise' comes before {cell.source!r}.")
            yield stub, cell
            stub = None


def solved(notebook: "NotebookNode", folder: Path | None = None) -> "NotebookNode":
    """A copy of a lesson with each stub replaced by its solution. Run it to renew its outputs."""
    result = deepcopy(notebook)
    for stub, check in cell_pairs(result):
        stub.source = bank.in_cell(Exercise, check.source, folder).solution_code
        check.outputs, check.execution_count = [], None
    return result
