"""Say in plain words why an answer is unbounded, or far more cautious than even noise needs."""

import numpy as np
import pandas as pd

from course_engine.inputs.validation import Array
from course_engine.names import listing
from course_engine.resampling.sample import Sample
from course_engine.resampling.units import Units
from course_engine.tolerances import SCORE_TOLERANCE
from course_utils.stats.results.draws import Draws

FAR_WIDER = 1.5  # An interval this many times as wide as the even-noise one is explained.
FAR_LARGER = 3  # So is a p-value this many times as large, if the conclusion changes.
FEW_RESIDUALS = 10
LARGE_SHARE = 0.15  # A row with this share of an estimate's squared weights is named.


def of_intervals(sample: Sample, contrasts: Array, draws: Draws, names: pd.Index) -> list[str]:
    """The notes on a bootstrap's 95% intervals."""
    notes = []
    if sample.variance == 0:
        notes.append(
            "The fit is perfect, so the data show no noise, and these intervals and p-values mean "
            "nothing. With few rows, a perfect fit can happen by chance."
        )
    if not draws.judged.all():
        unjudged = listing(names[~draws.judged], most=4)
        notes.append(f"No interval can be given for {unjudged}. Each {_rests_on_one(sample)}")
    if draws.bootstrap_t is None:
        return notes
    unbounded = draws.judged & np.isinf(draws.bootstrap_t.margin(0.95))
    if unbounded.any():
        notes.append(
            f"The interval of {listing(names[unbounded], most=4)} is unbounded. Very few rows "
            "differ from the fit, so many resamples show no noise at all. More such rows are "
            'needed. method="percentile" gives finite limits, but they are likely to be too narrow.'
        )
    if draws.even is not None:
        even, uneven = draws.margins(0.95)
        if (wider := np.isfinite(uneven) & (uneven > FAR_WIDER * even)).any():
            notes.append(
                f"For {listing(names[wider], most=4)}, uneven noise gives a far wider interval "
                f"than even noise. {_reason(sample, contrasts[wider])}"
            )
    return notes


def of_test(
    sample: Sample, contrasts: Array, groups: Units | None, p_even: float, p_uneven: float
) -> list[str]:
    """The notes on a test whose two p-values disagree, or whose groups were too few to resample."""
    notes = []
    if not sample.can_judge(contrasts).all():
        part = "Part of what" if len(sample.judgeable_part(contrasts)) else "What"
        notes.append(f"{part} is tested gives no evidence here, because it {_rests_on_one(sample)}")
    elif p_even <= 0.05 < p_uneven and p_uneven > FAR_LARGER * p_even:
        reason = _reason(sample, contrasts)
        notes.append(f"Uneven noise gives a far larger p-value than even noise. {reason}")
    if groups and sample.groups is None:
        notes.append(
            f"{groups} are too few to show whether the rows of one group depend on each other. "
            "This p-value is valid only if they do not. It is not valid for a series."
        )
    return notes


def _rests_on_one(sample: Sample) -> str:
    unit = "group" if sample.groups else "row"
    return f"rests on a single {unit}, and one {unit} cannot show how large its own noise is."


def _reason(sample: Sample, contrasts: Array) -> str:
    """The likeliest reason why the answer for uneven noise is much the more cautious."""
    if sample.groups:
        return (
            "The estimate depends mostly on a few of the groups, or the groups disagree with each "
            "other. Only more groups can settle it."
        )
    if sample.is_series:
        return "The series is short for noise that is so strongly correlated, or its noise changes."
    remedy = (
        ' If you knew before seeing the data that the noise is even, use scheme="residual" for the '
        'bootstrap and statistic="t" for the test.'
    )
    if sample.df < FEW_RESIDUALS:
        return f"{len(sample.Q)} rows are too few to show whether the noise is even.{remedy}"
    weights = sample.Q @ (contrasts.T / np.hypot.reduce(contrasts, axis=1))
    shares = np.max(weights**2, axis=1)
    if shares.max() > LARGE_SHARE:
        row = int(np.argmax(shares > shares.max() - SCORE_TOLERANCE))  # The first of equal rows.
        return (
            f"The estimate depends heavily on a few rows, such as row {sample.labels[row]}, and so "
            f"few rows cannot show how large their own noise is.{remedy}"
        )
    return "The rows that matter most for the estimate are noisier than the others."
