"""Check a statement in the cell that makes it."""

import numpy as np
from numpy.typing import ArrayLike

from course_engine.writing.text import printable


def verify(claim: str, holds: ArrayLike) -> None:
    """Print ``✓ claim`` if it holds, and raise AssertionError if it doesn't.

    Parameters
    ----------
    claim : str
        The statement, in words.
    holds : bool or array of bools
        The comparison that checks it. All entries of an array must be true. Anything else is
        refused, since a number or an empty array would pass without testing anything. For sympy,
        compare the simplified difference with zero: ``sp.simplify(left - right) == 0``.

    Examples
    --------
    >>> verify("The residuals sum to zero", np.isclose(0.1 + 0.2 - 0.3, 0))
    ✓ The residuals sum to zero
    """
    if not isinstance(claim, str) or not claim.strip():
        raise ValueError('Give the claim first, in words: verify("TSS = ESS + RSS", holds).')
    results = np.asarray(holds)
    if results.size == 0:
        raise ValueError(f"Nothing was checked for {claim!r}: the array of results is empty.")
    if results.dtype != bool:
        raise ValueError(
            f"The check of {claim!r} gave {type(holds).__name__} ({results.dtype}), not True or "
            "False. Pass a comparison, such as a < b or np.isclose(a, b)."
        )
    if not results.all():
        count = f" (false in {(~results).sum()} of {results.size} cases)" if results.ndim else ""
        raise AssertionError(f"This does not hold: {claim}{count}")
    print(printable(f"✓ {claim}"))
