"""Write new files, and never replace one."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

Place = str | PathLike[str]


def require_free(path: Path) -> None:
    """Refuse a name that is taken."""
    if path.exists() or path.is_symlink():
        raise FileExistsError(f"{path} exists already, and nothing was written. Use another name.")


def create(files: Mapping[Path, bytes]) -> None:
    """Write all the files or, if a name is taken or the disk fills up, none of them."""
    for path in files:
        require_free(path)
    made = []
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                made.append(path)
                file.write(content)
    except BaseException:
        for path in made:
            path.unlink()
        raise
