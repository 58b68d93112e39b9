"""`cu.audit`: fit the stated model, estimate its coefficients, and check it in ten ways."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from course_engine.batches import with_progress
from course_engine.blas import one_blas_thread
from course_engine.fitting.qr import Factors
from course_engine.inputs.formulas import from_formulas
from course_engine.inputs.validation import complete_rows, header
from course_engine.names import choose, spelling_checked
from course_engine.randomness import seed_from
from course_engine.writing import files, formats
from course_utils.auditing import paragraph, pictures, report
from course_utils.auditing.checks import CHECKS
from course_utils.auditing.checks.evidence import Finding
from course_utils.auditing.study import Study, columns_of, find_term
from course_utils.auditing.table import RegressionTable, regression_table
from course_utils.stats.ols import Fit
from course_utils.stats.results.bootstrap import Bootstrap
from course_utils.stats.results.report import Table
from course_utils.style import styled


@spelling_checked
def audit(
    formula: str,
    data: Any,
    *,
    term: str | None = None,
    alternatives: Sequence[str] = (),
    groups: str | None = None,
    time: str | None = None,
    missing: str = "raise",
    labels: Mapping[str, str] | None = None,
    equal_noise: bool = False,
    n_resamples: int | None = None,
    rng: Any = None,
) -> "Audit":
    """Fit a model, estimate its coefficients, and check whether they can be trusted.

    Parameters
    ----------
    formula : str
        The model, such as ``"y ~ x + g"``. The audit never replaces it with another.
    data : DataFrame
        The table, as `load` returns it.
    term : str, optional
        The term that your question is about. Without it, all terms are reported.
    alternatives : list of str
        Other reasonable models of the same response, to show beside yours. All use the same rows.
    groups : str, optional
        The column that says which rows share a person, place or firm.
    time : str, optional
        The column of dates or numbers that puts the rows in time order.
    missing : {"raise", "drop"}
        Whether to refuse rows with missing values, or to leave them out.
    labels : dict, optional
        Readable names for columns, such as ``{"body_mass_g": "Body mass (g)"}``.
    equal_noise : bool
        Whether you know in advance that independent rows are all equally noisy. This can give a
        narrower interval in a small table.
    n_resamples : int, optional
        For the bootstrap. The default is 9,999, and fewer (down to 1,999) above 2,000 rows.
    rng : int or Generator, optional
        The seed. The report states the one that was used.

    Returns
    -------
    Audit

    Examples
    --------
    >>> from course_utils import load
    >>> result = audit("foodexp ~ income", load("engel"), rng=1)
    >>> result.checks.loc["noise", "verdict"]
    'warning'
    """
    if not isinstance(formula, str) or not isinstance(data, pd.DataFrame | dict):
        raise ValueError('Give a formula and a DataFrame, as in audit("y ~ x", cu.load("t.csv")).')
    data = pd.DataFrame(data).copy()
    others = [alternatives] if isinstance(alternatives, str) else list(alternatives)
    response = formula.partition("~")[0]
    formulas = [formula, *(one if "~" in one else f"{response}~ {one}" for one in others)]
    groups, time = _column("groups", groups, data), _column("time", time, data)
    if equal_noise and (groups is not None or time is not None):
        raise ValueError("equal_noise is for independent rows. Leave it out with groups or time.")

    used = [*(name for one in formulas for name in columns_of(one, data)), groups, time]
    needed = [name for name in dict.fromkeys(used) if name is not None]
    kept = complete_rows(data[needed].isna().to_numpy(), needed, data.index, missing)
    fits = [
        Fit(Factors(replace(d, kept=kept))) for d in from_formulas(formulas, data[kept], missing)
    ]
    _require_question(fits)
    if time is not None and groups is None:
        _require_one_series(data.loc[kept, time])
    if n_resamples is None:
        n_resamples = int(np.clip(round(20_000_000 / fits[0].n, -3), 2_000, 10_000)) - 1
    term = None if term is None else find_term(fits[0], term)
    labels = {str(name): str(label) for name, label in (labels or {}).items()}
    settings = (term, groups, time, labels, bool(equal_noise), n_resamples, seed_from(rng))
    names = ["Stated model", *(f"Alternative {i}" for i in range(1, len(fits)))]
    models = {
        name: Study(one, fit, data, needed, kept, *settings)
        for name, one, fit in zip(names, formulas, fits, strict=True)
    }
    for study in models.values():
        study.estimates  # noqa: B018  (All slow work is done now, under the progress bar.)
    with one_blas_thread():
        each = (check(models[names[0]]) for check, _, _ in CHECKS.values())
        return Audit(models, dict(zip(CHECKS, with_progress(each, len(CHECKS)), strict=True)))


def _column(option: str, name: Any, data: pd.DataFrame) -> Any:
    if name is not None and not isinstance(name, str):
        raise ValueError(f"{option} must be the name of one column. Add it to the table first.")
    return None if name is None else header(name.strip("`"), data)


def _require_one_series(times: pd.Series) -> None:
    if times.nunique() < len(times) / 2:
        raise ValueError(
            f"Many rows share each {times.name!r}, so they are not one series. Give groups too: "
            f"the column of people, places or firms. Or give groups={times.name!r} and no time."
        )


def _require_question(fits: list[Fit]) -> None:
    first = fits[0]
    if not first.terms:
        raise ValueError("The model has no predictor, so there is nothing to audit.")
    if first.rss == 0:
        raise ValueError(
            f"The model fits {first.design.response!r} exactly, so there is no noise to judge. "
            "Check that the response varies, and that no predictor was calculated from it."
        )
    for fit in fits[1:]:
        if not np.array_equal(fit.design.y, first.design.y):
            raise ValueError(f"{fit.formula!r} has another response. Give it an audit of its own.")


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """The result of `audit`. In a notebook it shows the answer, the warnings and the checks."""

    _models: dict[str, Study]
    _findings: dict[str, Finding]

    @property
    def _study(self) -> Study:
        return next(iter(self._models.values()))

    @property
    def fit(self) -> Fit:
        """The stated model, fitted by least squares."""
        return self._study.fit

    @property
    def bootstrap(self) -> Bootstrap:
        """The resamples behind the intervals and p-values."""
        return self._study.bootstrap

    @property
    def labels(self) -> dict[str, str]:
        """The readable names that were given."""
        return dict(self._study.labels)

    @property
    def estimate(self) -> pd.DataFrame:
        """`estimate`, `se`, `low`, `high` and `p` for each coefficient of the term, or for all."""
        study = self._study
        return (
            study.estimates.loc[list(study.main_columns)] if study.term else study.estimates
        ).copy()

    @property
    def sensitivity(self) -> pd.DataFrame:
        """The same for the stated model and each alternative, by formula and coefficient."""
        wanted = self.estimate.index
        parts = {
            s.formula: s.estimates[s.estimates.index.isin(wanted)] for s in self._models.values()
        }
        return Table(pd.concat(parts))

    @property
    def differences(self) -> pd.DataFrame | None:
        """All pairs of the term's levels, if it is a category with three or more. Else None."""
        return paragraph.differences(self._study)

    @property
    def checks(self) -> pd.DataFrame:
        """Each check's `verdict`, `finding`, `advice`, and the `lesson` that explains it."""
        rows = [(f.verdict, f.finding, f.advice, CHECKS[c][2]) for c, f in self._findings.items()]
        return Table(rows, list(CHECKS), ["verdict", "finding", "advice", "lesson"])

    @cached_property
    def answer(self) -> str:
        """What the estimate means, in plain words."""
        return "\n".join(paragraph.answer(self._study, self._findings))

    @cached_property
    def paragraph(self) -> str:
        """The methods and results, for a paper."""
        return paragraph.paragraph(self._models, self._findings)

    @property
    def table(self) -> RegressionTable:
        """The regression table of the stated model and its alternatives."""
        boots = {name: study.bootstrap for name, study in self._models.items()}
        return regression_table(boots, labels=self.labels, terms=[self._study.term])

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes."""
        return ["estimate", "fit", *(c for c, found in self._findings.items() if found.picture)]

    def figure(self, name: str, style: str | None = None) -> Figure:
        """Draw one of the audit's figures.

        Parameters
        ----------
        name : str
            "estimate", "fit", or the name of a check that has a picture.
        style : {"notebook", "print", "lecture"}, optional
            This is as in `use_style`.

        Returns
        -------
        Figure
        """
        choose("figure", name, self.figures)
        with styled(style):
            if name in self._findings and (picture := self._findings[name].picture):
                return picture.draw()
            return pictures.fit(self._study) if name == "fit" else pictures.estimates(self._models)

    def save(self, folder: files.Place | None = None) -> Path:
        """Write report.html, report.docx, table.tex and the figures. No file is ever replaced.

        Parameters
        ----------
        folder : str or path, optional
            A folder that holds no report yet. The default is the first of audit_1, audit_2, …
            that does not exist.

        Returns
        -------
        Path
            The folder.
        """
        if folder is None:
            folder = next(path for i in count(1) if not (path := Path(f"audit_{i}")).exists())
        place = Path(folder).expanduser()
        files.require_free(place / "report.html")  # Refuse before the slow drawing.
        files.create({place / name: content for name, content in report.contents(self).items()})
        return place

    def __repr__(self) -> str:
        return formats.text(report.summary(self))

    def _repr_html_(self) -> str:
        return formats.html(report.summary(self))
