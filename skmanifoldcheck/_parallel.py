"""Splitting work into pieces and running them side by side."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator, ExitStack
from dataclasses import dataclass
from functools import cache
from numbers import Integral
from threading import Lock
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  # SciPy has a BLAS of its own, which must be loaded to be limited
from joblib import Parallel, delayed, effective_n_jobs
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


def worker_count(n_jobs: int | None) -> int:
    """The number of workers that ``n_jobs`` asks for."""
    is_count = isinstance(n_jobs, Integral) and not isinstance(n_jobs, bool) and n_jobs != 0
    if not (is_count or n_jobs is None):
        raise ValueError(
            f"n_jobs must be None, a number of threads, or -1 for every core; got {n_jobs!r}."
        )
    return 1 if n_jobs in (None, 1) else effective_n_jobs(n_jobs)


@dataclass(eq=False)
class _Shared:
    """A function and the table that it holds, as an argument that looks large.

    joblib sends such an argument to Dask once, but a task's function with every task.
    """

    function: Callable[[Any], Any]

    def call(self, item: Any) -> Any:
        return self.function(item)

    def __sizeof__(self) -> int:
        return 2**20


def job_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> list[Result]:
    """Run independent jobs in threads, or on the joblib backend that the caller has set."""
    worker_count(n_jobs)
    shared = _Shared(function)
    jobs = (delayed(_Shared.call)(shared, item) for item in items)
    return Parallel(n_jobs=n_jobs, prefer="threads")(jobs)


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> list[Result]:
    """Run jobs that share memory, in threads whatever backend is set."""
    items, n_threads = list(items), worker_count(n_jobs)
    if n_threads == 1 or len(items) < 2:
        return [function(item) for item in items]
    # joblib polls for results every 10 ms, which is longer than many of these jobs take.
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, items))


class _SerialBlas(ContextDecorator):
    """Holds the BLAS to one thread, as a context or a decorator.

    On small matrices its threads wait for each other, and on a busy machine that takes many times
    as long as the work. The limit is the whole process's, so the last to leave lifts it.
    """

    def __init__(self) -> None:
        self._lock, self._limit, self._n_holders = Lock(), ExitStack(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_holders:
                self._limit.enter_context(_blas().limit(limits=1))
            self._n_holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._n_holders -= 1
            if not self._n_holders:
                self._limit.close()


serial_blas = _SerialBlas()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def row_blocks(n_rows: int, row_cost: int, budget: int = 2**21) -> list[slice]:
    """Cut the rows into slices that hold about ``budget`` numbers, at ``row_cost`` a row."""
    size = max(1, budget // max(1, row_cost))
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]
