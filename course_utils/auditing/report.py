"""What a report holds, and in which order."""

from io import BytesIO
from typing import TYPE_CHECKING

import pandas as pd

from course_engine.writing import formats
from course_engine.writing.formats import Block, Grid, Heading, Image, Paragraph
from course_utils.auditing import wording
from course_utils.auditing.checks import CHECKS
from course_utils.auditing.checks.evidence import WARNING
from course_utils.style import styled

if TYPE_CHECKING:
    from course_utils.auditing.result import Audit

ALT = {
    "estimate": "Each estimate as a point, with its 95% confidence interval as a bar.",
    "fit": "The data and the fitted values along the main predictor.",
}
LIMITS = (
    "No check can see how the data were collected, or whether a variable that was not measured "
    "explains the result. Write “is associated with”, unless the design of the study shows a "
    "cause. The intervals assume that the model was chosen before the results were seen."
)


def _opening(audit: "Audit", pictures: dict[str, Image], level: int) -> list[Block]:
    """The answer, and each warning with its advice and its picture."""
    blocks: list[Block] = [Heading("The answer", level), *map(Paragraph, audit.answer.split("\n"))]
    warnings = audit.checks[audit.checks["verdict"] == WARNING]
    heading = wording.count(len(warnings), "warning") if len(warnings) else "No warnings"
    blocks.append(Heading(heading, level))
    for check, row in warnings.iterrows():
        blocks.append(Paragraph(row["finding"], f"{check.capitalize()}.", warning=True))
        blocks.append(Paragraph(f"{row['advice']} (See lesson {row['lesson']}.)", "What to do."))
        blocks += [pictures[check]] if check in pictures else []
    return [*blocks, Paragraph(LIMITS)]


def _checks(audit: "Audit", level: int) -> list[Block]:
    """Every check's question, verdict and finding."""
    rows = [
        (
            f"{check.capitalize()}: {CHECKS[check][1]}",
            row["verdict"],
            "See the warning above."
            if row["verdict"] == WARNING
            else f"{row['finding']} {row['advice']}".strip(),
        )
        for check, row in audit.checks.iterrows()
    ]
    cells = pd.DataFrame(rows, columns=["Check", "Verdict", "Finding"])
    return [Heading("The ten checks", level), Grid(cells, numeric=False)]


def _differences(table: pd.DataFrame | None) -> list[Block]:
    if table is None:
        return []
    rows = []
    for pair, row in table.iterrows():
        se = (row["high"] - row["low"]) / 4  # Near enough to choose the number of decimals.
        interval = wording.limits(row["low"], row["high"], se)
        rows.append((str(pair), wording.number(row["difference"], se), interval))
    cells = pd.DataFrame(rows, columns=["Levels", "Difference", "Simultaneous 95% interval"])
    note = "The intervals are widened so that all of them hold together, in 95% of studies."
    return [Heading("All pairs of levels"), Grid(cells), Paragraph(note)]


def summary(audit: "Audit") -> list[Block]:
    """What a notebook or a terminal shows."""
    return [*_opening(audit, {}, 4), *_checks(audit, 4)]


def contents(audit: "Audit") -> dict[str, bytes]:
    """Every file of a saved report, by its name."""
    made = {}
    with styled("print"):
        for name in audit.figures:
            figure = audit.figure(name, "print")
            for kind in ("png", "pdf"):
                figure.savefig(file := BytesIO(), format=kind)
                made[f"{name}.{kind}"] = file.getvalue()
    alt = ALT | audit.checks["finding"].to_dict()
    pictures = {name: Image(made[f"{name}.png"], alt[name]) for name in audit.figures}
    title = f"Audit of {audit.fit.formula}"
    passed = [c for c in CHECKS if c in pictures and audit.checks.loc[c, "verdict"] != WARNING]
    blocks = [
        Heading(title, 1),
        *_opening(audit, pictures, 2),
        Heading("Methods and results"),
        Paragraph(audit.paragraph),
        Heading("Regression table"),
        *audit.table.blocks,
        *_differences(audit.differences),
        Heading("Figures"),
        *(pictures[name] for name in ALT),
        *_checks(audit, 2),
        *(pictures[check] for check in passed),
    ]
    return {
        "report.html": formats.page(title, blocks).encode(),
        "report.docx": formats.docx(blocks),
        "table.tex": audit.table.to_latex().encode(),
        **{f"figures/{name}": content for name, content in made.items()},
    }
