"""Optimising a map."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
from scipy import sparse

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._parallel import worker_count
from skmanifoldcheck._validation import Floats
from skmanifoldcheck.embedding._affinities import MAX_SHORT_ROWS
from skmanifoldcheck.embedding._gradient import Divergence
from skmanifoldcheck.embedding._tree import Singles

_MIN_ROWS_PER_THREAD = 4_000
_MAX_ANNEALING_STEPS = 250
_MOMENTUM = 0.9
_RATE = 1.8  # the attraction alone is stable at any rate below 1 + _MOMENTUM
_MAX_STEP = 5.0
_MIN_PRESSURE = 0.007  # separate clusters would otherwise drift apart without end
_GROWTH_PER_PRESSURE = 3.0
_MAX_GROWTH = 0.02


def descend(
    start: Floats,
    P: sparse.csr_array,
    exaggeration: float,
    n_iter: int,
    n_jobs: int | None,
    verbose: bool = False,
) -> Floats:
    """The map that momentum descent reaches from ``start``.

    Each row's step is inverse to its total affinity, which bounds the curvature there. Plain
    descent spends most of its steps on slowly inflating the map, so once the exaggeration has
    faded the map is scaled up for as long as that clearly lowers the divergence.
    """
    points = np.array(start, dtype=np.float32, order="C")
    velocity = np.zeros_like(points)
    rates = (_RATE / P.sum(axis=1)).astype(np.float32)
    with _objective(P, n_jobs) as objective:
        for step, factor in enumerate(_schedule(exaggeration, n_iter, verbose)):
            # The repulsion changes slowly under exaggeration, and more slowly on a long table.
            period = (2 if factor > 1 else 1) * (2 if len(points) > MAX_SHORT_ROWS else 1)
            gradient = objective.gradient(points, factor, reuse=step % period > 0)
            _step(points, velocity, gradient, rates, factor)
    return points.astype(np.float64)


def divergence(points: Floats, P: sparse.csr_array, n_jobs: int | None) -> float:
    with _objective(P, n_jobs) as objective:
        return objective.value(points)


@contextmanager
def _objective(P: sparse.csr_array, n_jobs: int | None) -> Iterator[Divergence]:
    n_threads = min(worker_count(n_jobs), max(1, P.shape[0] // _MIN_ROWS_PER_THREAD))
    with ThreadPoolExecutor(n_threads) as pool:  # joblib takes longer to dispatch than a step
        yield Divergence(P, pool if n_threads > 1 else None, n_threads)


def _schedule(exaggeration: float, n_iter: int, verbose: bool) -> Iterable[float]:
    """The exaggeration at each step, which fades slowest as it nears 1."""
    n_annealing = min(n_iter // 2, _MAX_ANNEALING_STEPS)
    fading = np.linspace(exaggeration**-0.5, 1, n_annealing) ** -2
    factors = fading.tolist() + [1.0] * (n_iter - n_annealing)
    if not verbose:
        return factors
    from tqdm import tqdm

    return tqdm(factors, "t-SNE", unit="step")


@kernel(fastmath=True)
def _step(
    points: Singles, velocity: Singles, gradient: Singles, rates: Singles, exaggeration: float
) -> None:
    """Move each coordinate by at most ``_MAX_STEP``; then centre the map and let it grow."""
    pressure = 0.0  # how fast the divergence falls as the map is scaled up
    for axis in range(points.shape[1]):
        total = 0.0
        for i in range(len(points)):
            pressure -= gradient[i, axis] * points[i, axis]
            step = _MOMENTUM * velocity[i, axis] - rates[i] * gradient[i, axis] / exaggeration
            velocity[i, axis] = min(max(step, -_MAX_STEP), _MAX_STEP)
            points[i, axis] += velocity[i, axis]
            total += points[i, axis]
        for i in range(len(points)):
            points[i, axis] -= total / len(points)
    if exaggeration == 1 and pressure > _MIN_PRESSURE:
        growth = 1 + min(_GROWTH_PER_PRESSURE * (pressure - _MIN_PRESSURE), _MAX_GROWTH)
        for axis in range(points.shape[1]):
            for i in range(len(points)):
                points[i, axis] *= growth
