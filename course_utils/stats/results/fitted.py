"""What every fitted model can do, whether it came from `ols` or from `fit_model`."""

from typing import Any, Self

from course_engine.inputs.design import Design
from course_engine.inputs.validation import Array
from course_utils.stats.results.report import Report


class Fitted(Report):
    """A model that has been fitted to some rows."""

    @property
    def design(self) -> Design:
        """The rows, columns and terms that were fitted."""
        raise NotImplementedError

    @property
    def searched(self) -> bool:
        """Whether `stepwise` chose the terms by looking at y."""
        return False

    @property
    def n(self) -> int:
        """The number of rows used."""
        return len(self.design.y)

    @property
    def dropped(self) -> int:
        """The number of rows left out for their missing values."""
        return self.design.dropped

    def predict(self, new: Any) -> Array:
        """Compute ŷ for new cases.

        Parameters
        ----------
        new : DataFrame, dict, Series or array
            A table with the model's columns, or an array shaped like X.

        Returns
        -------
        array
            One prediction per case.
        """
        return self._predict(self.design.encode(new))

    def refit(self, y: Array) -> Self:
        """Fit the same model and rows to another response.

        Parameters
        ----------
        y : list, array or Series
            One value for each row that the model used.

        Returns
        -------
        Fit or Model
            A result of the same kind as this one.
        """
        return self._fit_to(self.design.with_response(y))

    def _predict(self, X: Array) -> Array:
        raise NotImplementedError

    def _fit_to(self, design: Design) -> Self:
        raise NotImplementedError


def require_model(fit: Any) -> None:
    """Refuse anything but a fitted model."""
    if not isinstance(fit, Fitted):
        kind = type(fit).__name__
        raise ValueError(f"Expected a fit made by cu.ols or cu.fit_model, not a {kind}.")


def require_fixed_model(fit: Any) -> None:
    """Refuse a fit that a search chose: its resamples would treat it as fixed in advance."""
    require_model(fit)
    if fit.searched:
        raise ValueError(
            "A search chose this model on these same rows, so its intervals would be too narrow "
            "and its p-values too small. Use the full model that you searched, or fit the chosen "
            "formula to other rows. cu.cross_validate does allow for the search."
        )
