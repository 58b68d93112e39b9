"""Hold BLAS, the library that multiplies numpy's matrices, to one thread while we use it.

Its own threads would compete with ours, and would change the rounding from run to run.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

SMALL_JOB = 1_000  # BLAS never shares a job with fewer elements than this between threads.

_lock = threading.Lock()
_callers: list[None] = []
_limit = ExitStack()


@contextmanager
def one_blas_thread(elements: int = SMALL_JOB) -> Iterator[None]:
    """Limit BLAS inside a `with` block.

    The limit applies to the whole process, and several of the user's threads may need it at once.
    So the first caller to arrive sets it, and the last one to leave restores the old value.
    """
    if elements < SMALL_JOB:
        yield
        return
    with _lock:
        if not _callers:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _callers.append(None)
    try:
        yield
    finally:
        with _lock:
            _callers.pop()
            if not _callers:
                _limit.close()


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (scipy brings its own BLAS, which must be loaded to be seen)

    return ThreadpoolController()
