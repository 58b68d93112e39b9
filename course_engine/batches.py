"""Run work in batches, on threads, with a progress bar when it is slow."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

BATCH_ELEMENTS = 2**17  # About a megabyte of floats, which stays in the processor's cache.
MAX_FAILURES = 0.01  # Leaving out more resamples than this would bias the result.


def split(total: int, width: int) -> list[tuple[int, int]]:
    """The (number, size) of each batch, for `total` resamples of `width` elements each."""
    # With many rows, a few resamples at once still share one pass over the data.
    size = max(BATCH_ELEMENTS // width, min(16, 16 * BATCH_ELEMENTS // width), 1)
    return [(i, min(size, total - start)) for i, start in enumerate(range(0, total, size))]


def on_threads(work: Callable[[Any], T], jobs: Sequence[Any], n_jobs: int | None = None) -> list[T]:
    """`work(job)` for every job, in order. numpy releases Python's lock, so threads suffice.

    Call it under `one_blas_thread`.
    """
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be a number of workers, or -1 for all, not {n_jobs!r}.")
    if len(jobs) == 1:
        return [work(jobs[0])]
    # Once the C library has freed one large array, it keeps smaller ones for reuse. Otherwise
    # each batch gets fresh memory from the system, which takes longer than the arithmetic.
    np.empty(30 * BATCH_ELEMENTS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(n_jobs if n_jobs and n_jobs > 0 else min(cores or 1, 6))
    try:
        return list(with_progress(pool.map(work, jobs), len(jobs)))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # An interrupt must not wait.


def with_progress(results: Iterable[T], total: int | None = None) -> Iterator[T]:
    """Pass results through, and show a bar once they have taken two seconds."""
    remaining, start = iter(results), time.monotonic()
    for done, result in enumerate(remaining, start=1):
        yield result
        if done != total and time.monotonic() - start > 2:
            from tqdm import tqdm

            yield from tqdm(remaining, total=total, initial=done, leave=False)
