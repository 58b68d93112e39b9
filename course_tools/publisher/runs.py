"""Run a lesson for publishing, and keep the result until something that it depends on changes."""

import json
from base64 import b64decode
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import nbformat

import course_engine
import course_utils
from course_engine.protocol import METADATA_KEY
from course_tools import lessons
from course_tools.figures import Record, figure_outputs
from course_tools.publisher import slides
from course_tools.publisher.cache import remembered
from course_tools.publisher.course import Lesson
from course_tools.publisher.tools import HERE, Files, unpack
from course_tools.refresh import tidy

_IMPORT_RECORDER = "from course_tools.publisher import recorder as _recorder"
_LIBRARIES = ("formulaic", "matplotlib", "numpy", "pandas", "scipy")


@dataclass(frozen=True)
class Run:
    """A lesson that has been run.

    `notebook` is the solved notebook with its outputs. `figures` describes each figure by its name:
    its alt text, caption and number, and under "frames" what `recorder` found. `pictures` holds
    the files of the figures and their frames.
    """

    lesson: Lesson
    notebook: Any
    figures: dict[str, Record]
    pictures: Files


def run(lesson: Lesson) -> Run:
    """Run the lesson with its solutions filled in, unless the cache holds that run."""
    rooms = slides.rooms(lesson)
    files = remembered("run", _inputs(lesson, rooms), lambda: _execute(lesson, rooms))
    return _assemble(lesson, files)


def _code_cells(notebook: Any) -> Iterator[tuple[int, Any]]:
    return ((place, cell) for place, cell in enumerate(notebook.cells) if cell.cell_type == "code")


def _inputs(lesson: Lesson, rooms: dict[int, int]) -> list[object]:
    """All that can change an output: code, data, the package and the libraries."""
    code = [(cell.source, rooms.get(place)) for place, cell in _code_cells(lesson.solved)]
    own_records = f"exercises/lesson{lesson.number}"
    files = {
        name: sha256(content).hexdigest()
        for name, content in lesson.files.items()
        if name.startswith(own_records) or not name.startswith(("exercises/lesson", "glossary.md"))
    }
    return [code, files, _software()]


@cache
def _software() -> str:
    helpers, engine = Path(*course_utils.__path__), Path(*course_engine.__path__)
    code = [*helpers.rglob("*.py"), *engine.rglob("*.py"), HERE / "recorder.py"]
    sources = [*code, *helpers.rglob("*.csv")]
    digest = sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()
    return " ".join([digest, *map(version, _LIBRARIES)])


def _execute(lesson: Lesson, rooms: dict[int, int]) -> Files:
    """The outputs and frames. The lesson gets only the files that the students will get."""
    click.echo(f"Running {lesson.name} and drawing its slides and sliders.")
    with TemporaryDirectory() as scratch:
        work, frames = Path(scratch, "lessons"), Path(scratch, "frames")
        unpack(lesson.files, work)
        sources = [f"{_IMPORT_RECORDER}; _recorder.start({str(frames)!r})"]
        for place, cell in _code_cells(lesson.solved):
            sources += [f"_recorder.room = {rooms.get(place)}", cell.source]
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
        try:
            lessons.run(notebook, work / f"{lesson.name}.ipynb")
        except click.ClickException as error:
            details = error.message.partition("\n")[2]
            raise click.ClickException(f"A cell of {lesson.name} failed.\n{details}") from error
        outputs = [cell.outputs for cell in tidy(notebook).cells[2::2]]
        drawn = sorted(frames.glob("*/*"))
        files = {path.relative_to(scratch).as_posix(): path.read_bytes() for path in drawn}
    return files | {"outputs.json": json.dumps(outputs).encode()}


def _assemble(lesson: Lesson, files: Files) -> Run:
    notebook = deepcopy(lesson.solved)
    recorded = zip(_code_cells(notebook), json.loads(files["outputs.json"]), strict=True)
    for count, ((_, cell), outputs) in enumerate(recorded, start=1):
        cell.outputs, cell.execution_count = nbformat.from_dict(outputs), count
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
    figures: dict[str, Record] = {}
    pictures = {name: content for name, content in files.items() if name.endswith(".png")}
    for count, output in enumerate(figure_outputs(notebook), start=1):
        figure = {**output.metadata[METADATA_KEY], **output.metadata["image/png"]}
        name = figure["name"]
        if name in figures:
            raise click.ClickException(f"Two figures of {lesson.name} are called {name}.")
        frames = json.loads(files.get(f"frames/{name}/about.json", "null"))
        figures[name] = figure | {"number": f"{int(lesson.number)}.{count}", "frames": frames}
        pictures[f"figures/{name}.png"] = b64decode(output.data["image/png"])
    return Run(lesson, notebook, figures, pictures)
