"""The result of a cross-validation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from course_engine.inputs.validation import Array
from course_engine.names import listing
from course_utils.stats.ols import Fit
from course_utils.stats.results.model import Model
from course_utils.stats.results.report import Report, Summary, Table


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Report):
    """Held-out predictions and their pooled scores.

    Attributes
    ----------
    predictions : array
        One value per row. It is NaN if the row has no prediction, and a mean if it has several.
    rmse, r2 : float
        The scores of the rows that have a prediction.
    unpredicted : pandas.Index
        The labels of held-out rows that could not be predicted, such as the only row of a level.
    own_term : str
        The term that gives each group its own level, if there is one.
    """

    fit: Fit | Model
    predictions: Array
    rmse: float
    r2: float
    unpredicted: pd.Index
    own_term: str
    folds: int
    method: str
    seed: int

    def _summary(self) -> Summary:
        scores = {"RMSE": [self.fit.rmse, self.rmse], "R²": [self.fit.r2, self.r2]}
        table = Table(scores, index=["fitted rows", "held-out rows"]).round({"R²": 10}) + 0.0
        notes = ["R² is undefined: the response is constant."] if np.isnan(self.r2) else []
        if self.fit.searched:
            notes.append("The search for terms was repeated in each fold.")
        if self.own_term:
            notes.append(
                f"A held-out {self.own_term} is new to the model, so it gets the average level."
            )
        if len(self.unpredicted):
            notes.append(
                f"Rows {listing(self.unpredicted)} have no prediction and are not scored. Their "
                "training rows were too few, or lacked their level of a category."
            )
        return f"Cross-validation: {self.method}", table, notes
