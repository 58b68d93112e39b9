"""The one look of all feedback: a card that reads as plain text and as HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from inspect import cleandoc

import mistune

from course_engine.writing.text import printable

# Tints are translucent and text keeps the page's colour, so one card suits light and dark themes.
TONES = {"good": "0, 158, 115", "bad": "213, 94, 0", "neutral": "86, 150, 210"}
_CODE = "white-space: pre-wrap; margin: 0; padding: 0; background: transparent; color: inherit"
_markdown = mistune.create_markdown(escape=True, plugins=["math"])


def to_html(markdown: str) -> str:
    """Render a record's prose."""
    return str(_markdown(cleandoc(markdown))).replace("<p>", '<p style="margin: 0.4em 0">')


@dataclass(frozen=True)
class Verbatim:
    """Code, values or a learner's own text: shown as it is, beside an optional label."""

    text: str
    label: str = ""


@dataclass(frozen=True, repr=False)
class Card:
    """A heading over paragraphs of Markdown and `Verbatim` parts."""

    tone: str
    heading: str
    parts: Sequence[str | Verbatim] = ()

    def __repr__(self) -> str:
        return printable("\n".join([self.heading, *map(_part_text, self.parts)]))

    def _repr_html_(self) -> str:
        colour = TONES[self.tone]
        return (
            f'<div class="course-card" style="border-left: 4px solid rgb({colour}); '
            f"background-color: rgba({colour}, 0.12); padding: 0.6em 1em; margin: 0.3em 0; "
            f'max-width: 52em; line-height: 1.5"><strong>{escape(self.heading)}</strong>'
            f"{''.join(map(_part_html, self.parts))}</div>"
        )


def _part_text(part: str | Verbatim) -> str:
    if isinstance(part, str):
        return cleandoc(part)
    if not part.label:
        return f"\n{part.text}\n"
    return f"  {part.label + ':':<10} " + part.text.replace("\n", "\n" + " " * 13)


def _part_html(part: str | Verbatim) -> str:
    if isinstance(part, str):
        return to_html(part)
    label = f'<div style="min-width: 6em">{escape(part.label)}</div>' if part.label else ""
    return (
        '<div style="display: flex; margin: 2px 0; padding: 0.3em 0.7em; '
        f'background-color: rgba(128, 128, 128, 0.12)">{label}'
        f'<pre style="{_CODE}; line-height: 1.6">{escape(part.text)}</pre></div>'
    )
