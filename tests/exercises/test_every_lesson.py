"""What must hold for every bank, and for the notebook that uses it."""

import shutil
from inspect import cleandoc
from pathlib import Path

import nbformat
import numpy as np
import pytest
from IPython.core.compilerop import CachingCompiler

from course_engine.checking.answers import has_nan
from course_tools import lessons
from course_utils.teaching import bank, trials
from course_utils.teaching.exercises import exercise, solved
from course_utils.teaching.records import Exercise, Quiz

NOTEBOOKS = {
    path.name[:2]: path for path in (Path(__file__).parents[2] / "notebooks").glob("[0-9]*.ipynb")
}
every_bank = pytest.mark.parametrize("lesson", bank.lessons())
every_notebook = pytest.mark.parametrize("lesson", sorted(NOTEBOOKS))
# nbval tests the figures. Drawing them again here would double the time that a lesson takes.
WITHOUT_PIXELS = """
import PIL.Image
import course_utils.figures

course_utils.figures.render = lambda figure: PIL.Image.new("RGB", (2, 2))
course_utils.figures.fingerprint = lambda figure: ""
"""


def define(code, record):
    """Run the code as a cell would, among the bank's imports."""
    names = dict(record.solution.__globals__)
    file = CachingCompiler().cache(code)
    exec(compile(code, file, "exec"), names)
    return names[record.function_name]


def with_other_draws(function, record):
    """The same function, meeting different random numbers."""
    if "rng" not in record.parameters:
        return function
    place, rng = record.parameters.index("rng"), np.random.default_rng(1)
    return lambda *arguments: function(*arguments[:place], rng, *arguments[place + 1 :])


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


@every_bank
def test_records_are_complete(lesson):
    exercises, quizzes = bank.exercises(lesson), bank.quizzes(lesson)
    names = [record.name for record in exercises + quizzes]
    assert len(set(names)) == len(names)
    assert all(name.startswith(f"{lesson}-") for name in names)
    assert len({record.function_name for record in exercises}) == len(exercises)
    for record in exercises:
        assert record.solution.__doc__, record.name
        assert min(len(record.hints), len(record.cases)) >= 2, record.name
        assert len({mistake.explanation for mistake in record.mistakes}) >= 2, record.name
    for record in quizzes:
        explanations = {option.explanation for option in record.options if option.explanation}
        assert len(explanations) == len(record.options) >= 3, record.name


@every_bank
def test_quizzes_cannot_be_guessed(lesson):
    quizzes = bank.quizzes(lesson)
    longest = []
    for record in quizzes:
        lengths = {key: len(" ".join(o.text.split())) for key, o in record.lettered.items()}
        if lengths.pop(record.key) > max(lengths.values()):
            longest.append(record.name)
    if len(quizzes) > 1:
        assert len({record.key for record in quizzes}) > 1
        assert len(longest) <= len(quizzes) / 2, longest


@every_bank
def test_untouched_stubs_are_not_attempted(lesson):
    for record in bank.exercises(lesson):
        card = exercise(record.name).check(define(record.stub, record))
        assert card.outcome == "not attempted", card


@every_bank
def test_solutions_pass_as_shown(lesson):
    for record in bank.exercises(lesson):
        for case in record.cases:
            trial = trials.run(record.solution, record, case)
            assert trial.error is None, record.name
            assert not any(item is None or has_nan(item) for item in trial.answers), record.name
        pasted = with_other_draws(define(record.solution_code, record), record)
        card = exercise(record.name).check(pasted)
        assert card.outcome == "correct", card


@every_bank
def test_each_mistake_gets_its_own_message(lesson):
    for record in bank.exercises(lesson):
        for mistake in record.mistakes:
            function = with_other_draws(mistake.function, record)
            # Wrapped, as the bug of a find-the-bug stub is, once the learner has edited it.
            card = exercise(record.name).check(lambda *arguments, f=function: f(*arguments))
            assert card.outcome == "wrong", (card, mistake.explanation)
            assert card.cause == cleandoc(mistake.explanation), (card, mistake.explanation)


@every_bank
def test_notebook_matches_its_records(lesson):
    notebook = nbformat.read(NOTEBOOKS[lesson], as_version=4)
    checks = tagged(notebook, "exercise-check")
    used = [bank.in_cell(Exercise, cell.source) for cell in checks]
    assert sorted(r.name for r in used) == sorted(r.name for r in bank.exercises(lesson))
    assert len(tagged(notebook, "exercise")) == len(used)
    for check, record in zip(checks, used, strict=True):
        place = notebook.cells.index(check)
        text, stub = notebook.cells[place - 2 : place]
        assert text in tagged(notebook, "exercise-text"), record.name
        assert stub in tagged(notebook, "exercise"), record.name
        assert stub.source == record.stub
        assert "".join(check.source.split()) == "".join(record.check_code.split())
    asked = [bank.in_cell(Quiz, cell.source).name for cell in tagged(notebook, "quiz")]
    assert sorted(asked) == sorted(record.name for record in bank.quizzes(lesson))
    assert any(f'cu.tally("{lesson}")' in cell.source for cell in notebook.cells)


@every_notebook
def test_solved_notebook_passes_every_check_and_quote(lesson, tmp_path):
    notebook = solved(nbformat.read(NOTEBOOKS[lesson], as_version=4))
    notebook.cells.insert(0, nbformat.v4.new_code_cell(WITHOUT_PIXELS))
    if (data := NOTEBOOKS[lesson].with_name("data")).is_dir():
        shutil.copytree(data, tmp_path / "data")
    wrong_quotes = lessons.run(notebook, tmp_path / NOTEBOOKS[lesson].name)
    assert not wrong_quotes, "\n".join(wrong_quotes)
    for cell in tagged(notebook, "exercise-check"):
        output = cell.outputs[-1]
        assert output.metadata.course_verdict.outcome == "correct", output.data["text/plain"]
