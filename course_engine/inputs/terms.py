"""Find the coefficients that a user means by the name of a term."""

import re
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from course_engine.inputs.design import Design
from course_engine.inputs.validation import Array
from course_engine.names import fold, unknown


def columns_to_test(design: Design, term: Any) -> tuple[str, list[int]]:
    """A name for what is tested, and its positions among the coefficients.

    A term is tested together with the interactions that contain it. In y ~ t * g, the coefficient
    of t alone is its slope in the reference level, which would change if a level were renamed.
    """
    known = {**{name: [j] for j, name in enumerate(design.columns)}, **design.terms}
    containing = dict(zip(design.terms, design.contains().T, strict=True))
    names: list[str] = []
    for asked in design.terms if term is None else term if is_list_like(term) else [term]:
        name = _match(asked, list(known))
        names += [name, *compress(design.terms, containing.get(name, []))]
    if not names:
        raise ValueError("There is no predictor to test.")
    names = list(dict.fromkeys(names))
    columns = sorted({j + design.intercept for name in names for j in known[name]})
    return "all predictors" if term is None and len(names) > 1 else " + ".join(names), columns


def level_rows(design: Design, term: str) -> tuple[list[Any], Array]:
    """A category's levels, and for each a row like those of X, with zeros in all other terms."""
    term = _match(term, list(design.terms))
    if design.contains()[:, list(design.terms).index(term)].any():
        raise ValueError(
            f"{term!r} is part of an interaction, so the differences between its levels depend on "
            "the other predictor. Fit a model for each value of that predictor, or use band(new)."
        )
    categories = design.variables().select_dtypes("category")
    named = [name for name in categories if _parts(name) == _parts(term)]
    if not named:
        raise ValueError(f"{term!r} is not a category. For numbers that name levels, write C(x).")
    column = categories[named[0]].cat.remove_unused_categories()
    _, first_rows = np.unique(column.cat.codes, return_index=True)
    rows = np.zeros((len(first_rows), len(design.columns)))
    rows[:, design.terms[term]] = design.X[first_rows][:, design.terms[term]]
    return list(column.cat.categories), rows


def rarest_level(design: Design) -> tuple[str, Any, int] | None:
    """The variable, level and number of rows of the rarest level, if there are any levels."""
    counts = [
        (str(name), level, count)
        for name, column in design.variables().items()
        if isinstance(column.dtype, pd.CategoricalDtype) or column.nunique() == 2
        for level, count in column.value_counts().items()
        if count
    ]
    return min(counts, key=lambda entry: entry[2], default=None)


def _match(asked: Any, known: list[str]) -> str:
    matches = [asked] if asked in known else [n for n in known if _parts(n) == _parts(asked)]
    if len(matches) != 1:
        raise unknown("term", asked, known)
    return matches[0]


def _parts(term: object) -> list[str]:
    """The factors of a term, whatever their order and spelling. C(dose) counts as dose."""
    parts = fold(term).replace("`", "").replace(" ", "").split(":")
    return sorted(re.sub(r"^c\(([^,]+).*\)$", r"\1", part) for part in parts)
