"""Splitting work into pieces and running them side by side."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import Parallel, delayed, effective_n_jobs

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
    items = list(items)
    if n_jobs in (None, 1) or len(items) < 2:
        return [function(item) for item in items]
    # joblib polls for results every 10 ms, which is longer than many of these jobs take.
    with ThreadPoolExecutor(effective_n_jobs(n_jobs)) as pool:
        return list(pool.map(function, items))


def row_blocks(n_rows: int, row_cost: int, budget: int = 2**21) -> list[slice]:
    """Cut the rows into slices that hold about ``budget`` numbers, at ``row_cost`` a row."""
    size = max(1, budget // max(1, row_cost))
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]
