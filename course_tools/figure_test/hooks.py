"""What `cu.show` does when a tool runs the notebook: fingerprint the figure, or export it.

A tool names one of these functions in the environment variable COURSE_FIGURE_HOOK. It is then
called in place of `course_utils.figures.bundle`. A learner's own run does none of this work.
"""

import os
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from course_tools.figure_test.fingerprint import fingerprint, first_release
from course_utils.figures import Output, bundle

EXPORT_VARIABLE = "COURSE_EXPORT"  # `course figures` names a folder here.
# With no date and no random identifiers, the same figure is always the same bytes.
FORMATS: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


def fingerprinted(figure: Figure, name: str, alt: str, caption: str | None) -> Output:
    """The usual output, with the fingerprint at the end of its plain text."""
    data, metadata = bundle(figure, name, alt, caption)
    data["text/plain"] += f"\n{fingerprint(figure)}"
    return data, metadata


def as_in_first_release(figure: Figure, name: str, alt: str, caption: str | None) -> Output:
    """The usual output, with the plain text of release 0.1.0, which was made before drawing."""
    text = f"Figure {name}\n{first_release.fingerprint(figure)}"
    data, metadata = bundle(figure, name, alt, caption)
    return data | {"text/plain": text}, metadata


def exported(figure: Figure, name: str, alt: str, caption: str | None) -> Output:
    """The usual output, after saving the figure in each of the formats."""
    folder = Path(os.environ[EXPORT_VARIABLE])
    crop = "tight" if figure.get_layout_engine() is None else None
    with plt.rc_context({"svg.hashsalt": name}):
        for suffix, metadata in FORMATS.items():
            figure.savefig(folder / f"{name}.{suffix}", metadata=metadata, bbox_inches=crop)
    return bundle(figure, name, alt, caption)
