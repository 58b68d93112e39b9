"""The bootstrap: how far would the fit move on another sample like this one?

The method has three steps (Efron 1979):

1. Draw a resample: n rows from the n rows of the data, with replacement (the *pairs* scheme).
2. Fit the model to it. Write b* for its estimate, and SE* for its standard error.
3. Repeat this B times. The b* vary about b much as b would vary about the true value.

Noise is *even* if its typical size is the same in every row. The default 95% interval is
b ± margin, where the margin is the larger of two:

- For even noise: t·SE, with the classical standard error and Student's t, as in any textbook.
- For uneven noise: q·SE, the bootstrap-t. Here SE is HC3, a standard error that judges each row by
  its own residual. The number q is the value that 95% of the t* = |b* − b|/SE* do not exceed.

Likewise, the p-value is the larger of the t test's p and (m + 1)/(B + 1), where m of the t* are as
large as |b|/SE. Neither answer is safe alone. The first is too confident if the rows that decide
the estimate are the noisiest. The second is too confident if a small group happens not to show
its rare large values. Angrist and Pischke suggest the same caution for standard errors.

The design changes some of these parts. `standard_errors` gives each formula.

- A resample that misses a rare level cannot be fitted. If that happens in any of 500 trial
  resamples, the *wild* scheme replaces step 1: it keeps every row, and gives the residuals random
  signs. It is also used with under 4 rows for each coefficient, or with over 40 coefficients.
  Its q is at most 12.7, which is Student's t with one degree of freedom.
- With `groups`, whole groups are drawn or, in the wild scheme, get one sign each. The SE for even
  noise then allows an equal correlation within groups. The other SE judges each group as a whole.
- With `time`, the *sieve* scheme keeps every row. It learns how each residual depends on those
  before it, and simulates new noise like that. Both SEs then allow for noise that is correlated.
- With groups, a series or the wild scheme, the second answer always has a *floor*, because those
  resamples vary too little when a few rows decide the estimate. The floor is a t interval with an
  SE much like HC3. Its degrees of freedom count only the rows or groups that matter for the
  estimate (Bell and McCaffrey 2002).
- An estimate cannot be *judged* if leaving out one row or group would make it impossible to work
  out. A level with one row is an example. Such an estimate gets infinite limits, and p = 1. A test
  of a whole category leaves that level out, and uses the others.

References
----------
Efron (1979), Annals of Statistics 7, 1–26.
Angrist and Pischke (2009), Mostly Harmless Econometrics, section 8.1.
Bell and McCaffrey (2002), Survey Methodology 28, 169–181.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from course_engine.blas import one_blas_thread
from course_engine.inputs.validation import Array
from course_engine.names import choose, spelling_checked
from course_engine.resampling import run
from course_engine.resampling.plan import Plan, advice_if_unfittable
from course_engine.resampling.sample import Sample
from course_engine.resampling.scheme import Scheme
from course_utils.stats import any_model
from course_utils.stats.intervals import METHODS, METHODS_WITH_SE, BootstrapT, StudentT, ratio
from course_utils.stats.ols import Fit
from course_utils.stats.results.bootstrap import Bootstrap
from course_utils.stats.results.draws import Draws
from course_utils.stats.results.fitted import require_fixed_model
from course_utils.stats.results.model import Model
from course_utils.stats.schemes import choose_scheme
from course_utils.stats.standard_errors import for_even_noise, one_by_one, robust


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
        names it. If drawn blocks cannot be fitted, "sieve" is used in place of "block".
    method : {"cautious", "studentized", "percentile", "basic", "bca"}, optional
        How the draws become intervals. The default is "cautious". The residual scheme assumes even
        noise, so its default is "studentized". A model from `fit_model` has no standard errors, so
        its default is "percentile". The file `intervals` explains each method.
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
        Print it, or use its `interval()`, `p`, `draws` and `band(new)`. With every method, `p` is
        the smallest α at which the 1 − α interval leaves out zero.

    Examples
    --------
    >>> from course_utils import load, ols
    >>> boot = bootstrap(ols("foodexp ~ income", load("engel")), rng=1)
    >>> boot.interval().loc["income"].round(1).tolist()
    [0.2, 0.7]
    """
    require_fixed_model(fit)
    plan = Plan.for_bootstrap(
        fit.design,
        len(fit.coef),
        scheme=scheme,
        n_resamples=n_resamples,
        groups=groups,
        time=time,
        block_length=block_length,
        rng=rng,
        n_jobs=n_jobs,
    )
    if method is not None:
        choose("method", method, METHODS)
    if isinstance(fit, Model):
        return any_model.bootstrap(fit, plan, method or "percentile")
    method = method or ("studentized" if scheme == "residual" else "cautious")

    with one_blas_thread(), advice_if_unfittable(fit.design):
        sample = Sample.of(fit.factors, plan.groups, plan.order)
        resamples = Resamples(choose_scheme(sample, plan), plan)
        draws = resamples.draws(method, fit.factors.coef, fit.factors.contrasts)
    return Bootstrap(fit, resamples.scheme.name, method, resamples, draws)


