"""``course refresh``: store each notebook as one clean run leaves it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from course_engine.protocol import WIDGET_VIEW
from course_tools import lessons, stubs, writing
from course_tools.figure_test import baseline, hook
from course_utils import folders


@click.command()
@click.argument("notebooks", nargs=-1, type=click.Path(exists=True, path_type=Path))
def refresh(notebooks: tuple[Path, ...]) -> None:
    """Re-execute notebooks and store their outputs, and approve their figures.

    NOTEBOOKS are files or folders; the default is the checkout's lessons. The figures of NAME.ipynb
    are recorded in NAME.figures.md, which the figure test reads.

    A notebook that fails is left as it was, and a second run changes no byte. Exercise stubs are
    written from their records, and each result that the text quotes is checked.
    """
    if not notebooks and folders.PACKAGED.is_dir():
        raise click.UsageError("Name the notebooks to refresh: this is not a checkout.")
    paths = [
        path
        for given in notebooks or lessons.lessons()
        for path in (sorted(given.glob("*.ipynb")) if given.is_dir() else [given])
    ]
    if not paths:
        raise click.UsageError(f"There are no notebooks in {notebooks[0]}.")
    failures = 0
    for path in paths:
        try:
            click.echo(f"{'Rewrote' if _rewrite(path.resolve()) else 'Unchanged'} {path}")
        except click.ClickException as error:
            error.show()
            failures += 1
    if failures:
        raise click.ClickException(f"{failures} of {len(paths)} notebooks failed.")


def _rewrite(path: Path) -> bool:
    import nbformat

    writing.check(path)
    writing.check(baseline.path_for(path))
    before = path.read_bytes()
    notebook = lessons.read(path)
    stubs.write(notebook, path)
    wrong_quotes = lessons.run(notebook, path, hook("fingerprinted"))
    after = (nbformat.writes(tidy(notebook)) + "\n").encode()
    if path.read_bytes() != before:
        raise click.ClickException(f"{path} was edited while it ran. Refresh it again.")
    changed = _approve(notebook, path) | writing.write(path, after)
    if wrong_quotes:
        heading = f"The outputs of {path} are stored, but its text disagrees with them."
        raise click.ClickException("\n  ".join([heading, *wrong_quotes]))
    return changed


def _approve(notebook: Any, path: Path) -> bool:
    """Write the baseline file, and say which figures that approves. Return whether it changed."""
    file = baseline.path_for(path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    figures = baseline.figures_in(outputs)
    uses_course = any("course_utils" in c.source for c in notebook.cells if c.cell_type == "code")
    untested = uses_course and any(map(baseline.is_untested_picture, outputs))
    if not (figures or untested or file.exists()):
        return False
    if file.exists():
        text = file.read_text("utf-8", errors="replace")
        if text and baseline.HEADING not in text:
            raise click.ClickException(
                f"{file} is in the way: this release of `course refresh` didn't write it. Move it."
            )
        with suppress(ValueError):  # A damaged baseline, as after a merge conflict, is replaced.
            for name, old in baseline.loads(text).items():
                if name not in figures:
                    click.echo(f"Dropped the figure {name}")
                elif baseline.differences(old.fingerprint, figures[name].fingerprint):
                    click.echo(f"Approved a change to the figure {name}")
    return writing.write(file, baseline.dumps(figures).encode())


def tidy(notebook: Any) -> Any:
    """Remove whatever differs between two runs, or is dead without a kernel."""
    notebook.metadata.pop("widgets", None)
    notebook.metadata.language_info = {"name": "python"}
    notebook.metadata.setdefault(
        "kernelspec", {"display_name": "Python 3", "language": "python", "name": "python3"}
    )
    for cell in notebook.cells:
        if cell.cell_type == "code":
            for timing in ("execution", "ExecuteTime"):
                cell.metadata.pop(timing, None)
            cell.outputs = _tidy_outputs(cell.outputs)
    return notebook


def _tidy_outputs(outputs: list[Any]) -> list[Any]:
    kept: list[Any] = []
    for output in outputs:
        if "data" in output:
            output.data.pop(WIDGET_VIEW, None)
            if not output.data:
                continue
        # Where the kernel splits printed text is a matter of timing.
        if output.output_type == "stream" and kept and kept[-1].get("name") == output.name:
            kept[-1].text += output.text
        else:
            kept.append(output)
    return kept
