"""What the learner has tried, kept from one sitting to the next in a file beside the notebook.

The file is an SQLite database with one row for each exercise or quiz. SQLite lets two notebooks
write at once, and never keeps half of a change.
"""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from IPython import get_ipython

from course_engine.protocol import PROGRESS_VARIABLE
from course_utils.folders import notebook_folder

FILE_NAME = ".course-progress.sqlite"
FORMAT_VERSION = 1


@dataclass
class History:
    """One exercise or quiz so far. `right` is the latest verdict, or None before any attempt."""

    right: bool | None = None
    first_right: bool | None = None
    hints: int = 0
    saw_solution: bool = False
    needed_solution: bool = False
    letters: str = ""  # The options chosen in a quiz, with the latest at the end.

    def note(self, *, right: bool) -> None:
        """Record an attempt."""
        if self.first_right is None:
            self.first_right = right
        if right and not self.right:
            self.needed_solution = self.saw_solution
        self.right = right


HISTORIES: defaultdict[str, History] = defaultdict(History)
UNSAVED: dict[str, str] = {}  # The names whose latest change is not in the file, with the reason.


def history(name: str) -> History:
    """The history of the exercise or quiz of this name."""
    path = _path()
    if path and path.exists() and name not in UNSAVED:
        # A file that can't be read can't be written either, and `changing` reports that.
        with suppress(sqlite3.Error), _database(path) as database:
            for (text,) in database.execute("SELECT history FROM progress WHERE name = ?", [name]):
                HISTORIES[name] = History(**json.loads(text))
    return HISTORIES[name]


@contextmanager
def changing(name: str) -> Iterator[History]:
    """Give a history to change, and then save it. If saving fails, the next change tries again."""
    yield history(name)
    if path := _path():
        rows = [(key, json.dumps(asdict(HISTORIES[key]))) for key in {name, *UNSAVED}]
        try:
            with _database(path) as database:
                database.executemany("REPLACE INTO progress VALUES (?, ?)", rows)
            UNSAVED.clear()
        except sqlite3.Error as error:
            UNSAVED[name] = f"{path}: {error}"


def _path() -> Path | None:
    in_use = get_ipython() is not None and os.environ.get(PROGRESS_VARIABLE) != "off"
    return notebook_folder() / FILE_NAME if in_use else None


@contextmanager
def _database(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path)) as database, database:
        [version] = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise sqlite3.DatabaseError("a newer release of the course wrote this file")
        if version == 0:
            database.execute("CREATE TABLE IF NOT EXISTS progress (name TEXT PRIMARY KEY, history)")
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        yield database
