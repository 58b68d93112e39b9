"""Call the two functions of a user's own model safely, and check what they return."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from course_engine.inputs.validation import Array


@dataclass(frozen=True)
class Recipe:
    """The user's two functions, called on copies so that they can change nothing of ours."""

    fitter: Callable[[Any, Array], Any]
    predictor: Callable[[Any, Any], Any]
    flat: bool
    headers: list[Any] | None

    def _shaped(self, X: Array) -> Any:
        if self.headers is not None:
            return pd.DataFrame(X, columns=self.headers, copy=True)
        return (X[:, 0] if self.flat else X).copy()

    def fit(self, X: Array, y: Array) -> Any:
        # An estimator's `fit` changes the estimator and returns it, so each refit needs its own.
        return deepcopy(deepcopy(self.fitter)(self._shaped(X), y.copy()))

    def predict(self, parameters: Any, X: Array) -> Array:
        values = np.array(self.predictor(parameters, self._shaped(X)), dtype=float)
        if values.shape not in ((len(X),), (len(X), 1)):
            raise ValueError(f"predict returned shape {values.shape} for {len(X)} rows.")
        if not np.isfinite(values).all():
            raise ValueError("predict returned NaN or infinity.")
        return values.ravel()

    def fit_and_predict(self, X: Array, y: Array, new: Array) -> Array:
        return self.predict(self.fit(X, y), new)


def named_parameters(parameters: Any) -> dict[str, float]:
    """The parameters as named numbers; empty when they are some other object."""
    if hasattr(parameters, "coef_"):  # A linear scikit-learn estimator.
        values = np.ravel(parameters.coef_)
        names = getattr(parameters, "feature_names_in_", [f"x{j + 1}" for j in range(len(values))])
        slopes = dict(zip(names, values, strict=False))
        parameters = {"Intercept": np.ravel(getattr(parameters, "intercept_", 0))[0], **slopes}
    try:
        if isinstance(parameters, dict | pd.Series):
            return {str(name): float(value) for name, value in parameters.items()}
        if parameters is None:
            return {}
        return {f"p{j + 1}": v for j, v in enumerate(np.asarray(parameters, dtype=float).ravel())}
    except (TypeError, ValueError):
        return {}
