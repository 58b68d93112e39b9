"""The records that describe an exercise or a quiz. All their prose is Markdown."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase
from textwrap import indent
from typing import Any

from numpy.typing import NDArray

from course_engine.checking import source

Array = NDArray[Any]
Function = Callable[..., Any]
BLANK = "...  # your code here"


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that people really give, and what to tell them."""

    function: Function
    explanation: str


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """Everything about one exercise. docs/instructors/exercises.md explains each field."""

    name: str
    title: str
    topic: str
    solution: Function
    why: str
    hints: Sequence[str]
    cases: Sequence[tuple[Any, ...]]
    mistakes: Sequence[Mistake]
    start: str | Function = BLANK
    tolerance: float = 1e-6
    measures: Mapping[str, Function] = field(default_factory=dict)
    runs: int = 200
    judge: Callable[..., bool] | None = None
    keeps_arguments: bool = False

    def __post_init__(self) -> None:
        given = [name for name in self.parameters if name != "rng"]
        if not self.cases or any(
            not isinstance(case, tuple) or len(case) != len(given) for case in self.cases
        ):
            raise ValueError(f"{self.name}: each case must be a tuple of ({', '.join(given)}).")
        if "rng" in self.parameters and not (self.measures or self.judge):
            raise ValueError(f"{self.name}: a random answer needs `measures` or a `judge`.")

    @property
    def function_name(self) -> str:
        """The name of the function that the learner writes."""
        return self.solution.__name__

    @property
    def parameters(self) -> list[str]:
        """The names of its arguments."""
        return list(inspect.signature(self.solution).parameters)

    @property
    def solution_code(self) -> str:
        """The solution, ready to paste over the stub."""
        return source.for_learner(self.solution, self.function_name)

    @property
    def stub(self) -> str:
        """The code that the learner starts from."""
        if callable(self.start):
            return source.for_learner(self.start, self.function_name)
        body = indent(inspect.cleandoc(self.start), "    ")
        return f"{source.heading(self.solution_code)}\n{body}"

    @property
    def check_code(self) -> str:
        """The cell that checks the learner's function."""
        return f'cu.exercise("{self.name}").check({self.function_name})'


@dataclass(frozen=True)
class Option:
    """One answer to a quiz, and why it is right or wrong."""

    text: str
    explanation: str
    correct: bool


def right(text: str, explanation: str) -> Option:
    """The right option."""
    return Option(text, explanation, correct=True)


def wrong(text: str, explanation: str) -> Option:
    """A wrong option."""
    return Option(text, explanation, correct=False)


@dataclass(frozen=True, kw_only=True)
class Quiz:
    """A question with exactly one right option. Options are shown in the order given."""

    name: str
    topic: str
    question: str
    options: Sequence[Option]

    def __post_init__(self) -> None:
        if sum(option.correct for option in self.options) != 1:
            raise ValueError(f"{self.name}: exactly one option must be right.")

    @property
    def lettered(self) -> dict[str, Option]:
        """The options by their letters: a, b, c and so on."""
        return dict(zip(ascii_lowercase, self.options, strict=False))

    @property
    def key(self) -> str:
        """The letter of the right option."""
        return next(letter for letter, option in self.lettered.items() if option.correct)
