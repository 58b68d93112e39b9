"""The wheel is the whole course: it needs nothing from the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Run Python code in an empty home folder, with the unpacked wheel first on its path."""
    site, home = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("home")
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(site), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(site)
    homes = dict.fromkeys(["HOME", "USERPROFILE", "JUPYTER_DATA_DIR"], str(home))
    environment = os.environ | homes | {"PYTHONPATH": str(site)}
    preamble = (
        "import course_engine, course_tools, course_utils as cu\n"
        "for package in course_engine, course_tools, cu:\n"
        f"    assert package.__file__.startswith({str(site)!r})\n"
    )

    def run(code, *arguments):
        command = [sys.executable, "-c", preamble + code, *arguments]
        return subprocess.check_output(command, cwd=home, env=environment, text=True)

    return run


def cells(path):
    return json.loads(path.read_bytes())["cells"]


def test_course_start_gives_all_ten_lessons(installed, tmp_path):
    script = (
        "import importlib.metadata as m; "
        "m.distribution('regression-course').entry_points['course'].load()()"
    )
    installed(script, "start", tmp_path, "--copy-only")
    copies = {path.name: cells(path) for path in tmp_path.glob("*.ipynb")}
    assert sorted(name[:2] for name in copies) == [f"{number:02}" for number in range(10)]
    assert copies == {name: cells(ROOT / "notebooks" / name) for name in copies}


def test_every_table_loads(installed):
    files = (ROOT / "course_utils/data/tables").glob("*.csv")
    rows = {file.stem: len(file.read_bytes().splitlines()) - 1 for file in files}
    code = "import json, sys; print(json.dumps({t: len(cu.load(t)) for t in sys.argv[1:]}))"
    assert rows["penguins"] == 344
    assert json.loads(installed(code, *rows)) == rows