@dataclass(frozen=True)
class Resamples:
    """The B resamples of a least-squares fit, and what they say about its estimates.

    An estimate can be a coefficient, a prediction or a difference. Each is a weighted sum of the
    responses. Its *contrast* stands for those weights: it has one number for each coefficient,
    and `course_engine` turns it into one weight for each row.
    """

    scheme: Scheme
    plan: Plan

    def draws(self, method: str, b: Array, contrasts: Array) -> Draws:
        """Resample the estimates b, and prepare what `method` needs for the interval of each."""
        sample, judged = self.scheme.sample, self.scheme.can_judge(contrasts)
        jackknife = partial(self.scheme.jackknife_of, contrasts)
        if method not in METHODS_WITH_SE:  # The other methods need only the b*.
            return Draws(b, run.shifts_of(self.scheme, self.plan, contrasts), jackknife, judged)

        # Steps 1 to 3. Each row of `shifts` holds the b* − b of one resample.
        shifts, se, resampled_se = run.studentized(self.scheme, self.plan, contrasts)
        t = ratio(shifts, resampled_se)
        even = floor = None
        if method == "cautious":
            even, t = one_by_one(for_even_noise, sample, contrasts), self._capped(t)
            if self._needs_floor:
                judged_contrasts = np.where(judged[:, None], contrasts, 0)
                floor = one_by_one(robust, sample, judged_contrasts)
        elif self.scheme.name == "wild":  # Here the floor is simpler: q is at least Student's t.
            df = sample.groups.count - 1 if sample.groups else sample.df
            floor = StudentT(se, np.array(df))
        return Draws(b, shifts, jackknife, judged, even, BootstrapT(se, t), floor)

    def uneven_p_value(self, contrasts: Array) -> float:
        """The p-value for uneven noise, of the claim that several estimates are all zero.

        The statistic is t = √(Σb²/ΣSE²), which for one estimate is the usual |b|/SE. These b are
        not the table's coefficients, but uncorrelated mixtures of them that have equal precision
        under even noise. So t is the same for every way of coding a category.
        """
        sample = self.scheme.sample
        if not self.scheme.can_judge(contrasts).all():
            contrasts = sample.judgeable_part(contrasts)
        if not len(contrasts):
            return 1.0
        of_each_estimate = run.studentized(self.scheme, self.plan, contrasts)
        shifts, se, resampled_se = map(_combined, of_each_estimate)
        b = _combined(sample.estimates(contrasts))
        p = BootstrapT(se, self._capped(ratio(shifts, resampled_se))).p_value(b).item()
        if self._needs_floor:
            return max(p, robust(sample, contrasts).p_value(b.item()))
        return p

    @property
    def _needs_floor(self) -> bool:
        sample = self.scheme.sample
        return self.scheme.name == "wild" or sample.groups is not None or sample.is_series

    def _capped(self, t: Array) -> Array:
        """Keep the wild scheme's q from passing Student's t with one degree of freedom.

        At 95% that is 12.7. Two or three residuals have so few patterns of signs that SE* is often
        nearly zero, and without this cap t* could be far larger.
        """
        return run.capped_at_t1(t) if self.scheme.name == "wild" else t


def _combined(values: Array) -> Array:
    """√Σv² over the estimates, which turns several of them into one."""
    return np.linalg.norm(values, axis=-1, keepdims=True)
