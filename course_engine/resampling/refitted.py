"""The bootstrap of a model that is not least squares. Every resample is really refitted."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from course_engine import batches, randomness
from course_engine.inputs.design import Design
from course_engine.inputs.recipe import Recipe, named_parameters
from course_engine.inputs.validation import Array
from course_engine.names import listing
from course_engine.refits import refits
from course_engine.resampling.plan import Plan
from course_engine.resampling.units import Units

JACKKNIFE_REFITS = 1_000


class Refits:
    """The resamples of a model, kept as the parameters of each refit.

    The residual and the wild scheme add resampled `noise` to `fitted`. The others draw whole rows.
    """

    def __init__(
        self,
        recipe: Recipe,
        design: Design,
        parameters: Any,
        plan: Plan,
        fitted: Array,
        noise: Array,
    ) -> None:
        self.recipe, self.design, self.parameters, self.plan = recipe, design, parameters, plan
        self.units = plan.groups or plan.blocks or Units.groups(np.arange(len(design.y)))
        if plan.order is not None:
            self.units = replace(self.units, order=plan.order[self.units.order])
        self.names = list(named_parameters(parameters))
        self.refit = partial(_refit, self.names, recipe)
        self.refitted = refits(self.refit, self._resamples(fitted, noise), plan.total, plan.n_jobs)

    def _resamples(self, fitted: Array, noise: Array) -> Iterator[tuple[Array, Array]]:
        X, y, units = self.design.X, self.design.y, self.units
        for number, size in batches.split(self.plan.total, len(y)):
            rng = randomness.generator(self.plan.seed, number)
            if self.plan.scheme == "wild":
                for flips in randomness.signs(rng, (size, units.count)):
                    yield X, fitted + flips[units.codes] * noise
                continue
            for rows in map(units.rows, units.draw(rng, size)):
                if self.plan.scheme == "residual":
                    yield X, fitted + noise[rows] - noise.mean()
                else:
                    yield X[rows], y[rows]

    @cached_property
    def _left_out(self) -> list[Any]:
        """Refits without each unit. Past 1,000 units, random bundles of them are left out."""
        units = randomness.generator(self.plan.seed, 0).permutation(self.units.count)
        if self.units.overlap:  # A bundle of overlapping blocks would hold most of the rows.
            units = units[:JACKKNIFE_REFITS]
        bundles = np.array_split(units, min(len(units), JACKKNIFE_REFITS))
        jobs = (
            (np.delete(self.design.X, rows, axis=0), np.delete(self.design.y, rows))
            for rows in map(self.units.rows, bundles)
        )
        return refits(self.refit, jobs, len(bundles), self.plan.n_jobs, allowed=0)

    def shifts(self, X: Array | None) -> tuple[Array, Array]:
        """The predictions at X or, without X, the parameters, and how each refit moves them."""
        estimate = self._values([self.parameters], X)[0]
        return estimate, self._values(self.refitted, X) - estimate

    def jackknife(self, X: Array | None, estimate: Array) -> Array:
        """How far leaving out each unit moves the same estimates."""
        return self._values(self._left_out, X) - estimate

    def _values(self, every: list[Any], X: Array | None) -> Array:
        if X is None:
            by_name = map(named_parameters, every)
            return np.array([[named[name] for name in self.names] for named in by_name])
        each = (self.recipe.predict(parameters, X) for parameters in every)
        return np.array(list(batches.with_progress(each, len(every))))


def _refit(names: list[str], recipe: Recipe, X: Array, y: Array) -> Any:
    parameters = recipe.fit(X, y)
    named = named_parameters(parameters)
    if named.keys() != set(names):
        raise ValueError(f"fit returned the parameters {listing(named)}, not {listing(names)}.")
    if not np.isfinite(list(named.values())).all():
        raise ValueError("fit returned NaN or infinity.")
    return parameters
