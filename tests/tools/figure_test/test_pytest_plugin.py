"""The figure test from end to end: real nbval, outside the checkout, with no configuration."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from course_tools import lessons, refresh
from course_tools.figure_test import baseline

DOCS = Path(__file__).parents[3] / "docs" / "analysts" / "figures.md"
# Release 0.1.0 stored this notebook. Its suffix keeps pytest and `course refresh` away from it.
FIRST_RELEASE = Path(__file__).with_name("first_release.json")
SETUP = """
import numpy as np
x, y = np.random.default_rng(0).uniform(size=(2, 1000))

def draw(slope=2, nudge=0, label="Height", width=1):
    fig, ax = plt.subplots(figsize=(3, 2))
    ax.plot([0, 1], [0, slope], linewidth=width)
    ax.scatter(x, y + nudge * (np.arange(1000) == 500))
    ax.set(ylabel=label, ylim=(0, 3))
    return fig
"""
SHOW = 'cu.show(draw(), "a", alt="A line")'
EXPLORE = 'cu.explore(lambda s: draw(s), "b", alt="A line", s=(1, 3, 1, 2))'
# Each case is a cell, and an edit made to it after the refresh. Then the notebook is run and saved.
CASES = {
    "slope": (SHOW, "draw()", "draw(slope=2.04)"),
    "point": (SHOW, "draw()", "draw(nudge=0.01)"),
    "label": (SHOW, "draw()", "draw(label='<b>')"),
    "alt": (SHOW, "A line", "A curve"),
    "slider": (EXPLORE, "1, 2)", "1, 3)"),
    "new figure": ("pass", "pass", SHOW.replace('"a"', '"new"')),
    "plt.show": ("draw(); plt.show()", "", ""),
    "left untested": ("# NBVAL_IGNORE_OUTPUT\ndraw(); plt.show()", "", ""),
    "pixels only": (SHOW, "draw()", "draw(width=1.5)"),
    "same slider": (EXPLORE, "", ""),
    "unexecuted": (SHOW.replace('"a"', '"c"'), "", ""),
    "out of order": (SHOW, "", ""),
    "figure removed": (SHOW.replace('"a"', '"gone"'), "cu.show", "# cu.show"),
}


def run_all_and_save(notebook, path):
    lessons.run(notebook, path)
    nbformat.write(refresh.tidy(notebook), path)


def run_tests(folder, command):
    """pytest's report, and its message for each cell that failed, by notebook and cell."""
    command = [sys.executable, "-X", "utf8", "-m", *command.split()]
    report = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8").stdout
    assert re.search(r"\d+ failed, \d+ passed", report), report
    parts = re.split(r"_+ (\w+).ipynb::Cell (\d+) _+", report.partition("= warnings summary")[0])
    cells = zip(parts[1::3], map(int, parts[2::3]), strict=True)
    return report, dict(zip(cells, parts[3::3], strict=True))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("own")


@pytest.fixture(scope="module")
def failures(folder, write_notebook, course):
    """The message for each case that failed. The first cell is the recipe in the docs."""
    recipe = DOCS.read_text(encoding="utf-8").partition("## Test a figure of your own")[2]
    code = re.search(r"```python\n(.*?)```", recipe, re.DOTALL)[1]
    store, check = re.search(r"```sh\n(.*?)```", recipe, re.DOTALL)[1].splitlines()
    path = write_notebook(folder / "analysis.ipynb", code, SETUP, *(c[0] for c in CASES.values()))
    assert store == "course refresh analysis.ipynb"
    course("refresh", path)

    notebook = nbformat.read(path, 4)
    names = ["recipe", "setup", *CASES]
    for name, (source, old, new) in CASES.items():
        notebook.cells[names.index(name)].source = source.replace(old, new)
    run_all_and_save(notebook, path)
    notebook.cells[names.index("unexecuted")].update(execution_count=None, outputs=[])
    notebook.cells[names.index("out of order")].execution_count = 2
    nbformat.write(notebook, path)
    return {names[cell]: text for (_, cell), text in run_tests(folder, check)[1].items()}


def test_only_real_changes_fail_even_after_run_all_and_save(failures):
    assert set(failures) == set(CASES) - {"pixels only", "same slider", "left untested"}


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("slope", r"(?s)-\s+y: 0, 2\n.*\+\s+y: 0, 2\.04\n"),
        ("point", r"-\s+check .*\n\+\s+check "),
        ("label", r"(?s)-\s+y axis 'Height'.*\+\s+y axis '<b>'"),
        ("alt", r"\+alt 'A curve'"),
        ("slider", r"\+\s+y: 0, 3"),
        ("new figure", "Figure new is not approved"),
        ("plt.show", "Show it with cu.show"),
        ("unexecuted", "stored unexecuted. Run `course refresh"),
        ("out of order", r"stored out of order, \[2\] for \[14\]"),
        ("figure removed", "no longer shows .*gone"),
    ],
)
def test_a_failure_says_what_changed(failures, case, message):
    assert re.search(message, failures[case]), failures[case]


def test_a_failure_leaves_both_pictures_and_the_lines_that_differ(failures, folder):
    page = Path(re.search("side by side in (.*)", failures["label"])[1]).read_text("utf-8")
    approved = baseline.loads((folder / "analysis.figures.md").read_text("utf-8"))
    stored = baseline.figures_in(
        output
        for cell in nbformat.read(folder / "analysis.ipynb", 4).cells
        for output in cell.outputs
    )
    old, new = re.findall('base64,([^"]*)', page)
    assert approved["a.3"].picture == old != new == stored["a.3"].picture
    assert "<ins>+  y axis &#x27;&lt;b&gt;&#x27;" in page


def test_notebooks_of_the_first_release(tmp_path, course):
    for name in ("same", "changed", "saved", "refreshed"):
        shutil.copy(FIRST_RELEASE, tmp_path / f"{name}.ipynb")
    for name in ("changed", "saved"):
        notebook = nbformat.read(FIRST_RELEASE, 4)
        notebook.cells[0].source = notebook.cells[0].source.replace("12.0)", "12.0) * 1.01")
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")
    run_all_and_save(notebook, tmp_path / "saved.ipynb")
    course("refresh", tmp_path / "refreshed.ipynb")

    report, failures = run_tests(tmp_path, "pytest --nbval --nbval-current-env")
    assert {name: [n for failed, n in failures if failed == name] for name, _ in failures} == {
        "changed": [1, 2],
        "saved": [1, 2, 3],  # Saving it replaced the only fingerprints that it had.
        "refreshed": [3],  # This is the figure that is left on plt.show.
    }
    assert re.search(r"\+\s+x: 12 values, 0 to 11.11", failures["changed", 2])
    assert (tmp_path / "figure-failures" / "changed.slider.html").exists()
    assert "saved.figures.md is missing" in failures["saved", 1]
    assert re.search(r"(?s)warnings summary.*same.ipynb::Cell 3.*no test can check", report)


def test_the_kernels_settings_do_not_reach_later_tests(tmp_path, write_notebook):
    names = "{'COURSE_FIGURE_HOOK', 'COURSE_PROGRESS'}"
    write_notebook(tmp_path / "a.ipynb", f"import os; assert {names} <= set(os.environ)")
    later = f"import os\ndef test_later():\n    assert not {names} & set(os.environ)\n"
    (tmp_path / "test_later.py").write_text(later, "utf-8")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env"]
    clean = {name: value for name, value in os.environ.items() if not name.startswith("COURSE_")}
    assert b"2 passed" in subprocess.check_output(command, cwd=tmp_path, env=clean)
