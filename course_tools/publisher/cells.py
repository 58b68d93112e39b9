"""Turn a lesson's cells into Pandoc's Markdown, for a web page, the book or a slide."""

import re
from dataclasses import dataclass
from html import escape
from inspect import cleandoc
from itertools import groupby
from typing import Any

import click

from course_engine.protocol import METADATA_KEY
from course_tools.figures import Record
from course_tools.publisher.course import tagged
from course_tools.publisher.recorder import CHECK_KEY
from course_tools.publisher.runs import Run
from course_tools.publisher.tools import Medium, Text, fill
from course_tools.quotes import COMMENT
from course_utils.teaching.records import Exercise, Quiz

_LONGEST_LINE = 100  # characters; this many fit on a slide


def text(plain: str) -> str:
    """Markdown that reads as exactly this text."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(plain.split()))


def fence(code: str, kind: str) -> str:
    """A code block that nothing inside it can close."""
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{ticks}{kind}\n{code.rstrip()}\n{ticks}"


def div(kind: str, *blocks: str) -> str:
    """Blocks under a class, which the style sheets and the book's template know."""
    return "\n\n".join([f"::: {kind}", *blocks, ":::"])


def element(tag: str, attributes: str, *blocks: str) -> str:
    """Blocks inside an element of HTML."""
    start, end = fence(f"<{tag} {attributes}>", "{=html}"), fence(f"</{tag}>", "{=html}")
    return "\n\n".join([start, *blocks, end])


def folded(attributes: str, label: str, *blocks: str) -> str:
    """Blocks that a click on their label opens."""
    return element("details", attributes, element("summary", "", label), *blocks)


def quiz_answer(quiz: Quiz) -> str:
    """The right option of a quiz and its explanation."""
    option = quiz.lettered[quiz.key]
    return f"**({quiz.key})** {' '.join(option.text.split())}\n\n{cleandoc(option.explanation)}"


def _prose(cell: Any) -> str:
    """A Markdown cell without its comments, and with any pictures that were pasted into it."""
    markdown = COMMENT.sub("", cell.source)
    for name, versions in cell.get("attachments", {}).items():
        kind, picture = next(iter(versions.items()))
        markdown = markdown.replace(f"(attachment:{name}", f"({_inline(kind, picture)}")
    return markdown


def _printed(printed: str) -> str:
    """Printed text keeps its lines, unless one is so long that it must be a paragraph."""
    is_prose = any(len(line) > _LONGEST_LINE for line in printed.splitlines())
    return div("{.printed .prose}" if is_prose else "printed", fence(printed.strip("\n"), ""))


def _inline(kind: str, base64: str) -> str:
    return f"data:{kind};base64,{''.join(base64.split())}"


