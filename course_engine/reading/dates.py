"""Read dates as people write them, and never guess whether the day or the month comes first."""

import re
from collections.abc import Iterable

import pandas as pd

from course_engine.reading.numbers import MISSING
from course_engine.reading.options import Options, bad_cell

_TIME = r"(?P<time>[ T,]+\d\d?:\d\d[\d:.,]*(?: ?[AP]M)?(?P<zone> ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?))?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR_FIRST = r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?"
# A short year needs slashes or padding, so that version 1.2.10 stays text.
_YEAR_LAST = r"(?=.*\d{4}|\d+/|\d\d.\d\d.)(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<end>\d{4}|\d\d)"
_NAMED = rf"(?:{_DAY}[-/. ]+{_MONTH}|{_MONTH} {_DAY})[-/, ]+(?P<named_year>\d{{4}}|\d\d)"
DATE = re.compile(rf"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED}){_TIME}", re.IGNORECASE)
_MONTH_FORMATS = ["%Y-%m", "%m-%Y", "%b-%Y", "%B-%Y", "%Y-%b", "%b-%y"]
_PERIOD = r"\d{4}[-/. 年MQ]\w{1,3}|\w{1,9}[-/. ]?(1[6-9]|20)\d\d|[A-Za-z]{3}[-/ ]\d\d"
_DOTTED = re.compile(r"(19|20)\d\d\.(0?[1-9]|1[0-2])|(0?[1-9]|1[0-2])\.(19|20)\d\d")


def may_be_months(cells: Iterable[str]) -> bool:
    """Whether these cells look like 01.2018 or 2018.1, which could also be decimals."""
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    return bool(filled) and all(map(_DOTTED.fullmatch, filled))


def read_months(cells: pd.Series, decimal: str | None) -> pd.Series | None:
    """The first day of each month or quarter, or None if the cells hold something else."""
    if cells.empty or not re.fullmatch(_PERIOD, cells.iloc[0]):
        return None
    text = cells.str.replace(r"[/. 年]+|(?<=\d)M(?=\d)", "-", regex=True).str.rstrip("月")
    text = text.str.replace(r"^(Q\d)-?(\d{4})$", r"\2\1", regex=True)
    if text.str.fullmatch(r"(1[6-9]|20)\d\d-?Q[1-4]").all():
        return pd.Series(pd.PeriodIndex(text, freq="Q").to_timestamp(), cells.index)
    readings = (pd.to_datetime(text, format=form, errors="coerce") for form in _MONTH_FORMATS)
    dates = next((d for d in readings if d.dt.year.between(1600, 2099).all()), None)
    if dates is None:
        return None
    year, month = dates.dt.year, dates.dt.month
    if cells.str.fullmatch(r"\d+\.\d+").all():
        # An exchange rate of 1.2018 and a decimal year such as 2018.5 stay numbers.
        padded = cells.str.contains(r"^0|\.0").any()
        shows_months = padded or (month.nunique() > 2 and month.max() > 9)
        if decimal or not may_be_months(cells) or not shows_months:
            return None
        if {9, 11} <= set(month) and 10 not in set(month) and cells.str.endswith(".1").any():
            problem = "may be January, or October that has lost its last zero"
            raise bad_cell(cells, month.idxmin(), problem, "Write dates, or pass decimal='.'")
    elif not cells.str.contains(r"\d{4}").any():
        if year.between(2001, 2031).all() and (month.diff() == 0).mean() > 0.5:
            return None  # In Jan-18, Jan-19, Jan-20 the number may be a day.
        years = [_full_year(cells, row, cell[-2:]) for row, cell in cells.items()]
        return pd.to_datetime(text.str[:-2] + years, format="%b-%Y")
    elif cells.str.fullmatch(r"\d{4}[-/ ][1-4]").all():
        return None  # 2010-1 and 2010-2 may be semesters or quarters.
    elif cells.str.fullmatch(r"\d{4}.\d\d").all() and ((year + 1) % 100 == month).all():
        return None  # 2010-11 and 2011-12 are school years.
    return dates


def _full_year(cells: pd.Series, row: int, year: str) -> str:
    if len(year) == 2 and "40" <= year < "80":
        raise bad_cell(cells, row, f"may be in 19{year} or 20{year}", "Write the year in full")
    return year if len(year) == 4 else ("19" if year >= "80" else "20") + year


def read_dates(cells: pd.Series, options: Options) -> pd.Series:
    """The dates in `cells`, which are indexed by row. Times with a zone are given in UTC."""
    try:  # Most files hold ISO dates in one spelling, which pandas reads at once.
        if re.fullmatch(r"\d{4}-\d\d-\d\d[\d:. T]*", cells.iloc[0]):
            return pd.to_datetime(cells, format=pd.tseries.api.guess_datetime_format(cells.iloc[0]))
    except ValueError:
        pass
    matches = {}
    for row, cell in cells.items():
        if not (match := DATE.fullmatch(cell)):
            raise bad_cell(cells, row, "is not a date, unlike the rest", "Correct it")
        if match["named_year"]:
            _full_year(cells, row, match["named_year"])
        matches[row] = match
    zoned = any(match["zone"] for match in matches.values())
    if zoned and (bare := [row for row, match in matches.items() if not match["zone"]]):
        raise bad_cell(cells, bare[0], "has no time zone, unlike other cells", "Add it")
    dayfirst = options.dayfirst
    if dayfirst is None and not options.yearfirst:
        dayfirst = _day_comes_first(cells, matches)

    def in_iso_order(row: int, match: re.Match[str]) -> str:
        if match["named_year"]:
            return match[0]
        if match["year"]:
            year, month, day = match.group("year", "month", "day")
        elif options.yearfirst:
            year, month, day = match.group("a", "b", "end")
        else:
            year, month, day = match.group("end", *("ba" if dayfirst else "ab"))
        text = f"{_full_year(cells, row, f'{year:0>2}')}-{month:0>2}-{day:0>2}{match['time'] or ''}"
        return text if int(month) <= 12 else ""  # pandas would swap a 13th month with the day.

    spelt = pd.Series([in_iso_order(*item) for item in matches.items()], cells.index)
    dates = pd.to_datetime(spelt, format="mixed", utc=zoned, errors="coerce")
    if dates.isna().any():
        raise bad_cell(cells, dates.isna().idxmax(), "is no date", "Correct it, check dayfirst=")
    return dates


def _day_comes_first(cells: pd.Series, matches: dict[int, re.Match[str]]) -> bool:
    pairs = {row: (int(m["a"]), int(m["b"])) for row, m in matches.items() if m["a"]}
    ends = {int(m["end"]) for m in matches.values() if m["end"]}
    if ends and min(ends) >= 1 and max(ends) <= 31 and all(b <= 12 for _, b in pairs.values()):
        # The year may come first if dashes are used, or if the first number changes least.
        row = min(pairs)
        if "-" in cells[row][:3] or len({a for a, _ in pairs.values()}) < len(ends):
            remedy = "Pass yearfirst=True, or dayfirst=True or dayfirst=False if it comes last"
            raise bad_cell(cells, row, "may have the year first", remedy)
    if any(max(pair) > 12 for pair in pairs.values()):
        return any(a > 12 for a, _ in pairs.values())
    for row, (a, b) in pairs.items():
        if a != b:
            remedy = "Pass dayfirst=True or dayfirst=False"
            raise bad_cell(cells, row, "may have the day or the month first", remedy)
    return True
