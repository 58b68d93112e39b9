"""``course figures``: every figure as PNG, SVG and PDF, under its stable name."""

import json
import platform
from collections import Counter
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from course_engine.names import listing, unknown
from course_engine.protocol import METADATA_KEY
from course_tools import lessons, outputs
from course_tools.figure_test import hook

_INDEXES = ("index.json", "index.html")
_PACKAGES = ("regression-course", "matplotlib", "numpy", "scipy", "pandas", "formulaic")

Record = dict[str, Any]


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--lesson",
    "chosen",
    metavar="LESSON",
    multiple=True,
    help="Only this lesson (04), or a notebook of your own (its path). May be repeated.",
)
@click.option(
    "--figure", "names", metavar="NAME", multiple=True, help="Only this figure. May be repeated."
)
@click.option(
    "--style",
    type=click.Choice(["notebook", "print", "lecture"]),
    default="notebook",
    show_default=True,
    help="print has finer lines and no grid; lecture has larger type.",
)
def figures(folder: Path, chosen: tuple[str, ...], names: tuple[str, ...], style: str) -> None:
    """Export the figures as PNG, SVG and PDF.

    Re-executes the lessons, and writes their figures to DIR with an index of captions, alt texts
    and package versions. Two runs give the same bytes. Files that it didn't make are never touched.
    """
    paths = [Path(name) if Path(name).is_file() else lessons.lesson(name) for name in chosen]
    stored = {
        path: [figure["name"] for figure in figures_in(lessons.read(path))]
        for path in paths or lessons.lessons()
    }
    known = [name for found in stored.values() for name in found]
    # A figure that has not been stored yet may be in any of the notebooks.
    if names and set(names) <= set(known):
        stored = {path: found for path, found in stored.items() if set(names) & set(found)}
    elif names and not chosen:
        _require(names, known)
    outputs.check(folder, [*_INDEXES, *_files(list(names) or known)], command="figures")

    with TemporaryDirectory() as scratch:
        records = [record for path in stored for record in _run(path, Path(scratch), style)]
        drawn = [record["name"] for record in records]
        _require(names, drawn)
        if not drawn:
            raise click.ClickException("No figure was shown with cu.show or cu.explore.")
        # Some file systems ignore letter case.
        if twice := [name for name, n in Counter(map(str.casefold, drawn)).items() if n > 1]:
            raise click.ClickException(f"Figures share a name: {listing(twice)}. Rename them.")
        records = [record for record in records if not names or record["name"] in names]
        files = {name: Path(scratch, name).read_bytes() for r in records for name in r["files"]}
    outputs.write(folder, files | _index(folder, records), command="figures")
    click.echo(
        f"Wrote {len(records)} figure{'s' * (len(records) > 1)}. See {folder / 'index.html'}"
    )


def figures_in(notebook: Any) -> list[Record]:
    """The name, alt text, caption and any sliders of each figure in a notebook's outputs."""
    return [output.metadata[METADATA_KEY] for output in figure_outputs(notebook)]


def figure_outputs(notebook: Any) -> list[Any]:
    """The outputs that `cu.show` and `cu.explore` made."""
    return [
        output
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        if METADATA_KEY in output.get("metadata", ())
    ]


def _require(names: tuple[str, ...], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise click.ClickException(str(unknown("figure", name, known)))


def _files(names: list[str]) -> list[str]:
    from course_tools.figure_test.hooks import FORMATS

    return [f"{name}.{suffix}" for name in names for suffix in FORMATS]


def _run(path: Path, scratch: Path, style: str) -> list[Record]:
    from importlib.metadata import version

    from course_tools.figure_test.hooks import EXPORT_VARIABLE
    from course_utils.style import VARIANT_VARIABLE

    click.echo(f"Running {path.name}")
    settings = {EXPORT_VARIABLE: str(scratch), VARIANT_VARIABLE: style}
    notebook = lessons.execute(path, settings | hook("exported"))
    versions = {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
    source = {"notebook": path.name, "style": style, "versions": versions}
    return [
        {**figure, **source, "files": _files([figure["name"]])} for figure in figures_in(notebook)
    ]


def _index(folder: Path, records: list[Record]) -> dict[str, bytes]:
    """The index of these figures, and of those that earlier runs left in the folder."""
    path = folder / "index.json"
    earlier = json.loads(path.read_bytes()) if path.exists() else []
    kept = [old for old in earlier if any((folder / name).exists() for name in old["files"])]
    by_name = {record["name"]: record for record in kept + records}
    every = [by_name[name] for name in sorted(by_name)]
    page = (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>Figures</title>\n'
        "<style>body { font-family: sans-serif; max-width: 50em; margin: auto; padding: 1em }"
        " img { max-width: 100% }</style>\n<h1>Figures</h1>\n" + "".join(map(_entry, every))
    )
    listed = json.dumps(every, indent=1, ensure_ascii=False, sort_keys=True) + "\n"
    return {"index.json": listed.encode(), "index.html": page.encode()}


def _entry(record: Record) -> str:
    name, alt, caption, notebook = (
        escape(record[key]) for key in ("name", "alt", "caption", "notebook")
    )
    links = " ".join(f'<a href="{file}">{file[-3:].upper()}</a>' for file in record["files"])
    versions = ", ".join(" ".join(pair) for pair in sorted(record["versions"].items()))
    return (
        f'<h2>{name}</h2>\n<img src="{name}.png" alt="{alt}" loading="lazy">\n'
        f"<p><b>{caption}</b> {links}</p>\n<p>Alt text: {alt}</p>\n"
        f"<p><small>{notebook}, {record['style']} style; {versions}</small></p>\n"
    )
