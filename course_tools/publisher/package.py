"""What lets a student run the course with nothing but the site: a wheel, and copies for Colab."""

import csv
import re
from base64 import urlsafe_b64encode
from copy import deepcopy
from hashlib import sha256
from importlib.metadata import distribution
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat

import course_engine
import course_tools
import course_utils
from course_tools.publisher.course import Lesson
from course_tools.publisher.tools import Files
from course_utils.folders import PACKAGED, course_folder

_INSTALLED = distribution("regression-course")
_STEM = f"regression_course-{_INSTALLED.version}"
WHEEL = f"{_STEM}-py3-none-any.whl"
_WHEEL_FACTS = "Wheel-Version: 1.0\nGenerator: course\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def notebook_file(notebook: Any) -> bytes:
    """The notebook as a file, without the instructor's notes that old notebooks have in them."""
    public = deepcopy(notebook)
    public.metadata.pop("course", None)
    return f"{nbformat.writes(public)}\n".encode()


def wheel(student_files: Files) -> bytes:
    """The installed package as a wheel, whose lessons are these files.

    It is put together here, and not by the project's build, because a teacher may have no clone.
    """
    files = {}
    for module in (course_utils, course_engine, course_tools):
        package = Path(*module.__path__)
        for path in sorted(package.rglob("*")):
            name = path.relative_to(package.parent)
            stray = any(part.startswith(".") or part == "__pycache__" for part in name.parts)
            if path.is_file() and not stray and PACKAGED not in path.resolve().parents:
                files[name.as_posix()] = path.read_bytes()
    for name_in_course, content in sorted(_with_course_records(student_files).items()):
        files[f"course_utils/notebooks/{name_in_course}"] = content

    # JupyterLab looks for the course's extension here. pyproject.toml says the same to the build.
    extension = f"{_STEM}.data/data/share/jupyter/labextensions"
    for name_in_wheel in [name for name in files if name.startswith("course_tools/course-lesson/")]:
        files[name_in_wheel.replace("course_tools", extension, 1)] = files[name_in_wheel]

    about = f"{_STEM}.dist-info"
    for fact in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{about}/{fact}"] = (_INSTALLED.read_text(fact) or "").encode()
    files[f"{about}/WHEEL"] = _WHEEL_FACTS.encode()
    files[f"{about}/RECORD"] = _record(files, f"{about}/RECORD")
    archive = BytesIO()
    with ZipFile(archive, "w") as zipped:
        for member, content in files.items():
            info = ZipInfo(member)  # It has a fixed date, so the same files give the same wheel.
            info.external_attr = 0o100644 << 16  # an ordinary file that everyone can read
            zipped.writestr(info, content, ZIP_DEFLATED)
    return archive.getvalue()


def _with_course_records(student_files: Files) -> Files:
    """The teacher's files, and the course's own records, which the teacher's lessons may use."""
    files = dict(student_files)
    for path in course_folder().glob("exercises/*.py"):
        name, content = f"exercises/{path.name}", path.read_bytes()
        if files.setdefault(name, content) != content:  # The teacher has added to this file.
            files[f"exercises/{path.stem}_teacher.py"], files[name] = files[name], content
    return files


def _record(files: Files, own_name: str) -> bytes:
    """The list of files and checksums that every wheel must hold."""
    table = StringIO()
    rows = csv.writer(table, lineterminator="\n")
    for name, content in files.items():
        digest = urlsafe_b64encode(sha256(content).digest()).rstrip(b"=").decode()
        rows.writerow([name, f"sha256={digest}", len(content)])
    rows.writerow([own_name, "", ""])
    return table.getvalue().encode()


def colab(lessons: list[Lesson], url: str) -> Files:
    """A copy of each lesson for Colab, and the two lists that its first cell installs.

    JupyterLab is left out of the libraries, because it would upgrade the server that Colab runs on.
    pip keeps every other library that Colab has, since the course allows Colab's versions.
    """
    libraries = [
        requirement
        for requirement in _INSTALLED.requires or ()
        if "extra ==" not in requirement and not requirement.startswith("jupyterlab")
    ]
    return {
        "colab/libraries.txt": "\n".join([*libraries, ""]).encode(),
        "colab/course.txt": f"{url}{WHEEL}\n".encode(),
        **{f"colab/{lesson.name}.ipynb": _colab_copy(lesson, url) for lesson in lessons},
    }


def _colab_copy(lesson: Lesson, url: str) -> bytes:
    notebook = deepcopy(lesson.notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":  # In Colab no other lesson lies beside this one.
            link = r"\]\((?:(glossary)\.md(#[^)]*)?|(\d\d_[^/)#]+)\.ipynb[^)]*)\)"
            cell.source = re.sub(link, rf"]({url}\1\3.html\2)", cell.source)
        elif cell.metadata.get("jupyter", {}).get("source_hidden"):  # Colab folds only its "forms".
            cell.source = re.sub(r"\A# ", "# @title ", cell.source)
            cell.metadata.cellView = "form"
    install = nbformat.v4.new_code_cell(
        "# Run this cell first. It installs the course, and copies the lessons' files here.\n"
        f"%pip install --quiet --requirement {url}colab/libraries.txt\n"
        f"%pip install --quiet --no-deps --requirement {url}colab/course.txt\n"
        "!course start . --copy-only",
        id="install-the-course",
    )
    if notebook.nbformat_minor < 5:  # Cells have had names since format 4.5.
        del install["id"]
    notebook.cells.insert(0, install)
    return notebook_file(notebook)
