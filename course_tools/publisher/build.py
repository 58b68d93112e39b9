"""Build everything in memory, so that a failure leaves the destination as it was."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
from joblib import cpu_count

from course_engine.names import listing
from course_tools.publisher import pack, runs, site
from course_tools.publisher.book import book
from course_tools.publisher.course import read_lesson, read_text
from course_tools.publisher.decks import decks
from course_tools.publisher.tools import Files, assets

_MOST_KERNELS = 4  # Each takes a few hundred megabytes.


def build(paths: list[Path], url: str | None = None) -> Files:
    """The files for these notebooks, under "site/" and "instructor/"."""
    numbers = Counter(path.name[:2] for path in paths)
    if alike := [path.name for path in paths if numbers[path.name[:2]] > 1]:
        raise click.ClickException(
            f"These lessons share a number: {listing(alike)}. Renumber them, or move a spare copy "
            "out of the folder."
        )
    lessons = [read_lesson(path) for path in paths]
    glossary = read_text(paths[0].parent, "glossary.md")
    with ThreadPoolExecutor(min(cpu_count(), _MOST_KERNELS)) as pool:  # The jobs mostly wait.
        done = list(pool.map(runs.run, lessons))
        names = Counter(name.casefold() for run in done for name in run.figures)
        if twice := [name for name, count in names.items() if count > 1]:
            raise click.ClickException(f"Figures share a name: {listing(twice)}. Rename them.")
        pdf = pool.submit(book, done, glossary)
        chapters, guides = pool.map(site.chapter, done), pool.map(pack.guide, done)
        public = site.site(list(chapters), glossary, url) | {"course.pdf": pdf.result()}
        private = pack.pack(list(guides))
    files = {f"site/{name}": file for name, file in public.items()}
    return files | {f"instructor/{name}": file for name, file in private.items()}


def lecture(path: Path) -> tuple[list[str], Files]:
    """The names of one lesson's decks, and those decks with all the files that they load."""
    run = runs.run(read_lesson(path))
    made = {deck.file: deck.html.encode() for deck in decks(run, answers=True)}
    companions = {f"notebooks/{name}": file for name, file in run.lesson.files.items()}
    return list(made), assets() | run.pictures | companions | made
