"""Splitting work into pieces and running them through joblib."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from joblib import Parallel, delayed

Item = TypeVar("Item")
Result = TypeVar("Result")


def job_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> list[Result]:
    """Run independent jobs in threads, or on the joblib backend that the caller has set."""
    return Parallel(n_jobs=n_jobs, prefer="threads")(delayed(function)(item) for item in items)


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> list[Result]:
    """Run jobs that share memory, in threads whatever backend is set."""
    if n_jobs in (None, 1):
        return [function(item) for item in items]
    return Parallel(n_jobs=n_jobs, require="sharedmem")(delayed(function)(item) for item in items)


def row_blocks(n_rows: int, row_cost: int, budget: int = 2**21) -> list[slice]:
    """Cut the rows into slices that hold about ``budget`` numbers, at ``row_cost`` a row."""
    size = max(1, budget // max(1, row_cost))
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]
