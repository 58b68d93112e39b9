"""The process that runs one notebook's answers. It writes a line as soon as each is checked."""

import ast
import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from course_engine.checking import watchdog
from course_tools.marking import statements
from course_tools.marking.statements import Statement
from course_utils.teaching import bank
from course_utils.teaching.exercises import Checker
from course_utils.teaching.records import Exercise


def check_all(sources: list[str], records: list[Exercise]) -> Iterator[tuple[str, str, str]]:
    """Each exercise's name, outcome and cause, as a run from the top would give them."""
    program: list[Statement] = []
    unreadable = ""
    for number, source in enumerate(sources):
        try:
            program += statements.parse(source, f"cell {number}")
        except (SyntaxError, ValueError):
            unreadable += source + "\n"

    answers = sorted(((*_locate(r, program), r) for r in records), key=lambda answer: answer[0])
    wanted = {name for _, expression, _ in answers for name in statements.names(expression)[0]}
    waiting = sorted(statements.needed_for(wanted, program))
    variables: dict[str, Any] = {"__name__": "__main__", "display": print}
    for position, expression, record in answers:
        while waiting and waiting[0] <= position:
            # A student would go on to the next cell after an error, and so does this.
            with suppress(Exception, SystemExit, watchdog.Stopped):
                watchdog.repeat(partial(program[waiting.pop(0)].run, variables), 1)
        try:
            answer = eval(ast.unparse(expression), variables)
        except Exception:
            outcome, cause = "not attempted", ""
        else:
            verdict = Checker(record).check(answer)
            outcome, cause = verdict.outcome, verdict.cause
        if outcome == "not attempted" and re.search(rf"def +{record.function_name}\b", unreadable):
            outcome, cause = "wrong", "It has a syntax error."
        yield record.name, outcome, cause


def _locate(record: Exercise, program: list[Statement]) -> tuple[int, ast.expr]:
    """Where to check an exercise, and what the student passes to its check.

    That is at the last check, or at the function's last definition if that comes later.
    """
    position, answer = -1, ast.parse(record.function_name, mode="eval").body
    for place, statement in enumerate(program):
        match statement.node:
            case ast.Expr(
                ast.Call(
                    ast.Attribute(ast.Call(args=[ast.Constant(record.name)]), "check"), [given]
                )
            ):
                position, answer = place, given
        if isinstance(answer, ast.Name) and answer.id in statement.defines:
            position = place
    return position, answer


def main(job: Path, results: Path) -> None:
    """Check the exercises that the file `job` lists."""
    sources, names, folder = json.loads(job.read_text())
    records = [bank.find(Exercise, name, Path(folder)) for name in names]
    with results.open("a") as file:
        for result in check_all(sources, records):
            print(json.dumps(result), file=file, flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
