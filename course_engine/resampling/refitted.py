"""The bootstrap of a model that is not least squares. Every resample is really refitted."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from course_engine import batches
from course_engine.inputs.recipe import Recipe, named_parameters
from course_engine.inputs.validation import Array
from course_engine.names import listing
from course_engine.refits import refits
from course_engine.resampling.units import Units

if TYPE_CHECKING:
    from course_utils.stats.models import Model

JACKKNIFE_REFITS = 1_000


class RefitRun:
    """The resamples of a model, kept as the parameters of each refit."""

    def __init__(
        self, model: "Model", scheme: str, units: Units, total: int, seed: int, n_jobs: int | None
    ) -> None:
        self.model, self.scheme, self.units = model, scheme, units
        self.seed, self.n_jobs = seed, n_jobs
        self.names = list(model.coef.index)
        self.refit = partial(_refit, self.names)
        # A model that overfits has residuals near zero. Its held-out errors show the real noise.
        self.noise = model.held_out_residuals if scheme in ("residual", "wild") else np.empty(0)
        self.refitted = refits(self.refit, self._resamples(total), total, n_jobs)

    def _resamples(self, total: int) -> Iterator[tuple[Recipe, Array, Array]]:
        model, units, noise = self.model, self.units, self.noise
        X, y = model.design.X, model.design.y
        for number, size in batches.split(total, model.n):
            rng = batches.generator(self.seed, number)
            if self.scheme == "wild":
                for flips in batches.signs(rng, (size, units.count)):
                    yield model.recipe, X, model.fitted + flips[units.codes] * noise
                continue
            for rows in map(units.rows, units.draw(rng, size)):
                if self.scheme == "residual":
                    yield model.recipe, X, model.fitted + noise[rows] - noise.mean()
                else:
                    yield model.recipe, X[rows], y[rows]

    @cached_property
    def _left_out(self) -> list[Any]:
        """Refits without each unit. Past 1,000 units, random bundles of them are left out."""
        design = self.model.design
        units = batches.generator(self.seed, 0).permutation(self.units.count)
        if self.units.overlap:  # A bundle of overlapping blocks would hold most of the rows.
            units = units[:JACKKNIFE_REFITS]
        bundles = np.array_split(units, min(len(units), JACKKNIFE_REFITS))
        jobs = (
            (self.model.recipe, np.delete(design.X, rows, axis=0), np.delete(design.y, rows))
            for rows in map(self.units.rows, bundles)
        )
        return refits(self.refit, jobs, len(bundles), self.n_jobs, allowed=0)

    def at(self, X: Array | None) -> tuple[Array, Array, Any, Array]:
        """The fields of `Draws` for the predictions at X or, without X, for the parameters."""
        estimate = self._values([self.model.parameters], X)[0]
        jackknife = partial(self._jackknife, X, estimate)
        shifts = self._values(self.refitted, X) - estimate
        return estimate, shifts, jackknife, np.ones(len(estimate), dtype=bool)

    def _jackknife(self, X: Array | None, estimate: Array) -> Array:
        return self._values(self._left_out, X) - estimate

    def _values(self, every: list[Any], X: Array | None) -> Array:
        if X is None:
            by_name = map(named_parameters, every)
            return np.array([[named[name] for name in self.names] for named in by_name])
        each = (self.model.recipe.predict(parameters, X) for parameters in every)
        return np.array(list(batches.with_progress(each, len(every))))


def _refit(names: list[str], recipe: Recipe, X: Array, y: Array) -> Any:
    parameters = recipe.fit(X, y)
    named = named_parameters(parameters)
    if named.keys() != set(names):
        raise ValueError(f"fit returned the parameters {listing(named)}, not {listing(names)}.")
    if not np.isfinite(list(named.values())).all():
        raise ValueError("fit returned NaN or infinity.")
    return parameters
