"""Refit any model many times through joblib, and keep count of the refits that fail."""

from collections.abc import Callable, Iterable
from typing import Any

from course_engine.batches import MAX_FAILURES, with_progress


def refits(
    work: Callable[..., Any],
    jobs: Iterable[tuple[Any, ...]],
    total: int,
    n_jobs: int | None,
    allowed: float = MAX_FAILURES,
) -> list[Any]:
    """`work(*job)` for every job, through joblib. Refits that fail are left out, up to a share."""
    from joblib import Parallel, delayed

    run = Parallel(n_jobs=n_jobs, return_as="generator")
    outcomes = run(delayed(_attempt)(work, job) for job in jobs)
    results, failures = [], []
    for result, failure in with_progress(outcomes, total):
        if failure:
            failures.append(failure)
        else:
            results.append(result)
        if len(failures) > allowed * total:
            raise ValueError(
                f"The model failed on {len(failures)} of the first {len(results + failures)} "
                f"refits, too many to leave out. The first failure was {failures[0]}"
            )
    return results


def _attempt(work: Callable[..., Any], job: tuple[Any, ...]) -> tuple[Any, str]:
    try:
        return work(*job), ""
    except Exception as error:  # The user's model may raise anything.
        return None, f"{type(error).__name__}: {error}"
