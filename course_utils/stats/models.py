"""Any other model, given as two functions: one that fits and one that predicts."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from course_engine.fitting import heldout
from course_engine.fitting.qr import require_rows
from course_engine.inputs.design import Design, from_arrays
from course_engine.inputs.folds import make_folds
from course_engine.inputs.recipe import Recipe, named_parameters
from course_engine.inputs.validation import Array, frozen
from course_engine.names import spelling_checked
from course_utils.stats.ols import Fit
from course_utils.stats.report import Report, Table


@spelling_checked
def fit_model(
    X: Any,
    y: Any,
    *,
    fit: Callable[[Any, Array], Any],
    predict: Callable[[Any, Any], Any],
    missing: str = "raise",
) -> "Model":
    """Wrap a model so that `bootstrap`, `cross_validate` and `permutation_test` accept it.

    Parameters
    ----------
    X, y : list, array, Series or DataFrame
        The predictors and the response, as numbers, with one row per case.
    fit : function
        ``fit(X, y)`` returns the parameters: numbers, a dict of numbers, or any object.
    predict : function
        ``predict(parameters, X)`` returns one prediction per row. Both functions get a copy of X:
        a DataFrame if you gave one, and otherwise an array with as many dimensions.
    missing : {"raise", "drop"}
        Whether rows with missing values are refused or left out.

    Returns
    -------
    Model

    Examples
    --------
    >>> median = fit_model([1, 2, 3], [4, 9, 5], fit=lambda x, y: np.median(y),
    ...                    predict=lambda level, x: np.full(len(x), level))
    >>> median.residuals
    array([-1.,  4.,  0.])
    """
    if not (callable(fit) and callable(predict)):
        raise ValueError("fit and predict must be functions: fit(X, y) and predict(parameters, X).")
    design = from_arrays(X, y, False, missing)
    require_rows(len(design.y))
    headers = list(X.columns) if isinstance(X, pd.DataFrame) else None
    return _fitted(design, Recipe(fit, predict, flat=np.ndim(X) == 1, headers=headers))


@dataclass(frozen=True, eq=False, repr=False)
class Model(Report):
    """A fitted model that is not least squares.

    Attributes
    ----------
    design : Design
        The rows and columns that were fitted.
    fitted : array
        ŷ for each row.
    """

    searched = False  # Any search inside the user's own `fit` is repeated with every refit.

    design: Design
    recipe: Recipe
    _parameters: Any
    fitted: Array

    @property
    def parameters(self) -> Any:
        """What `fit` returned."""
        return deepcopy(self._parameters)

    @property
    def coef(self) -> pd.Series:
        """The parameters as numbers, called p1, p2, … unless they came with names."""
        return pd.Series(named_parameters(self._parameters), dtype=float)

    @property
    def n(self) -> int:
        """The number of rows used."""
        return len(self.design.y)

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

    def predict(self, new: Any) -> Array:
        """Compute ŷ for new cases.

        Parameters
        ----------
        new : DataFrame, dict, Series or array
            The cases, with the same columns as X.

        Returns
        -------
        array
            One prediction per case.
        """
        return self.recipe.predict(self._parameters, self.design.encode(new))

    def refit(self, y: Array) -> "Model":
        """Fit the same model and rows to another response.

        Parameters
        ----------
        y : list, array or Series
            One value for each row that the model used.

        Returns
        -------
        Model
        """
        return _fitted(self.design.with_response(y), self.recipe)

    def _summary(self) -> tuple[str, Table, list[str]]:
        table = Table({"value": {**self.coef, "RMSE": self.rmse, "R²": self.r2}})
        return f"Your model of {self.design.response} (n = {self.n})", table, self.design.notes()


def _fitted(design: Design, recipe: Recipe) -> Model:
    parameters = recipe.fit(design.X, design.y)
    return Model(design, recipe, parameters, frozen(recipe.predict(parameters, design.X)))


def r_squared(y: Array, errors: Array) -> float:
    """1 − Σe²/Σ(y − ȳ)²; NaN when y is constant."""
    return float(1 - np.mean(errors**2) / y.var()) if np.ptp(y) > 0 else np.nan


def require_model(fit: Any, least_squares: bool = False) -> None:
    """Refuse anything but a result of `ols` or, where it will do, of `fit_model`."""
    if not isinstance(fit, Fit if least_squares else Fit | Model):
        source = "cu.ols" if least_squares else "cu.ols or cu.fit_model"
        raise ValueError(f"Expected a fit made by {source}, not a {type(fit).__name__}.")
