"""The table that every results section has: models side by side."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from course_engine.names import choose, spelling_checked
from course_engine.writing import files, formats
from course_utils.auditing import wording
from course_utils.auditing.study import estimates
from course_utils.stats.ols import Fit
from course_utils.stats.results.bootstrap import Bootstrap

MANY_COEFFICIENTS = 10  # A category with so many gets one line, unless `terms` names it.


@spelling_checked
def regression_table(
    results: Any, *, labels: wording.Labels | None = None, show: str = "interval", terms: Any = ()
) -> "RegressionTable":
    """Put models side by side, with readable names, for a paper.

    Parameters
    ----------
    results : fit, bootstrap or audit, or a list or dict of them
        One column each. The keys of a dict become the headings.
    labels : dict, optional
        Readable names for columns, such as ``{"body_mass_g": "Body mass (g)"}``.
    show : {"interval", "se"}
        What stands in brackets with each estimate: its 95% interval or its standard error.
    terms : list of str
        Terms to list in full. Otherwise a category with ten or more coefficients gets one line.

    Returns
    -------
    RegressionTable
        With `cells`, `note`, `to_html`, `to_latex` and `to_docx`.

    Examples
    --------
    >>> from course_utils import load, ols
    >>> table = regression_table(ols("foodexp ~ income", load("engel")), show="se")
    >>> table.cells.iloc[1].tolist()
    ['Income', '0.485', '(0.014)', 'p < 0.001']
    """
    choose("thing to show", show, ["interval", "se"])
    if not isinstance(results, Mapping):
        listed = results if isinstance(results, list | tuple) else [results]
        results = {f"Model {i}": result for i, result in enumerate(listed, start=1)}
    if not results:
        raise ValueError("regression_table needs at least one fit, bootstrap or audit.")
    known = {k: v for one in results.values() for k, v in getattr(one, "labels", {}).items()}
    known |= labels or {}
    columns, methods = {}, {}
    for heading, given in results.items():
        result = getattr(given, "bootstrap", given)
        fit = result.fit if isinstance(result, Bootstrap) else result
        if not isinstance(fit, Fit):
            raise ValueError(
                "regression_table takes results of cu.ols, their bootstraps, and audits, but "
                f"{heading} is a {type(fit).__name__}."
            )
        columns[str(heading)] = _column(result, fit, known, show, terms)
        methods[str(heading)] = ("the classical t test", "") if result is fit else describe(result)

    # Rows keep the order in which they first appear, within each part of the table.
    keys = dict.fromkeys(key for column in columns.values() for key in column)
    rows = []
    for key in sorted(keys, key=lambda key: key[0]):
        name, entries = wording.capitalised(key[1]), [c.get(key, []) for c in columns.values()]
        if len(entries) == 1:  # With one model, there is room to put the three numbers in a row.
            rows.append([name, *entries[0], "", ""][:4])
        else:
            rows += zip_longest([name], *entries, fillvalue="")
    headings = list(columns)
    if len(columns) == 1:
        headings = ["Estimate", "95% interval" if show == "interval" else "SE", "p-value"]
    return RegressionTable(pd.DataFrame(rows, columns=["", *headings]), _note(methods, show))


def describe(boot: Bootstrap) -> tuple[str, str]:
    """How a bootstrap's intervals were made, and what was drawn, as parts of a sentence."""
    drawn = f"{boot.n_resamples:,} {boot.scheme} resamples of {boot.drawn}, seed {boot.seed}"
    if boot.method == "cautious":
        return "the wider of a t interval and a bootstrap-t interval", drawn
    return f"a {boot.method} bootstrap", drawn


def _note(methods: dict[str, tuple[str, str]], show: str) -> str:
    """The words under the table. Models are named only where they differ."""

    def by_model(part: int) -> str:
        headings: dict[str, list[str]] = {}
        for heading, method in methods.items():
            headings.setdefault(method[part], []).append(heading)
        return "; ".join(
            f"{text} ({wording.joined(names)})" if len(headings) > 1 else text
            for text, names in headings.items()
            if text
        )

    bracket = "95% confidence intervals" if show == "interval" else "standard errors"
    source = "Intervals and p-values" if show == "interval" else "The p-values"
    note = f"Least-squares estimates, with {bracket} in brackets. {source} are from {by_model(0)}."
    if by_model(1):
        note += f" Bootstrap: {by_model(1)}."
        if show == "se":
            note += " Its standard errors are the SDs of the resampled estimates."
    return note


def _column(result: Any, fit: Fit, labels: wording.Labels, show: str, terms: Any) -> dict:
    """One model's cells, by (part of the table, readable name, coefficient)."""
    cells = {(0, "Response", ""): [wording.readable(fit.design.response, labels)]}
    names, found = wording.coefficients(fit, labels), estimates(result)
    for term, columns in fit.design.terms.items():
        own = [fit.design.columns[j] for j in columns]
        unjudged = len(own) > 1 and np.isinf(found.loc[own, "se"]).all()  # As fixed effects are.
        if (len(own) >= MANY_COEFFICIENTS or unjudged) and term not in terms:
            found = found.drop(own)
            name = wording.term_name(fit.design, term, labels)
            cells[3, name, ""] = [wording.count(len(columns), "coefficient")]
    for key, row in found.iterrows():
        estimate, se, low, high = row[["estimate", "se", "low", "high"]] * names.loc[key, "scale"]
        spread = wording.limits(low, high, se) if show == "interval" else wording.number(se, se)
        lines = [wording.number(estimate, se), f"({spread})", wording.p_value(row["p"])]
        part = 1 + (key == "Intercept")
        cells[part, names.loc[key, "name"], key] = lines if np.isfinite(se) else lines[:2]
    cells[4, "Rows (n)", ""] = [f"{fit.n:,}"]
    for name, value in {"R²": fit.r2, "Adjusted R²": fit.adj_r2}.items():
        cells[4, name, ""] = [wording.share(value)]
    return cells


@dataclass(frozen=True, eq=False, repr=False)
class RegressionTable:
    """A finished table. `cells` holds its text, and `note` says how it was worked out."""

    cells: pd.DataFrame
    note: str

    @property
    def blocks(self) -> list[formats.Block]:
        """The table and its note, as parts of a report."""
        return [formats.Grid(self.cells), formats.Paragraph(self.note)]

    def __repr__(self) -> str:
        return formats.text(self.blocks)

    def _repr_html_(self) -> str:
        return formats.html(self.blocks)

    def to_html(self, path: files.Place | None = None) -> str:
        """Return the table as a web page.

        Parameters
        ----------
        path : str or path, optional
            A new file, to which the text is also written.
        """
        return _written(formats.page("Regression table", self.blocks), path)

    def to_latex(self, path: files.Place | None = None) -> str:
        """Return the table as LaTeX.

        Parameters
        ----------
        path : str or path, optional
            A new file, to which the text is also written.
        """
        return _written(formats.latex(formats.Grid(self.cells), self.note), path)

    def to_docx(self, path: files.Place) -> None:
        """Write the table to a Word file.

        Parameters
        ----------
        path : str or path
            The file, which must not exist yet.
        """
        files.create({Path(path).expanduser(): formats.docx(self.blocks)})


def _written(text: str, path: files.Place | None) -> str:
    if path is not None:
        files.create({Path(path).expanduser(): text.encode()})
    return text