@dataclass(frozen=True)
class Writer:
    """Writes the cells of one lesson for one medium. `root` leads to the site's folder."""

    run: Run
    medium: Medium
    root: str = ""

    def text(self, *blocks: str) -> Text:
        """The blocks as a text of this lesson, ready for Pandoc."""
        return Text("\n\n".join(blocks), self.run.lesson.name, self.medium, self.root)

    def lesson(self) -> str:
        """The whole lesson, to be read."""
        cells = self.run.lesson.notebook.cells
        title, _, opening = self.cell(0).partition("\n")
        blocks = [title, div("opening", opening)]
        kept = [
            place for place in range(1, len(cells)) if not tagged(cells[place], "notebook-only")
        ]
        parts = ("exercise-text", "exercise", "exercise-check")
        for is_exercise, places in groupby(kept, lambda place: tagged(cells[place], *parts)):
            shown = list(map(self.cell, places))
            blocks += [div("exercise", *shown)] if is_exercise else shown
        return "\n\n".join(blocks)

    def cell(self, position: int) -> str:
        """The cell at this position, with its outputs."""
        cell = self.run.lesson.notebook.cells[position]
        record = self.run.lesson.records.get(position)
        if cell.cell_type != "code":
            return _prose(cell) if cell.cell_type == "markdown" else ""
        if isinstance(record, Quiz):
            return self._quiz(record)
        if isinstance(record, Exercise):
            return self._how_to_solve(record)
        if tagged(cell, "exercise"):
            return fence(cell.source, "python")
        if tagged(cell, "tally"):
            if self.medium == "web":
                return fence('<p class="tally" aria-live="polite"></p>', "{=html}")
            return div("aside", "The quiz answers and the hints are at the end of this lesson.")
        blocks = [self._code(cell)]
        outputs = self.run.notebook.cells[position].outputs
        for is_check, group in groupby(outputs, lambda out: CHECK_KEY in out.get("metadata", ())):
            if is_check:
                claims = (f"[✓]{{.tick}} {text(out.metadata[CHECK_KEY])}" for out in group)
                blocks.append(div("checks", *claims))
            else:
                blocks += map(self._output, group)
        return "\n\n".join(blocks)

    def _code(self, cell: Any) -> str:
        code = fence(cell.source, "python")
        if self.medium == "deck":
            return code if tagged(cell, "show-code") else ""
        if all(line.startswith("#") for line in cell.source.splitlines() if line.strip()):
            return ""  # A cell with no code is a place to type, which a page doesn't have.
        if not cell.metadata.get("jupyter", {}).get("source_hidden"):
            return code
        label = text(cell.source.partition("\n")[0].lstrip("# "))
        if self.medium == "book":
            return div("aside", f"Code in the notebook: {label}")
        return folded('class="folded"', f"Code: {label}", code)

    def _output(self, output: Any) -> str:
        if output.output_type == "stream":
            return _printed(output.text)
        if METADATA_KEY in output.metadata:
            return self._figure(self.run.figures[output.metadata[METADATA_KEY]["name"]])
        if "text/html" in output.data:
            return div("result", fence(output.data["text/html"], "html-output"))
        for kind in ("text/markdown", "text/latex"):
            if kind in output.data:
                return div("result", output.data[kind])
        if self.medium == "deck" and "image/png" in output.data:  # A lecture must not be held up.
            return f"![]({_inline('image/png', output.data['image/png'])})"
        if any(kind.startswith("image/") for kind in output.data):
            raise click.ClickException(
                f"{self.run.lesson.name} has a picture with no name or alt text. "
                "Show it with cu.show."
            )
        return _printed(output.data.get("text/plain", ""))

    def _figure(self, figure: Record) -> str:
        caption = f"**Figure {figure['number']}** {text(figure['caption'])}"
        controls = figure["frames"]["controls"] if figure["frames"] else []
        if self.medium == "book":
            if controls:
                settings = (f"{c['label']} = {c['options'][c['default']]}" for c in controls)
                caption += (
                    " [On the website and in the notebook this figure has sliders. "
                    f"Here they are set to {text(', '.join(settings))}.]{{.sliders}}"
                )
            file = f"figures/{figure['name']}.png"
            picture = f"![{text(figure['alt'])}]({file}){{.drawn width={figure['width']}}}"
            return div("figure", picture, div("caption", caption))
        on_slide = self.medium == "deck"
        html = fill("figure.html", figure=figure, on_slide=on_slide, root=self.root)
        return div("figure", fence(html, "{=html}"), "" if on_slide else div("caption", caption))

    def _quiz(self, quiz: Quiz) -> str:
        """On a screen, a click on an option opens its explanation."""
        options = []
        for letter, option in quiz.lettered.items():
            choice = f"[{letter}]{{.letter}} {' '.join(option.text.split())}"
            if self.medium != "book":
                verdict = "**✓ Right.**" if option.correct else "**✗ No.**"
                why = div("explanation", f"{verdict} {cleandoc(option.explanation)}")
                tone = "good" if option.correct else "bad"
                attributes = f'class="option {tone}" name="{escape(quiz.name)}"'
                choice = folded(attributes, choice, why)
            options.append(choice)
        label = div("label", f"Quiz {self.run.lesson.quizzes.index(quiz) + 1}")
        return div("quiz", label, div("question", cleandoc(quiz.question)), *options)

    def _how_to_solve(self, exercise: Exercise) -> str:
        """What stands in place of an exercise's check, which only a running notebook can do."""
        if self.medium == "book":
            return div("aside", "The notebook checks your answer. This lesson ends with hints.")
        hints = ""
        for number, hint in reversed(list(enumerate(exercise.hints, start=1))):
            hints = folded('class="hint"', f"Hint {number}", div("aside", cleandoc(hint), hints))
        advice = (
            "To write your answer and have it checked, "
            "[open this lesson as a notebook](install.html)."
        )
        return "\n\n".join([hints, div("aside", advice)])
