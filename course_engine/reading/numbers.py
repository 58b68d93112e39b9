"""Read numbers as people write them: 1,234.5 or 1.234,5, 12%, $5, (3.2), 70 kg."""

import re
from typing import NamedTuple
from unicodedata import normalize

# What stands in for a number that is missing, in lower case. A text column may mean these as words.
# "None" is not among them: as a dose or a count, it means zero.
NO_NUMBER = {"", "-", "--", "–", "—", ".", "..", "...", "?", "na", "n.a.", "nan", "null"}
# These mean "missing" in any column.
NO_VALUE = {"", "n/a", "#n/a", "<na>", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
MISSING = NO_NUMBER | NO_VALUE

CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽元]|USD|EUR|GBP|CHF|CNY)"
_UNIT = r"(?:%|°[CF]?|[kmμ]?g|[kcmμ]?m|m?[lL]|m?s|min|h|lbs?)"
_CELL = re.compile(
    rf"(?P<sign>[-+]?)(?P<before>{CURRENCY})? ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<power>[eE][-+]?\d{1,3})?"
    rf"(?P<minus>-?) ?(?P<after>{CURRENCY}|{_UNIT})?",
    re.ASCII,
)
# Digits in threes, or in the Indian manner (12,34,567), and then the decimals.
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d*)?"),
}
_CODE = re.compile(r"0\d+|\d\d+E\d+|\d{17,}")
_TO_PYTHON = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}


class Number(NamedTuple):
    """A cell's value in Python's spelling, under each decimal mark that it allows."""

    readings: dict[str, str]
    unit: str


def parse(cell: str) -> Number | None:
    """The number in `cell`, if it holds one.

    >>> parse("-1.234,5 €")
    Number(readings={',': '-1234.5'}, unit='€')
    >>> parse("1,234").readings
    {'.': '1234', ',': '1.234'}
    """
    if not cell.isascii():
        if any(power in cell for power in "⁰¹²³⁴⁵⁶⁷⁸⁹"):  # NFKC would turn 10² into 102.
            return None
        cell = normalize("NFKC", cell).replace("−", "-").replace("–", "-").replace("’", "'")
    if cell.startswith("(") and cell.endswith(")"):
        cell = "-" + cell[1:-1]
    match = _CELL.fullmatch(cell)
    if not match:
        infinite = cell.lower().lstrip("+-") in ("inf", "infinity")
        return Number({".": cell, ",": cell}, "") if infinite else None
    sign, before, inner, digits, power, minus, after = match.groups("")
    sign += inner + minus
    if after == "%":
        power = f"e{int(power[1:] or 0) - 2}"
    readings = {
        mark: sign + digits.translate(_TO_PYTHON[mark]) + power
        for mark, pattern in _DIGITS.items()
        if pattern.fullmatch(digits)
    }
    return Number(readings, before + after) if readings and len(sign) < 2 else None


def shown_mark(cell: str) -> str | None:
    """The decimal mark that `cell` gives away: 1,5 and 1.234.567 do, 1,234 does not."""
    number = parse(cell)
    return next(iter(number.readings)) if number and len(number.readings) == 1 else None


def is_code(cell: str) -> bool:
    """Whether reading this as a number would lose its spelling: 007, 12E3, or too many digits.

    >>> [is_code(cell) for cell in ("007", "12E3", "12345678901234567", "0", "0.5", "1E3")]
    [True, True, True, False, False, False]
    """
    return bool(_CODE.fullmatch(cell))
