"""The result of `fit_model`: a model that is known only by its `fit` and `predict` functions."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, final

import numpy as np
import pandas as pd

from course_engine.fitting import heldout
from course_engine.inputs.design import Design
from course_engine.inputs.folds import make_folds
from course_engine.inputs.recipe import Recipe, named_parameters
from course_engine.inputs.validation import Array, frozen
from course_utils.stats.criteria import r_squared
from course_utils.stats.results.fitted import Fitted
from course_utils.stats.results.report import Summary, Table


@final
@dataclass(frozen=True, eq=False, repr=False)
class Model(Fitted):
    """A fitted model that is not least squares.

    Attributes
    ----------
    fitted : array
        The fitted value ŷ of each row.
    """

    _design: Design
    recipe: Recipe
    _parameters: Any
    fitted: Array

    @property
    def design(self) -> Design:
        return self._design

    @property
    def parameters(self) -> Any:
        """What `fit` returned."""
        return deepcopy(self._parameters)

    @property
    def coef(self) -> pd.Series:
        """The parameters as numbers, called p1, p2, … unless they came with names."""
        return pd.Series(named_parameters(self._parameters), dtype=float)

    @property
    def residuals(self) -> Array:
        """The residuals, e = y − ŷ."""
        return self.design.y - self.fitted

    @cached_property
    def held_out_residuals(self) -> Array:
        """y − ŷ, where each row is predicted by a fit that never saw it.

        A model that overfits has residuals far smaller than the noise, but these are not. They
        come from ten folds, which are the same for every response on these rows.
        """
        folds = make_folds(self.design, "auto", groups=None, time=None, seed=0)
        errors = heldout.by_refitting(self.recipe, self.design, folds, n_jobs=1)
        return frozen(errors[folds.tested.argsort()])

    @property
    def held_out_r2(self) -> float:
        """R² of the held-out residuals. It is below zero if the mean of y predicts better."""
        return r_squared(self.design.y, self.held_out_residuals)

    @property
    def rmse(self) -> float:
        """The root mean squared error, √(RSS/n)."""
        return float(np.sqrt(np.mean(self.residuals**2)))

    @property
    def r2(self) -> float:
        """1 − RSS/TSS."""
        return r_squared(self.design.y, self.residuals)

    def _predict(self, X: Array) -> Array:
        return self.recipe.predict(self._parameters, X)

    def _fit_to(self, design: Design) -> "Model":
        return fitted_model(design, self.recipe)

    def _summary(self) -> Summary:
        table = Table({"value": {**self.coef, "RMSE": self.rmse, "R²": self.r2}})
        return f"Your model of {self.design.response} (n = {self.n})", table, self.design.notes()


def fitted_model(design: Design, recipe: Recipe) -> Model:
    """Fit the user's model to the rows of a design."""
    parameters = recipe.fit(design.X, design.y)
    return Model(design, recipe, parameters, frozen(recipe.predict(parameters, design.X)))
