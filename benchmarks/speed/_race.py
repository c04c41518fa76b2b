"""One job, done by this library and by its peers side by side."""

import os
import resource
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from time import perf_counter
from typing import Any

Contender = Callable[[Any], Any]


@dataclass(frozen=True)
class Race:
    """A row of the speed table. Each race runs in a process of its own.

    `make(shrink)` builds the input with its rows divided by `shrink`; a small input warms every
    contender up. `ours` and each of `peers` take that input, and read the thread count from
    `n_jobs()`. `quality(input, output)` is shown for every contender. Races of one `group` are
    also summed up by the geometric mean of their ratios. `slow` races run only when asked for.
    """

    job: str
    data: str
    make: Callable[[int], Any]
    ours: Contender
    peers: Mapping[str, Contender] = field(default_factory=dict)
    targets: Mapping[str, float] = field(default_factory=dict)  # by peer, or "fastest"
    quality: Callable[[Any, Any], float] | None = None
    group: str | None = None
    warm_shrink: int = 1
    slow: bool = False


@dataclass(frozen=True)
class Outcome:
    seconds: dict[str, float]
    quality: dict[str, float]
    peak_megabytes: float


def n_jobs() -> int:
    """The number of threads that every contender may use."""
    return int(os.environ.get("OMP_NUM_THREADS", "1"))


def set_threads(count: int) -> None:
    """For the processes that are started from now on."""
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = str(count)


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def races(area: str) -> list[Race]:
    return import_module(f"benchmarks.speed.{area}").RACES


def run(area: str, number: int) -> Outcome:
    """Time every contender. Ours goes first, so that the peak memory is its own."""
    race = races(area)[number]
    sample, data = race.make(race.warm_shrink), race.make(1)
    seconds, outputs, peaks = {}, {}, {}
    for name, contender in {"ours": race.ours, **race.peers}.items():
        contender(sample)
        seconds[name], outputs[name] = best_time(contender, data)
        peaks[name] = peak_megabytes()
    quality = {name: race.quality(data, out) for name, out in outputs.items() if race.quality}
    return Outcome(seconds, quality, peaks["ours"])


def best_time(contender: Contender, data: Any, repeats: int = 5) -> tuple[float, Any]:
    """The fastest of a few runs; a slow contender runs once."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < 0.5:
        start = perf_counter()
        output = contender(data)
        times.append(perf_counter() - start)
    return min(times), output
