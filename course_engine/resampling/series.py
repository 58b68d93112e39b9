"""Arithmetic for noise that remembers its past: uₜ = a₁uₜ₋₁ + a₂uₜ₋₂ + … + vₜ.

This model is called an autoregression, and vₜ is the *innovation*: what is new at step t.
"""

import numpy as np
from scipy.linalg import solve_toeplitz

from course_engine.inputs.validation import Array

MAX_CORRELATION = 0.97  # At 1 the variance of a long sum would be infinite.
MAX_LAG = 400  # Even the largest correlation has faded to 0.000005 after this many steps.


def lagged_products(columns: Array) -> Array:
    """Σₜ wₜwₜ₊ₗ for each column w, with one row for each lag l from 0."""
    spectrum = np.abs(np.fft.rfft(columns, 2 * len(columns), axis=0)) ** 2
    return np.fft.irfft(spectrum, axis=0)[: min(len(columns), MAX_LAG)]


def correlation(residuals: Array) -> Array:
    """The correlation of each residual with the next, along the last axis."""
    squares = np.vecdot(residuals, residuals)
    products = np.vecdot(residuals[..., 1:], residuals[..., :-1])
    return np.clip(products / np.where(squares > 0, squares, 1), -MAX_CORRELATION, MAX_CORRELATION)


def standard_errors(residuals: Array, products: Array, df: int) -> Array:
    """√(σ² Σₛ Σₜ wₛwₜ ρ^|s − t|), for each row of residuals and each column of lagged products."""
    powers = np.vander(correlation(residuals), len(products), increasing=True)
    sums = 2 * powers @ products - products[0]
    return np.sqrt(np.abs(sums) * np.vecdot(residuals, residuals)[:, None] / df)


def autoregression(residuals: Array) -> Array:
    """Yule and Walker's estimates of a₁, a₂, …. AIC chooses how many, up to the cube root of n."""
    n, products = len(residuals), lagged_products(residuals)
    if products[0] == 0:
        return np.zeros(1)
    orders = range(1, round(n ** (1 / 3)) + 1)
    fits = [solve_toeplitz(products[:order], products[1 : order + 1]) for order in orders]
    return min(
        fits, key=lambda a: n * np.log(products[0] - a @ products[1:][: len(a)]) + 2 * len(a)
    )


def innovations(noise: Array, coefficients: Array) -> Array:
    """The vₜ from which `rebuild` makes this noise."""
    return np.convolve(noise, np.append(1, -coefficients))[: len(noise)]


def rebuild(innovations: Array, coefficients: Array) -> Array:
    """The noise that these innovations make, along the last axis."""
    from scipy.signal import lfilter

    return lfilter([1], np.append(1, -coefficients), innovations)


def prewhitened(weights: Array, residuals: Array) -> tuple[Array, Array]:
    """Rewrite Σwₜuₜ as Σgₜvₜ, where v holds the innovations of AR(1) noise. Return g and v."""
    # The residuals' own correlation is too low by about (2 + 4ρ)/n, which is added back.
    rho = float(correlation(residuals))
    rho = min(rho + (2 + 4 * rho) / len(residuals), MAX_CORRELATION)
    # An innovation reaches all later rows, so its weight is built up from the end of the series.
    from_the_end = rebuild(weights[::-1].T, np.array([rho]))
    return from_the_end.T[::-1], innovations(residuals, np.array([rho]))
