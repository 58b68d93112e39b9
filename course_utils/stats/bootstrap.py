"""The bootstrap: how far would the fit move on another sample like this one?

The method has three steps (Efron 1979):

1. Draw a resample: n rows from the n rows of the data, with replacement.
2. Fit the model to it. Write b* for its estimate, and SE* for its standard error.
3. Repeat this B times. The b* vary about b much as b would vary about the true value.

The default 95% interval is b ± margin, where the margin is the larger of two:

- For even noise: t·SE, with the classical standard error and Student's t.
- For uneven noise: q·SE, the bootstrap-t. Here SE is the robust standard error HC3, and q is the
  value that 95% of the t* = |b* − b|/SE* do not exceed.

The design changes some of these parts:

- A resample that misses a rare level cannot be fitted. If that happens in any of 500 trial
  resamples, the *wild* scheme replaces step 1: it keeps every row, and gives the residuals random
  signs. It is also used with under 4 rows for each coefficient, or with over 40 coefficients.
- With `groups`, whole groups are drawn, or get one sign each. The even-noise SE then allows an
  equal correlation within groups, and the robust SE is cluster-robust.
- With groups or the wild scheme, a few rows may decide an estimate. So the second margin is at
  least that of a small-sample formula, a stricter form of Bell and McCaffrey's (2002).
- With `time`, the *sieve* scheme keeps every row, and draws noise from an autoregression that is
  fitted to the residuals. Both margins then use a standard error for AR(1) noise.
- An estimate that rests on a single row or group gets infinite limits, and p = 1.

`schemes` chooses the scheme, `cautious` works out the two answers, and `intervals` turns them into
limits and p-values. The arithmetic is in `engine`.

References
----------
Efron (1979), Annals of Statistics 7, 1–26.
Bell and McCaffrey (2002), Survey Methodology 28, 169–181.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from course_engine.batches import MAX_FAILURES, MAX_RESAMPLES, seed_from
from course_engine.blas import one_blas_thread
from course_engine.inputs.terms import rarest_level
from course_engine.inputs.validation import whole_number
from course_engine.names import choose, spelling_checked
from course_engine.resampling.refitted import RefitRun
from course_engine.resampling.sample import Sample
from course_engine.resampling.scheme import Run, Scheme, UnfittableError
from course_engine.resampling.units import Units
from course_utils.stats import cautious, intervals
from course_utils.stats.bootstrap_result import Bootstrap
from course_utils.stats.models import Model
from course_utils.stats.ols import Fit
from course_utils.stats.schemes import MIN_UNITS, SCHEMES, require_fixed_model, with_scheme

MAX_DRAWS = 200_000_000  # Resamples × coefficients.


@spelling_checked
def bootstrap(
    fit: Fit | Model,
    *,
    scheme: str | None = None,
    method: str | None = None,
    n_resamples: int = 9999,
    groups: Any = None,
    time: Any = None,
    block_length: int | None = None,
    rng: Any = None,
    n_jobs: int | None = None,
) -> Bootstrap:
    """Refit a model to many resamples of its data, to find intervals and p-values.

    Parameters
    ----------
    fit : Fit or Model
        A result of `ols` or of `fit_model`.
    scheme : {"pairs", "wild", "residual", "block", "sieve"}, optional
        What is drawn. By default, a scheme that is valid for the design is chosen, and the result
        names it. "block" gives way to "sieve" if drawn blocks often cannot be fitted.
    method : {"cautious", "studentized", "percentile", "basic", "bca"}, optional
        How the draws become intervals. The default is "cautious". The residual scheme assumes even
        noise, so its default is "studentized". A model from `fit_model` has no standard errors, so
        its default is "percentile".
    n_resamples : int, default 9999
        The number B of resamples.
    groups : str or array-like, optional
        A column's name, or one label for each row. Rows of one group may depend on each other.
    time : str or array-like, optional
        A column's name, or one date or number for each row. Rows that are close in time may depend
        on each other. No two rows may share a time. With `groups` it has no effect, because each
        group's series is resampled whole.
    block_length : int, optional
        The number of rows in a block of the block scheme. The default is √n.
    rng : int or numpy.random.Generator, optional
        The seed of the random draws. One seed always gives one result.
    n_jobs : int, optional
        The number of threads or, for a model from `fit_model`, of processes.

    Returns
    -------
    Bootstrap
        Print it, or use its `interval()`, `p`, `draws` and `band(new)`.

    Examples
    --------
    >>> from course_utils import load, ols
    >>> boot = bootstrap(ols("foodexp ~ income", load("engel")), rng=1)
    >>> boot.interval().loc["income"].round(1).tolist()
    [0.2, 0.7]
    """
    require_fixed_model(fit)
    _check_scheme(fit, scheme, groups, time, block_length)
    method = _method(fit, scheme, method)
    most = min(MAX_RESAMPLES, MAX_DRAWS // max(len(fit.coef), 1))
    total, seed = whole_number("n_resamples", n_resamples, 2, most), seed_from(rng)

    grouped = None if groups is None else Units.groups(fit.design.group_codes(groups))
    is_series = grouped is None and (time is not None or scheme in ("block", "sieve"))
    order = fit.design.time_order(time) if is_series or time is not None else None
    if not is_series:
        order = None
    elif time is not None or scheme == "sieve":
        _require_one_series(fit, time)
    if isinstance(fit, Model):
        scheme = _scheme_for_any_model(fit, scheme, is_series)
    blocks = _blocks(fit.n, block_length) if scheme == "block" else None
    if (units := grouped or blocks) and units.per_resample < MIN_UNITS:
        raise ValueError(
            f"{_describe(fit.n, units)} are too few to resample; it takes {MIN_UNITS}. Use "
            "shorter blocks, or more groups. If the rows of one group are independent, you can "
            "leave out groups, and give the formula a term for the group."
        )

    if isinstance(fit, Model):
        if blocks and order is not None:
            units = replace(blocks, order=order[blocks.order])
        every = units or Units.groups(np.arange(fit.n))
        run = RefitRun(fit, scheme or "pairs", every, total, seed, n_jobs)
        draws = intervals.Draws(*run.at(None))
        return Bootstrap(fit, run.scheme, method, total, seed, _describe(fit.n, units), run, draws)

    def resample(chosen: Scheme) -> Bootstrap:
        run = Run(chosen, total, seed, n_jobs)
        draws = cautious.separately(run, method, fit.factors.coef, fit.factors.contrasts)
        drawn = _describe(fit.n, None if chosen.name == "sieve" else units)
        return Bootstrap(fit, chosen.name, method, total, seed, drawn, run, draws)

    try:
        with one_blas_thread():
            return with_scheme(resample, Sample.of(fit, grouped, order), scheme, blocks)
    except UnfittableError as error:
        rarest = rarest_level(fit.design)
        level = " The rarest level is {!r} = {}, with {} row(s).".format(*rarest) if rarest else ""
        raise ValueError(
            f"{error} This happens with a rare level, with a term for each group, and with very "
            f'few rows.{level} Leave out scheme="pairs", and one that keeps every row is used.'
        ) from None


def _check_scheme(fit: Fit | Model, scheme: Any, groups: Any, time: Any, length: Any) -> None:
    if scheme is not None:
        choose("scheme", scheme, SCHEMES)
    if length is not None and scheme != "block":
        raise ValueError('block_length goes with scheme="block".')
    if groups is not None and scheme not in (None, "pairs", "wild"):
        raise ValueError('groups goes with scheme="pairs" or "wild", or with no scheme.')
    if groups is None and time is not None and scheme not in (None, "block", "sieve"):
        raise ValueError('time goes with scheme="block" or "sieve", or with no scheme.')
    if scheme == "sieve" and isinstance(fit, Model):
        raise ValueError('The sieve scheme needs a fit from cu.ols. Use scheme="block".')


def _require_one_series(fit: Fit | Model, time: Any) -> None:
    if (times := fit.design.time_codes(time).max() + 1) < fit.n:
        raise ValueError(
            f"The {fit.n} rows have only {times} different times, so they are not one series. If "
            "each person, place or firm has its own series, name that column with groups=. "
            "Otherwise fit the model to one row of means for each time."
        )


def _scheme_for_any_model(model: Model, scheme: str | None, is_series: bool) -> str:
    """A user's model may not notice that a resample has lost a level, so we check beforehand."""
    if is_series:
        return "block"
    rarest = rarest_level(model.design) if len(model.coef) else None
    if rarest is None or (1 - rarest[2] / model.n) ** model.n <= MAX_FAILURES:
        return scheme or "pairs"
    if scheme == "pairs":
        raise ValueError(
            "Many resamples would miss the level {!r} = {}, which has {} row(s). Leave out "
            'scheme="pairs", and one that keeps every row is used.'.format(*rarest)
        )
    return scheme or "wild"


def _method(fit: Fit | Model, scheme: str | None, method: str | None) -> str:
    if method is None:
        if isinstance(fit, Model):
            return "percentile"
        return "studentized" if scheme == "residual" else "cautious"
    choose("method", method, intervals.METHODS)
    if isinstance(fit, Model) and method in ("cautious", "studentized"):
        raise ValueError('This model has no standard errors. Use method="percentile" or "bca".')
    return method


def _blocks(n: int, length: int | None) -> Units:
    default = max(min(round(n**0.5), n // MIN_UNITS), 2)
    return Units.blocks(
        n, whole_number("block_length", default if length is None else length, 1, n)
    )


def _describe(n: int, units: Units | None) -> str:
    if units is None:
        return f"{n} rows"
    if units.overlap:
        return f"{units.per_resample} blocks of {units.lengths[0]} rows"
    return f"{units.count} groups"
