"""Check the options of a bootstrap or of a permutation test, once, before any work is done."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from course_engine.inputs.design import Design
from course_engine.inputs.terms import rarest_level
from course_engine.inputs.validation import Array, whole_number
from course_engine.names import choose
from course_engine.randomness import seed_from
from course_engine.resampling.scheme import UnfittableError
from course_engine.resampling.units import Units

SCHEMES = ["pairs", "wild", "residual", "block", "sieve"]
MIN_UNITS = 5  # With fewer groups or blocks, too few different resamples exist.
MAX_RESAMPLES = 10_000_000
MAX_DRAWS = 200_000_000  # This limits the resamples times the coefficients.


@dataclass(frozen=True, eq=False)
class Plan:
    """How many resamples to draw, from which seed, and how the rows are related."""

    total: int
    seed: int
    n_jobs: int | None
    scheme: str | None = None  # This is the scheme that the caller asked for, if any.
    groups: Units | None = None
    order: Array | None = None  # For a series, this lists the rows in time order.
    blocks: Units | None = None

    @classmethod
    def for_test(
        cls, design: Design, *, n_resamples: Any, groups: Any, rng: Any, n_jobs: int | None
    ) -> "Plan":
        """The plan for the options of `cu.permutation_test`."""
        total = whole_number("n_resamples", n_resamples, 1, MAX_RESAMPLES)
        units = None if groups is None else Units.groups(design.group_codes(groups))
        if units and units.count == len(design.y):
            raise ValueError("Every group has one row, so nothing can be shuffled. Check groups.")
        # To shuffle within a single group is to shuffle all the rows.
        return cls(
            total, seed_from(rng), n_jobs, groups=units if units and units.count > 1 else None
        )

    @classmethod
    def for_bootstrap(
        cls,
        design: Design,
        coefficients: int,
        *,
        scheme: str | None,
        n_resamples: Any,
        groups: Any,
        time: Any,
        block_length: Any,
        rng: Any,
        n_jobs: int | None,
    ) -> "Plan":
        """The plan for the options of `cu.bootstrap`."""
        _require_matching_options(scheme, groups, time, block_length)
        most = min(MAX_RESAMPLES, MAX_DRAWS // max(coefficients, 1))
        total, n = whole_number("n_resamples", n_resamples, 2, most), len(design.y)
        units = None if groups is None else Units.groups(design.group_codes(groups))
        order = None
        if time is not None or scheme in ("block", "sieve"):
            times = design.time_codes(time)
            if units is None:  # A group's series is resampled whole, so it needs no order.
                order = times.argsort(kind="stable")
                if time is not None or scheme == "sieve":
                    _require_one_series(times)
        blocks = _blocks(n, block_length) if scheme == "block" else None
        _require_enough(units or blocks)
        return cls(total, seed_from(rng), n_jobs, scheme, units, order, blocks)

    def in_blocks(self, n: int) -> "Plan":
        """The same plan with the block scheme, in blocks of the default length if it has none."""
        blocks = self.blocks or _blocks(n, None)
        _require_enough(blocks)
        return replace(self, scheme="block", blocks=blocks)

    def describe(self, scheme: str, n: int) -> str:
        """What a resample is made of, in words."""
        units = self.blocks if scheme == "block" else self.groups
        return str(units) if units else f"{n} rows"


def _blocks(n: int, length: Any) -> Units:
    """Blocks of this length or, by default, of about √n rows."""
    if length is None:
        length = max(min(round(n**0.5), n // MIN_UNITS), 2)
    return Units.blocks(n, whole_number("block_length", length, 1, n))


def _require_enough(units: Units | None) -> None:
    if units and units.per_resample < MIN_UNITS:
        raise ValueError(
            f"{units} are too few to resample; it takes {MIN_UNITS}. Use shorter blocks, or more "
            "groups. If the rows of one group are independent, you can leave out groups, and give "
            "the formula a term for the group."
        )


def _require_matching_options(scheme: Any, groups: Any, time: Any, block_length: Any) -> None:
    if scheme is not None:
        choose("scheme", scheme, SCHEMES)
    if block_length is not None and scheme != "block":
        raise ValueError('block_length goes with scheme="block".')
    if groups is not None and scheme not in (None, "pairs", "wild"):
        raise ValueError('groups goes with scheme="pairs" or "wild", or with no scheme.')
    if groups is None and time is not None and scheme not in (None, "block", "sieve"):
        raise ValueError('time goes with scheme="block" or "sieve", or with no scheme.')


def _require_one_series(times: Array) -> None:
    if (distinct := times.max() + 1) < len(times):
        raise ValueError(
            f"The {len(times)} rows have only {distinct} different times, so they are not one "
            "series. If each person, place or firm has its own series, name that column with "
            "groups=. Otherwise fit the model to one row of means for each time."
        )


@contextmanager
def advice_if_unfittable(design: Design) -> Iterator[None]:
    """If the resamples cannot be fitted, name the likely cause and the remedy."""
    try:
        yield
    except UnfittableError as error:
        rarest = rarest_level(design)
        level = " The rarest level is {!r} = {}, with {} row(s).".format(*rarest) if rarest else ""
        raise ValueError(
            f"{error} This happens with a rare level, with a term for each group, and with very "
            f'few rows.{level} Leave out scheme="pairs", and one that keeps every row is used.'
        ) from None
