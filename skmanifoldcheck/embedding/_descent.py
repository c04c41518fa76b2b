"""Optimising a map: openTSNE's embedding object, with our gradient and our descent."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from openTSNE import TSNEEmbedding
from openTSNE.affinity import Affinities
from openTSNE.tsne import gradient_descent
from scipy import sparse
from tqdm import tqdm

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._validation import Floats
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


def optimize(
    start: Floats,
    P: sparse.csr_array,
    *,
    exaggeration: float,
    n_iter: int,
    n_jobs: int | None,
    verbose: bool,
) -> tuple[Floats, float]:
    """The map that descent reaches from ``start``, and its divergence from P."""
    affinities = Affinities()
    affinities.P = P
    n_threads = min(effective_n_jobs(n_jobs), max(1, len(start) // _MIN_ROWS_PER_THREAD))
    with ThreadPoolExecutor(n_threads) as pool:  # joblib takes longer to dispatch than a step
        embedding = TSNEEmbedding(
            start,
            affinities,
            negative_gradient_method=Divergence(
                len(start), pool if n_threads > 1 else None, n_threads
            ),
            optimizer=AnnealedDescent(),
        )
        embedding.optimize(n_iter, exaggeration=exaggeration, verbose=verbose, inplace=True)
    return np.array(embedding), embedding.kl_divergence


class AnnealedDescent(gradient_descent):
    """Momentum descent with a step for each row, a fading exaggeration and a growing map.

    Each row's step is inverse to its total affinity, which bounds the curvature there. Plain
    descent spends most of its steps on slowly inflating the map, so once the exaggeration has
    faded the map is scaled up for as long as that clearly lowers the divergence.
    """

    def __call__(
        self,
        embedding: Floats,
        P: sparse.csr_array,
        n_iter: int,
        objective_function: Callable[..., tuple[float, Singles]],
        exaggeration: float,
        verbose: bool,
        **_: Any,
    ) -> tuple[float, Floats]:
        points = np.array(embedding, dtype=np.float32)
        velocity = np.zeros_like(points)
        rates = (_RATE / P.sum(axis=1)).astype(np.float32)
        n_annealing = min(n_iter // 2, _MAX_ANNEALING_STEPS)
        fading = np.linspace(exaggeration**-0.5, 1, n_annealing) ** -2  # slowest as it nears 1
        schedule = fading.tolist() + [1.0] * (n_iter - n_annealing)
        for factor in tqdm(schedule, "t-SNE", unit="step") if verbose else schedule:
            gradient = np.ascontiguousarray(objective_function(points, P, exaggeration=factor)[1])
            _step(points, velocity, gradient, rates, factor)
        embedding[:] = points
        return objective_function(points, P, should_eval_error=True)[0], embedding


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
