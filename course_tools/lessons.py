"""Find the lessons, and run a notebook."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from course_engine.names import fold, unknown
from course_engine.protocol import REPEATABLE
from course_tools import quotes
from course_utils.folders import course_folder

if TYPE_CHECKING:
    from nbformat import NotebookNode

PATTERN = "[0-9][0-9]_*.ipynb"


def lessons(folder: Path | None = None) -> list[Path]:
    """The notebooks of the course, or of a teacher's folder, in order."""
    found = sorted((folder or course_folder()).glob(PATTERN))
    if not found:
        advice = "Name each like 04_bootstrap.ipynb." if folder else "Reinstall the course."
        raise click.ClickException(f"{folder or course_folder()} has no lessons. {advice}")
    return found


def lesson(name: str, folder: Path | None = None) -> Path:
    """The lesson that someone means by "4", "04", "bootstrap" or "04_bootstrap.ipynb"."""
    every = lessons(folder)
    for path in every:
        number, _, title = path.stem.partition("_")
        if fold(name).zfill(2) in map(fold, (number, title, path.stem, path.name)):
            return path
    raise click.ClickException(str(unknown("lesson", name, (path.stem for path in every))))


def read(path: Path) -> "NotebookNode":
    """The notebook at `path`."""
    import nbformat

    try:
        return nbformat.read(path, as_version=4)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        raise click.ClickException(f"{path} can't be read as a notebook: {error}") from error


def execute(path: Path, environment: dict[str, str] | None = None) -> "NotebookNode":
    """Run a notebook in its own folder, on this Python, and return it. The file is not changed."""
    notebook = read(path)
    run(notebook, path, environment)
    return notebook


def run(
    notebook: "NotebookNode", path: Path, environment: dict[str, str] | None = None
) -> list[str]:
    """Fill in the outputs of a notebook that belongs at `path`, and return its wrong quotes."""
    from jupyter_client import AsyncKernelManager
    from jupyter_client.kernelspec import KernelSpecManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, DeadKernelError

    wrong_quotes: list[str] = []

    async def check_quotes(cell: "NotebookNode", cell_index: int) -> None:
        if cell.cell_type == "markdown":
            wrong_quotes.extend(await quotes.faults(cell.source, client.kc))

    # With no folders to search, "python3" can only mean the interpreter that is running now.
    specs = KernelSpecManager(kernel_dirs=[])
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=specs)
    client = NotebookClient(
        notebook,
        km=manager,
        on_cell_start=check_quotes,
        record_timing=False,
        store_widget_state=False,
        extra_arguments=["--log-level=ERROR"],
        resources={"metadata": {"path": str(path.parent)}},
    )
    # Another backend would open windows, or leave figures out of the outputs.
    inherited = {key: value for key, value in os.environ.items() if key != "MPLBACKEND"}
    try:
        client.execute(cleanup_kc=True, env=inherited | REPEATABLE | (environment or {}))
    except (CellExecutionError, DeadKernelError) as error:
        plain = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
        raise click.ClickException(f"{path} failed, and was left as it was.\n{plain}") from error
    return wrong_quotes
