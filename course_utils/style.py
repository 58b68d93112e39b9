"""The look of the course's figures.

Call ``cu.use_style()`` once, in a notebook's first cell, and colour by meaning::

    from course_utils.style import DATA, FIT, TRUTH

    ax.scatter(x, y, color=DATA)
    ax.plot(x, fit.fitted, color=FIT)

The style lays figures out itself, so never call ``tight_layout``. A figure is 7.5 × 4.2 inches
unless you give `figsize`; about (10, 4) suits two or three panels. Leave font sizes alone, or give
them as "small" and "large", so that the print and lecture variants can scale them.
"""

import os
from contextlib import AbstractContextManager
from typing import Any

import matplotlib as mpl
from cycler import cycler

from course_engine.names import choose
from course_engine.writing import fonts

# The hues are Okabe and Ito's, which stay apart under the common kinds of colour blindness.
DATA = "#6b7280"  # grey: what was observed
TRUTH = "#111111"  # black: the process that made the data, a nominal level
FIT = "#0072b2"  # blue: what was estimated
RESAMPLE = "#56b4e9"  # sky blue: bootstrap and permutation copies of an estimate
ERROR = "#d55e00"  # vermilion: residuals, misses, the method that fails
ACCENT = "#009e73"  # green: a second estimate, the thing to look at
PALETTE = (FIT, ERROR, ACCENT, "#cc79a7", "#e69f00", RESAMPLE, DATA)  # for groups, in this order

VARIANT_VARIABLE = "COURSE_STYLE"
VARIANTS: dict[str, dict[str, Any]] = {
    "notebook": {},
    "print": {"font.size": 10, "lines.linewidth": 1.5, "axes.grid": False, "savefig.dpi": 300},
    "lecture": {"font.size": 13.5, "lines.linewidth": 3, "axes.linewidth": 1.4, "savefig.dpi": 256},
}

_INK = "#24292f"
_BASE = {
    "figure.figsize": (7.5, 4.2),
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.facecolor": "white",
    "figure.titlesize": "large",
    "figure.titleweight": "bold",
    "figure.labelsize": "medium",
    "font.size": 12,
    "text.color": _INK,
    "axes.facecolor": "white",
    "axes.edgecolor": "#8c959f",
    "axes.labelcolor": _INK,
    "axes.titlesize": "medium",
    "axes.titleweight": "bold",
    "axes.titlepad": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "date.converter": "concise",
    "grid.color": "#eceff2",
    "xtick.color": "#8c959f",
    "ytick.color": "#8c959f",
    "xtick.labelcolor": _INK,
    "ytick.labelcolor": _INK,
    "xtick.labelsize": "small",
    "ytick.labelsize": "small",
    "lines.linewidth": 2.2,
    "lines.markersize": 5.5,
    "legend.fontsize": "small",
    "legend.edgecolor": "none",
    "legend.framealpha": 0.85,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
}


def use_style(variant: str | None = None) -> None:
    """Draw every later figure in the course's style.

    Parameters
    ----------
    variant : {"notebook", "print", "lecture"}, optional
        Leave it out in a lesson, so that ``course figures --style`` can choose.
    """
    mpl.rcParams.update(_settings(variant))


def styled(variant: str | None = None) -> AbstractContextManager[None]:
    """The course's style for one ``with`` block only.

    Parameters
    ----------
    variant : {"notebook", "print", "lecture"}, optional
        This is as in `use_style`.

    Examples
    --------
    >>> with styled("print"):
    ...     mpl.rcParams["font.size"]
    10.0
    """
    return mpl.rc_context(_settings(variant))


def _settings(variant: str | None) -> dict[Any, Any]:
    variant = variant or os.environ.get(VARIANT_VARIABLE, "notebook")
    choose("style", variant, VARIANTS)
    return {**_BASE, "font.family": list(fonts.families()), **VARIANTS[variant]}
