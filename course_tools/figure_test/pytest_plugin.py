"""Additions to nbval, which test each figure against the notebook's baseline file.

pytest loads them wherever this package is installed. They apply to notebooks that use
`course_utils`, and leave all others alone. nbval has no interface for plugins, so this file reads
the attributes of its test items; pyproject.toml bounds its version, and the tests run it for real.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import pytest

from course_engine.protocol import REPEATABLE
from course_tools.figure_test import baseline, hook

_FAILURES = "figure-failures"  # the folder for the pictures of figures that have changed
_FINGERPRINT = r"(?s)\A(Figure [\w-]+)\nalt .*"


@dataclass
class _Notebook:
    cells: list[Any]  # the code cells, as they are stored
    first_release: bool  # It has no baseline file, and its outputs hold the fingerprints of 0.1.0.
    approved: dict[str, baseline.Shown]
    fault: str = ""  # why there are no approved figures


_NOTEBOOK = pytest.StashKey[_Notebook | None]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: Any) -> Any:
    """Set the environment while nbval starts the notebook's kernel, and for no other test."""
    if type(item).__name__ != "IPyNbCell":
        return (yield)
    if _NOTEBOOK not in item.parent.stash:
        item.parent.stash[_NOTEBOOK] = _read(item.parent.nb, item.path)
    notebook = item.parent.stash[_NOTEBOOK]
    old = notebook and notebook.first_release
    settings = REPEATABLE | hook("as_in_first_release" if old else "fingerprinted")
    with pytest.MonkeyPatch.context() as patch:
        for variable, value in settings.items():
            patch.setenv(variable, value)
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: Any) -> Any:
    """Let nbval run the cell and compare its text, and add the faults of its figures."""
    notebook = item.parent.stash.get(_NOTEBOOK, None) if item.parent else None
    if not notebook:
        return (yield)
    item.parent.sanitize_patterns.update({baseline.PIXELS: "<img", _FINGERPRINT: r"\1"})
    if not item.options["check"]:
        return (yield)
    try:
        result = yield
    except Exception as error:
        if str(error) == "Cell outputs differ" and (faults := _figure_faults(item, notebook)):
            others = "" if notebook.first_release else getattr(error, "inner_traceback", "")
            item.raise_cell_error("\n\n".join(faults), others)
        raise
    if faults := _order_faults(item, notebook) or _figure_faults(item, notebook):
        item.raise_cell_error("\n\n".join(faults))
    return result


def _read(stored: Any, path: Path) -> _Notebook | None:
    cells = [cell for cell in stored.cells if cell.cell_type == "code"]
    figures, file = _stored_figures(cells), baseline.path_for(path)
    if not (figures or file.exists() or any("course_utils" in cell.source for cell in cells)):
        return None
    if not file.exists():
        old = not any(figure.fingerprint.startswith("alt ") for figure in figures.values())
        return _Notebook(cells, old, {}, f"{file.name} is missing")
    try:
        return _Notebook(cells, False, baseline.loads(file.read_text("utf-8")))
    except (OSError, ValueError) as error:
        return _Notebook(cells, False, {}, f"{file.name} can't be read: {error}")


def _stored_figures(cells: list[Any]) -> dict[str, baseline.Shown]:
    return baseline.figures_in(output for cell in cells for output in cell.outputs)


def _order_faults(item: Any, notebook: _Notebook) -> list[str]:
    """nbval runs an unexecuted cell but compares nothing, so it would pass whatever it drew."""
    expected = sum(bool(cell.source.strip()) for cell in notebook.cells[: item.cell_num + 1])
    stored = item.cell.execution_count
    if stored == expected or not (item.parent.compare_outputs and item.cell.source.strip()):
        return []
    fault = "unexecuted" if stored is None else f"out of order, [{stored}] for [{expected}]"
    return [f"This cell was stored {fault}. Run `course refresh {item.path.name}`."]


def _figure_faults(item: Any, notebook: _Notebook) -> list[str]:
    refresh = f"run `course refresh {item.path.name}`"
    stored = _stored_figures(notebook.cells)
    approved = stored if notebook.first_release else notebook.approved
    earlier = [output for cell in notebook.cells[: item.cell_num] for output in cell.outputs]
    drawn = list(baseline.figures_in([*earlier, *item.test_outputs]).items())
    faults = []
    for name, figure in drawn[len(baseline.figures_in(earlier)) :]:
        if name not in approved:
            cause = notebook.fault or "it is not in the baseline file"
            faults.append(f"Figure {name} is not approved: {cause}. To approve it, {refresh}.")
        elif changes := _compare(item, name, approved[name], figure):
            faults.append(f"Figure {name} has changed. If you meant it to, {refresh}.\n{changes}")
    # A figure whose cell was deleted has no cell of its own to fail in.
    tested = [other for other in item.session.items if other.parent is item.parent]
    last = [each for each in tested if each.options["check"] and not each.options["skip"]][-1]
    if item is last and (gone := [name for name in approved if name not in stored]):
        faults.append(
            f"The notebook no longer shows {', '.join(gone)}. If that is right, {refresh}."
        )
    if any(map(baseline.is_untested_picture, item.test_outputs)):
        advice = (
            f"Cell {item.cell_num} shows a picture that no test can check. Show it with cu.show, "
            "or leave it untested by putting the comment # NBVAL_IGNORE_OUTPUT in the cell."
        )
        if notebook.first_release:  # It passed in that release, so it must still pass.
            item.warn(pytest.PytestWarning(advice))
        else:
            faults.append(advice)
    return faults


def _compare(item: Any, name: str, approved: baseline.Shown, drawn: baseline.Shown) -> str:
    """The lines that differ, if any do. They are also written to a page, under both pictures."""
    notebook = re.sub(r"[^\w-]+", "-", item.parent.nodeid.removesuffix(".ipynb") or item.path.stem)
    page = item.config.rootpath / _FAILURES / f"{notebook}.{name}.html"
    lines = baseline.differences(approved.fingerprint, drawn.fingerprint)
    if not lines:
        with suppress(OSError):  # The page of an earlier failure would now mislead.
            page.unlink()
            page.parent.rmdir()
        return ""
    try:
        page.parent.mkdir(exist_ok=True)
        page.write_text(_page(name, approved, drawn, lines), "utf-8")
        return "\n".join([*lines, f"The two pictures are side by side in {page}"])
    except OSError as error:
        return "\n".join([*lines, f"The two pictures could not be saved: {error}"])


def _page(name: str, approved: baseline.Shown, drawn: baseline.Shown, lines: list[str]) -> str:
    pictures = "".join(
        f'<figure><h2>{title}</h2><img src="data:image/png;base64,{escape(figure.picture)}" '
        f'alt="{title}"></figure>\n'
        for title, figure in [("Approved", approved), ("Drawn now", drawn)]
    )
    tags = [{"-": "del", "+": "ins"}.get(line[0], "span") for line in lines]
    changes = "\n".join(f"<{t}>{escape(line)}</{t}>" for t, line in zip(tags, lines, strict=True))
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f"<title>{escape(name)}</title>\n"
        "<style>body { font-family: sans-serif } div { display: flex; gap: 1em }"
        " figure { flex: 1; margin: 0 } img { max-width: 100% } pre { white-space: pre-wrap }"
        " del, ins { text-decoration: none; background: #fdd } ins { background: #dfd }</style>\n"
        f"<h1>Figure {escape(name)} has changed</h1>\n<div>\n{pictures}</div>\n"
        f"<pre>{changes}</pre>\n"
    )
