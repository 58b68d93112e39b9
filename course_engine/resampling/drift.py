"""The variance of an estimate from a series whose noise is a slow drift plus independent errors.

In this model, rows that are l steps apart have the correlation share·ρˡ. A short series says little
about the share and ρ, so many pairs of values are tried, and each counts as much as its likelihood.

The work is done on cosine waves. Any series is a sum of such waves, and for steady noise their
sizes are nearly independent. The variance of each wave's size is called the *spectrum*.

Source: Whittle (1953), Arkiv för Matematik 2, 423–434.
"""

import numpy as np
from scipy.fft import dct
from scipy.special import softmax

from course_engine.inputs.validation import Array

# The values of ρ lie closer together near 1, where a small change matters most.
CORRELATIONS = np.sin(np.linspace(0, 1, 49) * np.arcsin(0.995))
SHARES = np.linspace(0.05, 1, 20)
MODELS = np.array(
    [(0, 0)]  # This is independent noise.
    + [(rho, share) for rho in CORRELATIONS[1:] for share in SHARES]
    + [(-rho, 1) for rho in CORRELATIONS[1:]]  # This noise swings back, as changes often do.
)
# Before the data are seen, independent noise counts a quarter as much as all the others together.
# With less, a short series could seldom show a trend. With more, a slow drift would pass for one.
PRIOR = np.append((len(MODELS) - 1) / 4, np.ones(len(MODELS) - 1))
MAX_BANDS = 512  # In a longer series, neighbouring waves have nearly the same variance.


class DriftModels:
    """The spectrum of every candidate model, and how well each one explains the residuals."""

    def __init__(self, Q: Array, residuals: Array, df: int) -> None:
        n, self.df = len(Q), df
        self.basis, waves = dct(Q, norm="ortho", axis=0), dct(residuals, norm="ortho")
        self.band = np.arange(n) * min(n, MAX_BANDS) // n
        frequency = self._by_band(np.pi * np.arange(n) / n) / np.bincount(self.band)
        rho, share = MODELS[:, :1], MODELS[:, 1:]
        shapes = share * (1 - rho**2) / (1 + rho**2 - 2 * rho * np.cos(frequency)) + 1 - share

        # A wave that the fit has used up, as a trend uses the slowest one, is no evidence.
        evidence = self._by_band(1 - np.vecdot(self.basis, self.basis))
        variances = (1 / shapes) @ self._by_band(waves**2) / df
        log_likelihoods = -(df * np.log(variances) + np.log(shapes) @ evidence) / 2
        self.support = softmax(log_likelihoods + np.log(PRIOR))
        self.spectra = variances[:, None] * shapes

    def _by_band(self, values: Array) -> Array:
        return np.bincount(self.band, values)

    def covariance(self, contrasts: Array) -> tuple[Array, float]:
        """The covariance matrix of the estimates, and its degrees of freedom.

        Student's t belongs to a precision 1/V whose variance is 2/df times its squared mean. So
        the mean precision of the models gives V, and their disagreement lowers df.
        """
        weights = self.basis @ contrasts.T
        precisions = 1 / (self.spectra @ self._by_band(np.vecdot(weights, weights)))
        precisions /= self.support @ precisions  # Now their mean is 1.
        spectrum = (self.support * precisions) @ self.spectra
        df = 2 / (self.support @ precisions**2 * (1 + 2 / self.df) - 1)
        return (weights.T * spectrum[self.band]) @ weights, max(df, 1)
