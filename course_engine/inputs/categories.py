"""Decide whether a column in a formula holds numbers or categories."""

from typing import Any

import pandas as pd

from course_engine.inputs.validation import numbers
from course_engine.names import fold, listing

MAX_LEVELS = 1_000
NUMBER = r"[\s<>~≈$€£¥+−-]*[.,]?\d[\d.,\s]*(?:[eE][-+]?\d+)?%?\s*"
SCIENTIFIC = r"\s*[\d.]+[eE][-+]\d+\s*"
MOMENT = r"\d\d?:\d\d(?::\d\d)?|\d{4}[-/]\d\d(?:[-/]\d\d.*)?|\d\d?[-/]\d\d?[-/]\d\d.*"
# These name a range or a rank: <25, 25-34, 65+, 65 or more, 1990s and 3rd.
BAND = (
    r"\s*(?:[<>≤≥]=?\s*[$€£¥]?\d.*|[$€£¥]?\d[\d.,]*\s*[a-zA-Z%]*\s*"
    r"(?:(?:[-–~]|\bto\b)\s*[$€£¥]?\d.*|\+.*|\b(?:or|and)\b.*)|\d*0s|\d+-|\d+(?:st|nd|rd|th)\b.*)"
)
FEW_LEVELS = 5  # So few numbers with a unit or beside a band, as in 0, 1, 2, 3+, are categories.


def levels_of(column: pd.Series, name: str, declared: bool) -> list[Any] | None:
    """The levels of a category, or None for numbers. `declared` says it stood inside C(…)."""
    declared = declared or isinstance(column.dtype, pd.CategoricalDtype)
    if not declared and pd.api.types.infer_dtype(column) not in (
        "string",
        "mixed",
        "mixed-integer",
    ):
        return None
    levels = list(pd.Categorical(column).remove_unused_categories().categories)
    if not declared:
        _refuse_lookalikes(column, name, levels)
    require_few_levels(name, len(levels))
    if len(levels) == 1:
        raise ValueError(f"{name!r} is constant: it is {levels[0]!r} in every row. Leave it out.")
    return levels


def require_few_levels(name: str, count: int) -> None:
    """Refuse a category with more levels than a model can hold."""
    if count > MAX_LEVELS:
        raise ValueError(
            f"{name!r} has {count:,} levels; the limit is {MAX_LEVELS:,}. Merge rare levels "
            "or, if it identifies people or places, leave it out and pass it as groups."
        )


def _are_measurements(text: pd.Series, rows: int) -> bool:
    """Whether these distinct pieces of text are numbers or times, and not names or bands."""
    is_band = text.str.fullmatch(BAND) & ~text.str.fullmatch(f"{MOMENT}|{SCIENTIFIC}")
    others = text[~is_band]
    is_number = others.str.fullmatch(f"{NUMBER}|{MOMENT}")
    if is_band.any() and is_number.sum() <= FEW_LEVELS and len(others) <= 2 * FEW_LEVELS:
        return False
    units = others[others.str.match(NUMBER)].str.replace(f"^{NUMBER}", "", regex=True)
    one_unit = units.value_counts().max() > len(text) / 2
    has_unit = len(text) > FEW_LEVELS and (one_unit or len(units) > rows / 2)
    return is_number.mean() >= 0.5 or has_unit


def _refuse_lookalikes(column: pd.Series, name: str, levels: list[Any]) -> None:
    """Text that only looks like a category would quietly get a coefficient per spelling."""
    remedy = f"If these really are categories, write C({name})."
    text = pd.Series(levels).astype(str)
    if _are_measurements(text, len(column)):
        odd = column[pd.to_numeric(column, errors="coerce").isna()]
        cell = odd if len(odd) else column
        raise ValueError(
            f"{name!r} looks like numbers or times stored as text: row {cell.index[0]} holds "
            f"{cell.iloc[0]!r}. Correct it and convert the column with pd.to_numeric or "
            f"pd.to_datetime. {remedy}"
        )
    if len(blank := [level for level in levels if not fold(level)]):
        row = column.index[column == blank[0]][0]
        raise ValueError(
            f"{name!r} is blank in row {row}. Replace blanks with None, or fill them in."
        )
    if len(twins := text[text.map(fold).duplicated(keep=False)]):
        raise ValueError(
            f"{name!r} has levels that differ only in letter case or spaces: "
            f"{listing(repr(str(twin)) for twin in twins)}. Spell each one way. {remedy}"
        )


def prepared(column: pd.Series, name: str, levels: list[Any] | None) -> Any:
    """The column as floats, or as a category with exactly these levels."""
    if levels is None:
        return numbers(column, name)
    codes = pd.Index(levels).get_indexer(column)
    if (codes < 0).any():
        raise ValueError(
            f"{name!r} has the level {listing(map(repr, column[codes < 0].unique().tolist()))}, "
            f"which the model has never seen. It knows {listing(map(repr, levels))}."
        )
    return pd.Categorical.from_codes(codes, levels)
