"""Every edit in the benchmark gets the right verdict."""

from functools import cache
from pathlib import Path
from runpy import run_path

import matplotlib.pyplot as plt
import pytest

from course_tools.figure_test.baseline import differences
from course_tools.figure_test.fingerprint import fingerprint

CHANGES = run_path(str(Path(__file__).parents[3] / "benchmarks" / "figure_changes.py"))
HARMFUL, HARMLESS = (CHANGES["edited"](CHANGES[kind]) for kind in ("HARMFUL", "HARMLESS"))


@cache
def described(code):
    with plt.rc_context():
        text = fingerprint(CHANGES["draw"](code))
    plt.close("all")
    return text


@pytest.mark.parametrize("edit", HARMFUL | HARMLESS)
def test_only_a_harmful_edit_fails(edit):
    before = described(CHANGES["FIGURES"][edit.partition(":")[0]])
    changes = differences(before, described((HARMFUL | HARMLESS)[edit]))
    assert bool(changes) == (edit in HARMFUL), "\n".join(changes or [before])
