"""Check what a permutation test is asked to test, with which statistic, and in which direction."""

from dataclasses import dataclass
from typing import Any

from course_engine.inputs.design import Design
from course_engine.inputs.terms import columns_to_test
from course_engine.names import choose
from course_engine.resampling.units import Units

STATISTICS = ["cautious", "t", "robust", "slope", "r2"]
ALTERNATIVES = ["two-sided", "greater", "less"]


@dataclass(frozen=True)
class Question:
    """What is tested. `alternative` is "greater" for a statistic that has no sign, such as F."""

    name: str
    columns: list[int]  # These are the positions of the tested coefficients.
    alternative: str
    has_sign: bool

    @classmethod
    def of_columns(cls, design: Design, term: Any, statistic: str, alternative: str) -> "Question":
        """The question for some columns of a least-squares fit."""
        choose("alternative", alternative, ALTERNATIVES)
        choose("statistic", statistic, STATISTICS)
        name, columns = columns_to_test(design, term)
        has_sign = len(columns) == 1 and statistic != "r2"
        if not has_sign and (alternative == "less" or statistic == "slope"):
            raise ValueError(
                f"R² and tests of several columns have no direction, and this is a test of {name}. "
                'Test one coefficient, or do without "less" and "slope".'
            )
        return cls(name, columns, alternative if has_sign else "greater", has_sign)

    @classmethod
    def of_refits(
        cls, design: Design, term: Any, statistic: Any, alternative: str, groups: Units | None
    ) -> "Question":
        """The question for a test that refits the model, which covers all the predictors."""
        choose("alternative", alternative, ALTERNATIVES)
        if term is not None or not (callable(statistic) or statistic in (None, "r2")):
            raise ValueError(
                "A test that refits the model covers all predictors together. Leave out term, "
                'and use statistic="r2" or a function of the fit.'
            )
        if callable(statistic) and alternative == "two-sided":
            raise ValueError(
                'Say which values of your statistic are evidence: alternative="greater" or "less". '
                "For both signs, let it return an absolute value."
            )
        if groups and groups.constant_columns(design.X).all():
            raise ValueError(
                "No predictor varies within the groups, so shuffling within them would change "
                "nothing. Fit the model to one row of means for each group, and test that without "
                "groups."
            )
        side = "greater" if alternative == "two-sided" else alternative  # A large R² is evidence.
        return cls(*columns_to_test(design, None), side, has_sign=False)
