"""The degrees of freedom of a robust variance, by Satterthwaite's approximation."""

import numpy as np

from course_engine.inputs.validation import Array
from course_engine.resampling.sample import Sample

# The links between units are worked out for this many of the heaviest. The others matter only if
# many units share the weight, and then the degrees of freedom are too many to affect the answer.
LINKED_UNITS = 200


def degrees_of_freedom(sample: Sample, weights: Array, adjusted: Array) -> float:
    """(tr Ω)²/tr Ω², where Ω is the covariance of the units' sums of adjusted·e under even noise.

    The blocks on the diagonal of Ω are each unit's wᵀw. The block that links two units is the
    product of their sums of adjusted·Q.
    """
    length = np.linalg.norm(weights)
    if length == 0:
        return sample.df
    weights, adjusted = weights / length, adjusted / length  # Now tr Ω = 1.
    if sample.groups is None:  # A row adds one square, however many contrasts there are.
        weights, adjusted = (np.linalg.norm(each, axis=1)[:, None] for each in (weights, adjusted))
    own = sum(np.sum(sample.unit_sums(weights * column[:, None]) ** 2) for column in weights.T)

    heaviest = np.argsort(sample.unit_sums(np.vecdot(weights, weights)))[-LINKED_UNITS:]
    if sample.groups is None:
        sums = (adjusted[heaviest] * sample.Q[heaviest])[:, None]
    else:
        each_rows = (sample.groups.rows(group) for group in heaviest[:, None])
        sums = np.array([adjusted[rows].T @ sample.Q[rows] for rows in each_rows])
    flat = sums.reshape(-1, sums.shape[-1])
    every_pair = flat @ flat.T if len(flat) < flat.shape[1] else flat.T @ flat
    links = np.sum(every_pair**2) - np.sum((sums @ sums.mT) ** 2)
    return float(np.clip(1 / (own + max(links, 0)), 1, sample.df))
