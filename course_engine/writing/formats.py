"""Write a list of headings, paragraphs, tables and figures as text, HTML, Word or LaTeX.

Every string is written as text, so a column called ``<b>`` or ``50% & more`` stays as it is.
"""

import re
import unicodedata
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from io import BytesIO
from textwrap import fill

import pandas as pd

from course_engine.writing.text import as_text, printable


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""  # Words in bold before the text.
    warning: bool = False


@dataclass(frozen=True, eq=False)
class Grid:
    cells: pd.DataFrame  # Strings only. The index is not shown.
    numeric: bool = True  # Whether the columns after the first are centred.


@dataclass(frozen=True)
class Image:
    png: bytes
    alt: str


WARNING_STYLE = ' style="border-left: 4px solid #d55e00; padding-left: 0.7em"'
Block = Heading | Paragraph | Grid | Image


def text(blocks: Sequence[Block]) -> str:
    """For a terminal. Figures are left out."""
    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"== {block.text} ==")
        elif isinstance(block, Paragraph):
            parts.append(fill(f"{block.lead} {block.text}".strip(), 88, break_on_hyphens=False))
        elif isinstance(block, Grid) and block.numeric:
            parts.append(block.cells.to_string(index=False))
        elif isinstance(block, Grid):
            rows = (" | ".join(row) for row in block.cells.to_numpy())
            parts.append("\n".join(fill(row, 88, subsequent_indent="    ") for row in rows))
    return printable("\n\n".join(parts))


def html(blocks: Sequence[Block]) -> str:
    """A piece of a page. Its few styles are inline, so that it looks the same in a notebook."""

    def safe(words: str) -> str:
        return as_text(escape(words))

    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"<h{block.level}>{safe(block.text)}</h{block.level}>")
        elif isinstance(block, Paragraph):
            style = WARNING_STYLE if block.warning else ""
            lead = f"<strong>{safe(block.lead)}</strong> " if block.lead else ""
            parts.append(f"<p{style}>{lead}{safe(block.text)}</p>")
        elif isinstance(block, Image):
            source = f"data:image/png;base64,{b64encode(block.png).decode()}"
            size = 'style="width: 42em; max-width: 100%"'
            parts.append(f'<p><img src="{source}" alt="{escape(block.alt)}" {size}></p>')
        else:
            sides = ["left", *["center" if block.numeric else "left"] * (block.cells.shape[1] - 1)]
            head, *body = (
                "".join(
                    f'<{tag} style="text-align: {side}">{safe(cell)}</{tag}>'
                    for side, cell in zip(sides, row, strict=True)
                )
                for tag, row in [("th", block.cells), *(("td", r) for r in block.cells.to_numpy())]
            )
            rows = "\n".join(f"<tr>{row}</tr>" for row in body)
            parts.append(f"<table><thead><tr>{head}</tr></thead><tbody>\n{rows}</tbody></table>")
    return "\n".join(parts)


PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; color: #24292f; overflow-wrap: break-word;
  max-width: 52em; margin: 2em auto; padding: 0 1em }}
table {{ border-collapse: collapse; display: block; overflow-x: auto; font-size: 0.92em }}
th, td {{ padding: 0.25em 0.7em; vertical-align: top }}
thead {{ border-top: 2px solid; border-bottom: 1px solid }}
tbody {{ border-bottom: 2px solid }}
</style></head><body>
{body}
</body></html>
"""


def page(title: str, blocks: Sequence[Block]) -> str:
    """A whole page that needs no other file."""
    return PAGE.format(title=escape(title), body=html(blocks))


def docx(blocks: Sequence[Block]) -> bytes:
    """A Word file, with real tables that can be edited and pasted into a manuscript."""
    from docx import Document
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Inches, Pt

    def safe(words: str) -> str:
        return re.sub(r"[\x00-\x1f]", " ", words)  # Word's XML can't hold control characters.

    document = Document()
    document.core_properties.author = document.core_properties.comments = ""
    section = document.sections[0]
    section.left_margin = section.right_margin = Inches(1)
    for block in blocks:
        if isinstance(block, Heading):
            document.add_heading(safe(block.text), block.level)
        elif isinstance(block, Paragraph):
            paragraph = document.add_paragraph()
            paragraph.add_run(f"{safe(block.lead)} ".lstrip()).bold = True
            paragraph.add_run(safe(block.text))
        elif isinstance(block, Image):
            document.add_picture(BytesIO(block.png), width=Inches(5.5))
            for properties in document.paragraphs[-1].runs[0].element.xpath(".//wp:docPr"):
                properties.set("descr", safe(block.alt))
        else:
            table = document.add_table(0, block.cells.shape[1], "Table Grid")
            for column, share in zip(table.columns, _shares(block), strict=True):
                column.width = Inches(6.5 * share)
            for i, row in enumerate([block.cells.columns, *block.cells.to_numpy()]):
                for j, (cell, words) in enumerate(zip(table.add_row().cells, row, strict=True)):
                    run = cell.paragraphs[0].add_run(safe(words))
                    run.font.size, run.bold = Pt(9.5), i == 0
                    if j and block.numeric:
                        cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
            document.add_paragraph()
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def _shares(grid: Grid) -> list[float]:
    """How much of the page's width each column gets. Long entries are wrapped."""
    most, margin = (24, 2) if grid.numeric else (70, 10)
    widths = [min(max(10, *map(len, column)), most) + margin for _, column in grid.cells.items()]
    return [width / sum(widths) for width in widths]


_LATEX = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "*": "{*}", "\n": " ", "\r": " ",
    "−": "$-$", "∞": r"$\infty$", "≤": r"$\le$", "≥": r"$\ge$",
}  # fmt: skip
# pdfLaTeX reads accented letters and signs such as ² and ×, but has Greek letters only in maths.
_LATEX |= {
    letter: f"$\\{name.lower() if letter.islower() else name.title()}$"
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
    for name in [unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")]
}
_LATEX |= {chr(ord("₀") + digit): f"$_{digit}$" for digit in range(10)}


def latex(grid: Grid, note: str) -> str:
    """A table with a note below it. It wraps long names, and breaks across pages."""

    def safe(words: str) -> str:
        return words.translate(str.maketrans(_LATEX))

    sides = ["raggedright", *["centering"] * (grid.cells.shape[1] - 1)]
    layout = "".join(
        rf">{{\{side}\arraybackslash}}p{{\dimexpr {share - 0.001:.3f}\linewidth-2\tabcolsep}}"
        for side, share in zip(sides, _shares(grid), strict=True)
    )
    head, *rows = (" & ".join(map(safe, r)) + r" \\" for r in [grid.cells, *grid.cells.to_numpy()])
    below = r"p{\dimexpr 0.98\linewidth-2\tabcolsep}"
    lines = [
        r"% Needs \usepackage{array, booktabs, longtable}.",
        r"% For Chinese text, add \usepackage{ctex} and compile with XeLaTeX.",
        r"\begingroup\small\setlength{\tabcolsep}{3pt}",
        rf"\begin{{longtable}}{{{layout}}}",
        *[r"\toprule", head, r"\midrule", r"\endhead", *rows, r"\bottomrule"],
        rf"\multicolumn{{{len(sides)}}}{{{below}}}{{\footnotesize {safe(note)}}}",
        r"\end{longtable}\endgroup",
    ]
    return "\n".join(lines) + "\n"
