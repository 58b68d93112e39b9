"""The baseline: the file beside a notebook that says what its figures should show.

Only ``course refresh`` writes it, so running and saving the notebook can't approve a change. It is
Markdown, with a section for each figure's fingerprint. The approved pictures follow at the end.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher, unified_diff
from pathlib import Path
from typing import Any, NamedTuple

from course_engine.protocol import METADATA_KEY

HEADING = "# Figure baseline, format 1\n"
_INTRODUCTION = "`course refresh` writes this file, and the figure test reads it. Don't edit it.\n"
# Text that nbval must not compare: the pixels of a picture, in the tag that carries its alt text.
PIXELS = r'<img src="data:image/png;base64,[^"]*" width="\d+" height="\d+"'

# A check may differ by this much. That allows for single precision, and not for a point that has
# moved by a thousandth of its axis.
_CHECK_TOLERANCE = 0.0025
# The share of a group that is hidden may differ by this many percentage points, and by a further
# quarter of itself. Areas are placed by the data, but the sizes of labels and marks are style.
_HIDDEN_TOLERANCE = {"areas": 0.5, "labels": 10, "marks": 25}


class Shown(NamedTuple):
    """A figure as it was shown: its fingerprint, and its PNG file in base64."""

    fingerprint: str
    picture: str


def path_for(notebook: Path) -> Path:
    """Where the baseline of this notebook belongs."""
    return notebook.resolve().with_suffix(".figures.md")


def figures_in(outputs: Iterable[Any]) -> dict[str, Shown]:
    """The figures among these outputs, by name. A name that is used again gets a number."""
    found, uses = {}, Counter[str]()
    for output in outputs:
        if about := output.get("metadata", {}).get(METADATA_KEY):
            name, data = about["name"], output["data"]
            uses[name] += 1
            fingerprint = data.get("text/plain", "").partition("\n")[2]
            key = name if uses[name] == 1 else f"{name}.{uses[name]}"
            found[key] = Shown(fingerprint, data.get("image/png", "").strip())
    return found


def is_untested_picture(output: Any) -> bool:
    """Whether this output is a picture that did not go through `cu.show`."""
    data = output.get("data", {})
    if METADATA_KEY in output.get("metadata", {}) or "text/latex" in data:
        return False
    pictured = any(kind.startswith("image/") or kind == "application/pdf" for kind in data)
    return pictured or bool(re.search(PIXELS, data.get("text/html", "")))


def dumps(figures: Mapping[str, Shown]) -> str:
    """The text of a baseline file."""
    sections = [
        f"## {name}\n\n![The approved picture][{name}]\n\n```text\n{figure.fingerprint}\n```\n"
        for name, figure in figures.items()
    ]
    pictures = [f"[{name}]: data:image/png;base64,{f.picture}\n" for name, f in figures.items()]
    return "\n".join([HEADING, _INTRODUCTION, *sections, *pictures])


def loads(text: str) -> dict[str, Shown]:
    """The figures in the text of a baseline file."""
    sections = re.findall(r"(?ms)^## (\S+)\n.*?^```text\n(.*?)\n```$", text)
    pictures = dict(re.findall(r"(?m)^\[(\S+)\]: data:image/png;base64,(\S*)$", text))
    names = re.findall(r"(?m)^## (\S+)$", text)
    if not (text.startswith(HEADING) and names == [name for name, _ in sections] == list(pictures)):
        raise ValueError("it is damaged, or a newer release of the course wrote it")
    return {name: Shown(fingerprint, pictures[name]) for name, fingerprint in sections}


def differences(approved: str, drawn: str) -> list[str]:
    """The lines of two fingerprints that differ, with those around them. Empty if they agree."""
    old, new = approved.splitlines(), drawn.splitlines()
    a, b = ([re.sub(r"^( +check) .*", r"\1", line) for line in lines] for lines in (old, new))
    for i, j, length in SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks():
        for k in range(length):
            if old[i + k] != new[j + k] and _checks_agree(old[i + k], new[j + k]):
                new[j + k] = old[i + k]
    return list(unified_diff(old, new, "approved", "drawn now", n=5, lineterm=""))


def _checks_agree(old: str, new: str) -> bool:
    """Compare two lines such as "check 1.250 0.031 -2.000 0.700; areas hide 3.5%"."""
    sums = (map(float, line.partition(";")[0].split()[1:]) for line in (old, new))
    if not all(abs(a - b) <= _CHECK_TOLERANCE for a, b in zip(*sums, strict=False)):
        return False
    before, after = (dict(re.findall(r"(\w+) hide ([\d.]+)%", line)) for line in (old, new))
    for by, tolerance in _HIDDEN_TOLERANCE.items():
        low, high = sorted(float(shares.get(by, 0)) for shares in (before, after))
        if high - low > tolerance + low / 4:
            return False
    return True
