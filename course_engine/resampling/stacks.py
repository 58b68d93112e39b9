"""Linear algebra on a stack of small matrices, one per resample.

Long sums use `dot`, here and in the schemes. The operator `@` would hold Python's global lock when
its result is small, and the other threads would have to wait.
"""

import numpy as np

from course_engine.inputs.validation import Array
from course_engine.tolerances import RIDGE, SINGULAR_INVERSE

MAX_TABLE = 2**24


class Products:
    """Weighted sums of the products qᵢqᵢᵀ of the rows of Q, for many weightings at once."""

    def __init__(self, Q: Array) -> None:
        self.Q, (n, k) = Q, Q.shape
        self.i, self.j = np.triu_indices(k)
        self.position = np.empty((k, k), dtype=int)
        self.position[self.i, self.j] = self.position[self.j, self.i] = np.arange(len(self.i))
        # Tabling the products turns a whole batch into one matrix product, if memory allows.
        self.table = Q[:, self.i] * Q[:, self.j] if n * len(self.i) <= MAX_TABLE else None

    def gram(self, weights: Array) -> Array:
        """Σ wᵢqᵢqᵢᵀ for each row w of `weights`."""
        if self.table is None:
            return np.array([(self.Q.T * w) @ self.Q for w in weights])
        return weights.dot(self.table).take(self.position, axis=1)

    def quadratic(self, matrices: Array) -> Array:
        """qᵢᵀMqᵢ for every row i and each symmetric M in the stack."""
        if self.table is None:
            return np.array([np.einsum("ij,ij->i", self.Q @ M, self.Q) for M in matrices])
        return (matrices[:, self.i, self.j] * np.where(self.i == self.j, 1, 2)) @ self.table.T


def invert(grams: Array) -> tuple[Array, Array]:
    """The inverse of each Gram matrix in a stack, and which of them were singular.

    The matrices come from an orthonormal basis, so they are of the size of the identity. A tiny
    ridge lets the singular ones through, to be recognised by their huge inverses.
    """
    inverses = np.linalg.inv(grams + RIDGE * np.eye(grams.shape[-1]))
    return inverses, np.abs(np.einsum("bii->b", inverses)) > SINGULAR_INVERSE


def times(matrices: Array, vectors: Array) -> Array:
    """Each matrix of a stack times its own vector."""
    return np.einsum("...ij,...j->...i", matrices, vectors)


def sandwich(contrasts: Array, breads: Array, meats: Array) -> Array:
    """√(cᵀB M Bc) for each contrast c: robust standard errors, one row per resample."""
    left = contrasts @ breads
    return np.sqrt(np.abs(np.einsum("...mk,...mk->...m", left @ meats, left)))
