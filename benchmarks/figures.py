"""Which edits to a figure does each test catch: the fingerprint, or pytest-mpl's pixels?

Run it with ``uv run --group bench python benchmarks/figures.py``. The edits are in
figure_changes.py. uv installs an older matplotlib into its cache, to stand for an upgrade.
"""

import json
import subprocess
import sys
from importlib.metadata import version
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

from figure_changes import FIGURES, HARMFUL, HARMLESS, edited

from course_tools.figure_test.baseline import differences

OLDER = "3.10.0"
DEFAULT_TOLERANCE = 2  # pytest-mpl's own: the root mean square difference of the pixels, 0 to 255
# Both tools get the same figure, in matplotlib's default style and not pytest-mpl's "classic".
TESTS = """
import json, pathlib, pytest
from figure_changes import draw
from course_tools.figure_test.fingerprint import fingerprint

CASES = json.loads(pathlib.Path("cases.json").read_text())

@pytest.mark.parametrize("n", [
    pytest.param(n, marks=pytest.mark.mpl_image_compare(
        filename=name.partition(":")[0] + ".png", style="default", tolerance=0,
        savefig_kwargs={"dpi": 100}))
    for n, name in enumerate(CASES)
])
def test(n):
    figure = draw(list(CASES.values())[n])
    figure.draw_without_rendering()
    pathlib.Path(f"{n}.txt").write_text(fingerprint(figure), "utf-8")
    return figure
"""


def run(python, cases, folder, *options):
    """Draw the cases under pytest-mpl, and return their fingerprints."""
    (folder / "cases.json").write_text(json.dumps(cases))
    paths = f"pythonpath='{Path(__file__).resolve().parent.as_posix()}'"
    command = [*python, "-m", "pytest", "-q", "--tb=no", "-o", paths, *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    files = [folder / f"{n}.txt" for n in range(len(cases))]
    fingerprints = {name: file.read_text("utf-8") for name, file in zip(cases, files, strict=True)}
    for file in files:
        file.unlink()
    return fingerprints


def compare(python, cases, folder, approved):
    """For each case: the changes in its fingerprint, and how far its pixels have moved."""
    options = ["--mpl-baseline-path=approved", "--mpl-results-path=results"]
    drawn = run(python, cases, folder, "--mpl", "--mpl-generate-summary=json", *options)
    results = json.loads((folder / "results" / "results.json").read_text())
    verdicts = {}
    for n, name in enumerate(cases):
        result = results[f"test_figures.test[{n}]"]
        # A picture of another size has no distance, and fails at every tolerance.
        distance = 0 if result["status"] == "passed" else result["rms"] or float("inf")
        verdicts[name] = differences(approved[name.partition(":")[0]], drawn[name]), distance
    return verdicts


def main():
    older = ["uv", "run", "-q", "--no-project", f"--python={sys.executable}"]
    older += [f"--with=matplotlib=={OLDER}", f"--with=numpy=={version('numpy')}", "python"]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "test_figures.py").write_text(TESTS)
        approved = run([sys.executable], FIGURES, folder, "--mpl-generate-path=approved")
        harmful, harmless = (
            compare([sys.executable], edited(edits), folder, approved)
            for edits in (HARMFUL, HARMLESS)
        )
        versions = compare(older, FIGURES, folder, approved)
    assert all(distance for _, distance in harmful.values()), "A harmful edit changed no pixel."
    loose = ceil(max(distance for _, distance in versions.values()))
    tests = {
        "Fingerprint": lambda changes, distance: bool(changes),
        "pytest-mpl, default tolerance of 2": lambda changes, distance: (
            distance > DEFAULT_TOLERANCE
        ),
        f"pytest-mpl, tolerance of {loose}": lambda changes, distance: distance > loose,
    }
    print(f"matplotlib {version('matplotlib')} and {OLDER}; pytest-mpl {version('pytest-mpl')}\n")
    print(
        "| Test | Harmful edits caught | Harmless edits passed | Figures that survive the upgrade |"
    )
    print("|---|---|---|---|")
    for name, fails in tests.items():
        counts = (
            f"{sum(fails(*verdict) == should for verdict in group.values())} of {len(group)}"
            for group, should in [(harmful, True), (harmless, False), (versions, False)]
        )
        print(f"| {name} | {' | '.join(counts)} |")
    for name, (changes, _) in (harmless | versions).items():
        if changes:
            print(f"\nThe fingerprint wrongly fails {name}", *changes, sep="\n")


if __name__ == "__main__":
    main()
