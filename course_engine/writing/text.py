"""Keep text readable wherever it is shown: in a console, or in a page that typesets maths."""

import sys

_PLAIN_SIGNS = {"²": "^2", "−": "-", "–": "-", "×": "x", "±": "+/-", "✓": "OK:", "∞": "inf"}


def printable(text: str) -> str:
    """The text, with a plain spelling of each sign that the console's encoding doesn't have."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    missing = {sign for sign in _PLAIN_SIGNS if not sign.encode(encoding, "ignore")}
    plain = text.translate({ord(sign): _PLAIN_SIGNS[sign] for sign in missing})
    return plain.encode(encoding, "backslashreplace").decode(encoding)


def as_text(html: str) -> str:
    """Keep a page from typesetting what stands between two dollar signs."""
    return html.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
