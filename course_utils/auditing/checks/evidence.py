"""What the checks share: the form of a finding, and a test of columns that the model lacks."""

from dataclasses import dataclass, field
from math import isqrt

import numpy as np

from course_engine.inputs.validation import Array
from course_engine.tolerances import LEVERAGE_TOLERANCE, NEGLIGIBLE_SHARE
from course_utils.auditing.pictures import Picture
from course_utils.auditing.study import Study

OK, WARNING, NOT_CHECKED = "ok", "warning", "not checked"
ALPHA = 0.02  # Small enough that all the checks together warn on under a tenth of sound tables.
FEW_ROWS = 20  # With fewer residual degrees of freedom, only the simplest tests can see anything.


@dataclass(frozen=True)
class Finding:
    """The result of one check. `undermines` says that the estimate itself is in doubt."""

    verdict: str
    finding: str
    advice: str = ""
    undermines: bool = False
    picture: Picture | None = None


@dataclass(frozen=True)
class Addition:
    """What happens when columns are added to the model."""

    p: float = 1.0
    gain: float = 0.0  # How far the RSS falls, beyond what useless columns would take from it.
    coef: Array = field(default_factory=lambda: np.empty(0))  # The slopes of the original columns.


def add_columns(study: Study, columns: Array) -> Addition:
    """Test whether the model needs these columns too.

    The p-value is the larger of two: that of the F test, which assumes even, independent noise,
    and that of a Wald test with a sandwich variance, which allows for uneven noise and for the
    study's groups or time.
    """
    from scipy.special import fdtrc

    fit, Q, e = study.fit, study.fit.factors.Q, study.fit.residuals
    columns = columns - columns.mean(axis=0) * study.design.intercept
    columns = columns / np.maximum(np.linalg.norm(columns, axis=0), np.finfo(float).tiny)
    overlap = Q.T @ columns
    basis, sizes, rotation = np.linalg.svd(columns - Q @ overlap, full_matrices=False)
    new = sizes > NEGLIGIBLE_SHARE  # The directions that the model does not have already.
    basis, q = basis[:, new], int(new.sum())
    df = fit.df - q
    if q == 0 or df < 1:
        return Addition(coef=fit.coef.to_numpy()[int(study.design.intercept) :])
    effects = basis.T @ e
    residuals = e - basis @ effects
    variance = max(residuals @ residuals / df, fit.rss * NEGLIGIBLE_SHARE**2)
    p = fdtrc(q, df, effects @ effects / q / variance)

    if fit.df >= FEW_ROWS:
        leverage = fit.leverage + np.sum(basis**2, axis=1)
        one_minus_leverage = np.maximum(1 - leverage, LEVERAGE_TOLERANCE)
        scores = basis * (residuals / np.sqrt(one_minus_leverage))[:, None]
        if (units := independent_units(study)) is not None:
            scores = np.column_stack([np.bincount(units, score) for score in scores.T])
        wald = effects @ np.linalg.lstsq(scores.T @ scores, effects)[0]
        wald_df = min(len(scores) - q, df)
        p = max(p, fdtrc(q, wald_df, wald / q * (1 - q / len(scores))) if wald_df > 0 else 1)

    change = fit.factors.contrasts @ overlap @ rotation[new].T @ (effects / sizes[new])
    coef = (fit.coef.to_numpy() - change)[int(study.design.intercept) :]
    return Addition(float(p), max(effects @ effects - q * variance, 0), coef)


def independent_units(study: Study) -> Array | None:
    """Number the groups, or the stretches of √n times, that can be taken as independent."""
    if study.group_codes is not None or study.time_codes is None:
        return study.group_codes
    return study.time_codes // isqrt(study.time_codes.max() + 1)


def group_means(values: Array, codes: Array) -> Array:
    """The mean of each group, for groups numbered 0, 1, 2, …"""
    return np.bincount(codes, values) / np.bincount(codes)


def anova(values: Array, codes: Array) -> tuple[float, float]:
    """F and p for the question whether the groups have different means."""
    from scipy.special import fdtrc

    means, n, groups = group_means(values, codes)[codes], len(values), codes.max() + 1
    if not 1 < groups < n or np.ptp(values) == 0:
        return 1.0, 1.0
    between = np.sum((means - values.mean()) ** 2) / (groups - 1)
    within = max(np.sum((values - means) ** 2) / (n - groups), between * NEGLIGIBLE_SHARE)
    return between / within, float(fdtrc(groups - 1, n - groups, between / within))
