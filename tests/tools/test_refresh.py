import json

import nbformat
import pytest

from course_tools.figure_test import baseline

EXPLORE = """
import matplotlib.pyplot as plt, course_utils as cu
cu.explore(lambda n: plt.subplots(figsize=(2, 2))[1], "a", alt="Empty axes", n=[1, 2])
"""


def test_it_stores_a_clean_run_and_a_second_changes_no_byte(tmp_path, write_notebook, course):
    printing = "print('a', flush=True); print('b')"
    path = write_notebook(tmp_path / "a.ipynb", EXPLORE, printing)
    notebook = nbformat.read(path, 4)
    notebook.metadata.kernelspec = {"name": "elsewhere", "display_name": "Elsewhere"}
    notebook.metadata.widgets = {}
    notebook.cells[0].metadata = {"execution": {"shell.execute_reply": "noon"}, "tags": ["mine"]}
    nbformat.write(notebook, path)

    assert "Rewrote" in course("refresh", path)
    first = path.read_bytes()
    assert "Unchanged" in course("refresh", tmp_path)
    assert path.read_bytes() == first
    assert sorted(tmp_path.iterdir()) == [tmp_path / "a.figures.md", path]

    figure, text = nbformat.read(path, 4).cells
    assert [set(out.data) for out in figure.outputs] == [{"image/png", "text/html", "text/plain"}]
    assert figure.metadata == {"tags": ["mine"]}
    assert [output.text for output in text.outputs] == ["a\nb\n"]
    assert not any(
        word in json.dumps(json.loads(first)["metadata"]) for word in ("version", "widg")
    )


def test_a_failing_notebook_is_untouched_and_the_rest_go_on(tmp_path, write_notebook, course):
    bad = write_notebook(tmp_path / "a.ipynb", "1 / 0")
    write_notebook(tmp_path / "b.ipynb", "open('b.ipynb', 'a').write(' ')")
    good = write_notebook(tmp_path / "c.ipynb", "6 * 7")
    before = bad.read_bytes()
    report = course("refresh", tmp_path, status=1)
    assert "ZeroDivisionError" in report
    assert "b.ipynb was edited while it ran" in report
    assert bad.read_bytes() == before
    assert nbformat.read(good, 4).cells[0].outputs[0].data["text/plain"] == "42"


@pytest.mark.parametrize("content", ["not JSON", "[]", "{}"])
def test_a_file_that_is_no_notebook_is_refused(tmp_path, course, content):
    (tmp_path / "a.ipynb").write_text(content)
    assert "can't be read as a notebook" in course("refresh", tmp_path / "a.ipynb", status=1)


def test_it_names_what_it_approves_and_keeps_a_file_that_is_not_a_baseline(
    tmp_path, write_notebook, course
):
    path, file = write_notebook(tmp_path / "a.ipynb", EXPLORE), tmp_path / "a.figures.md"
    file.write_bytes(b"My notes on the figures")
    assert "is in the way" in course("refresh", path, status=1)
    assert file.read_bytes() == b"My notes on the figures"

    earlier = baseline.Shown("alt 'Something else'", "AA==")
    file.write_bytes(baseline.dumps({"a": earlier, "b": earlier}).encode())
    report = course("refresh", path)
    assert "Approved a change to the figure a\nDropped the figure b" in report
    assert list(baseline.loads(file.read_text("utf-8"))) == ["a"]
