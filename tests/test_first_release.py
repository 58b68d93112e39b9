"""The notebooks that learners stored with release 0.1.0 still work.

first_release.json holds that release's code cells, exercise headings and solutions. It must never
be edited: learners' copies can't be.
"""

import ast
import json
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest
from IPython.core.formatters import DisplayFormatter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

from course_tools import lessons
from course_utils.teaching import bank
from course_utils.teaching.exercises import Verdict, cell_pairs
from course_utils.teaching.records import Exercise

RELEASE = json.loads(Path(__file__).with_name("first_release.json").read_bytes())
# The changelog's step for the two cells that make a claim about the default permutation test.
UPGRADED = ["cu.permutation_test(seven_fit", 'term, groups=gapminder["continent"], rng=16']


def stored(name, *, solved):
    """A notebook of that release, as it was handed out or with its exercises solved."""
    notebook = new_notebook()
    for cell in RELEASE[name]["cells"]:
        new = new_code_cell(cell["code"]) if "code" in cell else new_markdown_cell(cell["text"])
        new.id, new.metadata.tags = cell["id"], cell["tags"]
        notebook.cells.append(new)
    for stub, check in cell_pairs(notebook) if solved else []:
        stub.source = RELEASE[name]["solutions"][bank.names_in(Exercise, check.source)[0]]
    return notebook


@pytest.mark.parametrize("name", RELEASE)
def test_it_runs_to_the_end_and_its_answers_are_still_right(name, tmp_path, monkeypatch):
    # Most of a lesson's time goes into starting a kernel and making pixels, so both are left out.
    monkeypatch.setattr("course_engine.writing.pictures.render", lambda _: Image.new("RGB", (2, 2)))
    monkeypatch.chdir(tmp_path)
    variables, outcomes = {"__name__": "__main__", "display": print}, {}
    with plt.rc_context():
        for cell in stored(name, solved=True).cells:
            if cell.cell_type != "code":
                continue
            for call in UPGRADED:
                cell.source = cell.source.replace(f"{call})", f'{call}, statistic="robust")')
            tree = ast.parse(cell.source)
            last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else None
            exec(compile(tree, cell.id, "exec"), variables)
            if (
                last
                and (shown := eval(compile(ast.Expression(last), cell.id, "eval"), variables))
                is not None
            ):
                assert repr(shown) and DisplayFormatter().format(shown)[0]
                if isinstance(shown, Verdict):
                    outcomes[shown.exercise] = shown.outcome
    assert outcomes == dict.fromkeys(RELEASE[name]["solutions"], "correct")


def answers_in(path):
    pairs = cell_pairs(lessons.read(path))
    return {bank.in_cell(Exercise, check.source).name: stub.source for stub, check in pairs}


def test_fresh_copies_get_every_answer(tmp_path, course, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    for name in RELEASE:
        nbformat.write(stored(name, solved=True), tmp_path / name)
    assert "installed: 00, 01, 02" in course("start", tmp_path, "--copy-only")
    course("start", tmp_path, "--copy-only", *(f"--fresh={name}" for name in RELEASE))
    for name, old in RELEASE.items():
        fresh = answers_in(tmp_path / name.replace(".", "_fresh_1."))
        assert fresh == answers_in(lessons.lesson(name)) | old["solutions"]
        assert lessons.read(tmp_path / name).cells == stored(name, solved=True).cells
