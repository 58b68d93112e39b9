"""Find the records of exercises and quizzes.

A record is any `Exercise` or `Quiz` at the top level of a file ``exercises/lessonNN*.py``. Its name
starts with "NN-", so finding one imports the files of that lesson alone.

Such files are read from the installed course, and then from beside the notebook. If both have a
record of the same name, the installed one is used. So a teacher's additions work on any
installation, and an old copy can't hide a correction. Where a function takes a `folder`, that is
the notebook's folder; the default is the folder of the running notebook.
"""

import importlib.util
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from course_engine.names import choose, unknown
from course_utils.folders import course_folder, notebook_folder
from course_utils.teaching.records import Exercise, Quiz

Record = TypeVar("Record", Exercise, Quiz)


def lessons(folder: Path | None = None) -> list[str]:
    """The lessons that have records: "00", "01" and so on."""
    return sorted({path.stem.removeprefix("lesson")[:2] for path in _files("[0-9][0-9]", folder)})


def module(lesson: str) -> ModuleType:
    """The module that holds the installed course's records for a lesson."""
    return _load(course_folder() / "exercises" / f"lesson{lesson}.py")


def exercises(lesson: str | int, folder: Path | None = None) -> list[Exercise]:
    """A lesson's exercises, in the order written."""
    return list(_records(Exercise, lesson, folder))


def quizzes(lesson: str | int, folder: Path | None = None) -> list[Quiz]:
    """A lesson's quizzes, in the order written."""
    return list(_records(Quiz, lesson, folder))


def find(kind: type[Record], name: str, folder: Path | None = None) -> Record:
    """The record of this kind and name."""
    word, lesson = kind.__name__.lower(), str(name)[:2]
    if lesson not in lessons(folder):
        raise ValueError(
            f"There is no {word} {name!r}. A name starts with its lesson's number: "
            f"{', '.join(lessons(folder))}. {_added(word)}"
        )
    others = []
    for record in _records(kind, lesson, folder):
        if record.name == name:
            return record
        others.append(record.name)
    raise ValueError(f"{unknown(word, name, others)} {_added(word)}")


def names_in(kind: type[Record], code: str) -> list[str]:
    """The names of this kind of record that some code asks for.

    >>> names_in(Quiz, 'cu.quiz("00-p-value").answer("b")')
    ['00-p-value']
    """
    return re.findall(rf"""\bcu\.{kind.__name__.lower()}\(\s*["'](.+?)["']""", code)


def in_cell(kind: type[Record], code: str, folder: Path | None = None) -> Record:
    """The record that a cell's code asks for."""
    names = names_in(kind, code)
    if not names:
        call = f"cu.{kind.__name__.lower()}(name)"
        raise ValueError(f"Expected a call of {call} in the cell {code!r}.")
    return find(kind, names[0], folder)


def search(pattern: str, folder: Path | None = None) -> list[Path]:
    """The files that match a pattern, first in the installed course and then in `folder`."""
    places = dict.fromkeys([course_folder(), (folder or notebook_folder()).resolve()])
    return [path for place in places for path in sorted(place.glob(pattern))]


def _files(lesson: str, folder: Path | None) -> list[Path]:
    return search(f"exercises/lesson{lesson}*.py", folder)


def _records(kind: type[Record], lesson: str | int, folder: Path | None) -> Iterator[Record]:
    number = f"{lesson:0>2}"
    choose("lesson with exercises", number, lessons(folder))
    seen = set()
    for path in _files(number, folder):
        for value in vars(_load(path)).values():
            if isinstance(value, kind) and value.name not in seen:
                seen.add(value.name)
                yield value


@cache
def _load(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec is not None and spec.loader is not None
    loaded = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return loaded


def _added(word: str) -> str:
    return f"If your teacher added this {word}, put their `exercises` folder beside this notebook."
