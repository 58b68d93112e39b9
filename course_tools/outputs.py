"""Write generated files into someone's folder without harming anything else in it.

A hidden ledger in the folder holds the checksum of each file that a command wrote. A file is ours
only while it still has that checksum: once someone edits it, it is theirs.

The ledger is written before the files, with both the old and the new checksum of each. So wherever
a run is interrupted, the next one knows every file as its own, and finishes the job.
"""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

import click

from course_engine.names import listing
from course_tools import writing

Ledger = dict[str, str]  # from a file's name to its checksums, with spaces between them


def check(folder: Path, names: Iterable[str], *, command: str) -> None:
    """Refuse if writing these files, named relative to `folder`, would replace someone's own.

    `write` checks too. Call this first to refuse before slow work.
    """
    ledger = _read_ledger(folder, command)
    writing.check(_ledger_path(folder, command))
    taken = [
        name for name in names if not (_is_free(folder, name) or _is_ours(folder, name, ledger))
    ]
    if taken:
        raise click.ClickException(
            f"Nothing was written. In {folder}, these were not made by `course {command}`, or have "
            f"been edited since: {listing(taken)}. Move them, or choose another folder."
        )


def write(folder: Path, files: Mapping[str, bytes], *, command: str, prune: bool = False) -> None:
    """Write `files`, a map from a relative path such as "site/index.html" to its bytes.

    With `prune`, also delete what earlier runs of `command` wrote and this one didn't, unless it
    has been edited.
    """
    check(folder, files, command=command)
    ledger = _read_ledger(folder, command)
    new = {name: sha256(content).hexdigest() for name, content in files.items()}
    both = {name: " ".join(sorted({new[name], *ledger.get(name, "").split()})) for name in new}
    _write_ledger(folder, command, ledger | both)
    for name, content in files.items():
        writing.write(folder / name, content)
    for name in sorted(ledger.keys() - new.keys()):
        if _is_inside(folder, name):
            writing.discard_draft(folder / name)
        if prune and _is_ours(folder, name, ledger):
            (folder / name).unlink()
    _write_ledger(folder, command, new if prune else ledger | new)


def _write_ledger(folder: Path, command: str, ledger: Ledger) -> None:
    text = json.dumps(ledger, indent=1, sort_keys=True) + "\n"
    writing.write(_ledger_path(folder, command), text.encode())


def _ledger_path(folder: Path, command: str) -> Path:
    return folder / f".course-{command}.json"


def _read_ledger(folder: Path, command: str) -> Ledger:
    path = _ledger_path(folder, command)
    if _is_free(folder, path.name):
        return {}
    try:
        if not _is_inside(folder, path.name):
            raise ValueError("it is a link")
        return {name: str(sums) for name, sums in dict(json.loads(path.read_bytes())).items()}
    except (OSError, TypeError, ValueError) as error:
        raise click.ClickException(
            f"{path} should list the files that `course {command}` made, but can't be read "
            f"({error}). Choose another folder."
        ) from error


def _is_inside(folder: Path, name: str) -> bool:
    """False if the path leads elsewhere, through a link or "..", or is absolute."""
    root = folder.resolve()
    return (root / name).resolve() == root / name and root in (root / name).parents


def _is_free(folder: Path, name: str) -> bool:
    blocked = any((folder / parent).is_file() for parent in Path(name).parents)
    return _is_inside(folder, name) and not blocked and not (folder / name).exists()


def _is_ours(folder: Path, name: str, ledger: Ledger) -> bool:
    path = folder / name
    return (
        _is_inside(folder, name)
        and path.is_file()
        and sha256(path.read_bytes()).hexdigest() in ledger.get(name, "").split()
    )
