"""The RSS of every model that is one term away from a given one, from one small QR."""

from itertools import compress

import numpy as np

from course_engine.blas import one_blas_thread
from course_engine.fitting.qr import Factors, triangle
from course_engine.inputs.validation import Array


def neighbours(factors: Factors, chosen: Array) -> tuple[float, list[float]]:
    """The RSS with the `chosen` terms, and the RSS after adding or dropping each term in turn."""
    first, terms = int(factors.design.intercept), list(factors.design.terms.values())
    inside = [*range(first), *(j + first for term in compress(terms, chosen) for j in term)]
    order = inside + [j for j in range(len(factors.R)) if j not in inside]
    k, place, rss_after = len(inside), np.argsort(order)[first:], []
    with one_blas_thread(factors.R.size):
        # With the chosen columns first, R's last column splits y into fitted part and residual.
        R = triangle(factors.R[:, order])
        explained, residual, inverse = R[:k, -1], R[k:, -1], np.linalg.inv(R[:k, :k])
        for term, is_chosen in zip(terms, chosen, strict=True):
            if is_chosen:  # Dropping a term gives back what only this term could explain.
                lost = _projection(inverse[place[term]].T, explained)
                rss_after.append(residual @ residual + lost @ lost)
            else:
                remaining = residual - _projection(R[k:, place[term]], residual)
                rss_after.append(remaining @ remaining)
    rss = factors.zero_if_rounding(float(residual @ residual))
    return rss, [factors.zero_if_rounding(value) for value in rss_after]


def _projection(columns: Array, target: Array) -> Array:
    """The part of `target` that the columns can explain."""
    if columns.shape[1] == 1:
        return columns[:, 0] * (target @ columns / np.sum(columns**2))
    basis = np.linalg.qr(columns)[0]
    return basis @ (target @ basis)
