import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import course_utils as cu
from course_tools import lessons
from course_utils.teaching import progress


@pytest.fixture(autouse=True)
def file(teachers_folder, monkeypatch):
    """The progress file, which is used only in a notebook."""
    monkeypatch.delenv(progress.PROGRESS_VARIABLE, raising=False)
    monkeypatch.setattr(progress, "get_ipython", object)
    return teachers_folder / progress.FILE_NAME


def test_the_tally_and_the_marks_survive_a_restart(fresh_kernel):
    cu.exercise("90-加倍").check(lambda x: 2 * x)
    for letter in "ab":
        cu.quiz("90-even").answer(letter)
    before = repr(cu.tally("90"))
    fresh_kernel()
    assert repr(cu.tally("90")) == before
    _, a, b, verdict = cu.quiz("90-even").widget().children
    assert "course-bad" in a._dom_classes and "course-good" in b._dom_classes
    assert "(b) is right" in verdict.value


def test_a_file_of_format_1_is_read(file):
    with closing(sqlite3.connect(file)) as database:
        database.executescript("""
            PRAGMA user_version = 1;
            CREATE TABLE progress (name TEXT PRIMARY KEY, history);
            INSERT INTO progress VALUES ('90-even', '{"right": true, "first_right": false,
              "hints": 0, "saw_solution": false, "needed_solution": false, "letters": "ab"}');
        """)
    assert "right after a wrong answer" in repr(cu.tally("90"))


def test_reading_writes_nothing(file):
    cu.tally("90")
    cu.quiz("90-even").widget()
    assert not file.exists()


WRITER = """
import sys
from course_utils.teaching import progress
progress.get_ipython = object
print(flush=True), input()
for number in range(40):
    with progress.changing(f"{sys.argv[1]}-{number}") as history:
        history.note(right=True)
"""


def test_two_notebooks_can_write_at_once():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name], **pipes) for name in "ab"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.flush()
    for writer in writers:
        writer.communicate()
    assert all(progress.history(f"{name}-{number}").right for name in "ab" for number in range(40))


@pytest.mark.parametrize("fault", ["newer release", "not a database"])
def test_a_file_that_cannot_be_used_is_reported_and_kept(file, fresh_kernel, fault):
    if fault == "newer release":
        with closing(sqlite3.connect(file)) as database:
            database.execute("PRAGMA user_version = 2")
    else:
        file.write_text("damaged " * 100)
    before = file.read_bytes()
    cu.quiz("90-even").answer("b")
    assert "1 of 1 quizzes right" in repr(cu.tally("90"))
    assert fault in repr(cu.tally("90"))
    assert file.read_bytes() == before

    file.unlink()
    cu.exercise("90-加倍").hint()
    fresh_kernel()
    assert "1 of 1 quizzes right" in repr(cu.tally("90"))


def test_refresh_and_nbval_neither_read_nor_change_it(file, course, write_notebook, monkeypatch):
    cu.quiz("90-even").answer("b")
    before = file.read_bytes()
    code = 'import os, course_utils as cu; os.chdir(".."); cu.exercise("90-加倍").hint()'
    path = write_notebook(file.with_name("90_回归.ipynb"), code, 'cu.tally("90")')
    course("refresh", path)
    assert "0 of 1 quizzes right" in lessons.read(path).cells[1].outputs[0].data["text/plain"]
    subprocess.run([sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env"], check=True)
    assert file.read_bytes() == before
