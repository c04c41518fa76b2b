"""The t-SNE objective and its gradient."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from skmanifoldcheck._jit import kernel
from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck.embedding._attraction import attract, kernel_points
from skmanifoldcheck.embedding._tree import CellTree, Singles

_ANGLE = 0.5
_FINE_ANGLE = 0.15  # for the one pass that reports the divergence


class Divergence:
    """The Kullback-Leibler divergence of a map's affinities from P, and its gradient.

    The gradient omits its constant factor of 4. With a pool, each sum is cut
    into ``n_parts`` by rows; every row's sum is the same however they are cut.
    """

    def __init__(self, P: sparse.csr_array, pool: Executor | None = None, n_parts: int = 1) -> None:
        self._P = P
        self._tree = CellTree(P.shape[0])
        self._repulsion = np.empty((4, P.shape[0]), np.float32)
        self._pool = pool
        self._n_parts = n_parts

    def gradient(
        self, embedding: NDArray[np.floating], exaggeration: float = 1.0, *, reuse: bool = False
    ) -> Singles:
        """The gradient; ``reuse`` keeps the last repulsion, which changes slowly."""
        points = kernel_points(embedding)
        gradient = np.empty_like(points)
        pull = partial(attract, points, points, self._P, out=gradient)
        jobs = self._start(pull, [slice(*part) for part in self._parts(len(points))])
        if not reuse:
            # On a line, a cell's whole radius points at the target, and so costs more accuracy.
            self._repel(points, _FINE_ANGLE if embedding.shape[1] == 1 else _ANGLE)
        list(jobs)
        _subtract_repulsion(gradient, exaggeration, self._repulsion)
        return np.ascontiguousarray(gradient[:, : embedding.shape[1]])

    def value(self, embedding: NDArray[np.floating]) -> float:
        """The divergence."""
        points = kernel_points(embedding)
        self._repel(points, _FINE_ANGLE)
        normalizer = _subtract_repulsion(np.zeros_like(points), 1.0, self._repulsion)
        return _divergence(points, self._P, normalizer)

    def _repel(self, points: Singles, angle: float) -> None:
        tree = self._tree
        tree.build(points)
        push = partial(tree.repel, tree.axes, rows=tree.order, angle=angle, out=self._repulsion)
        parts = self._parts(len(tree.groups) - 1)
        list(self._start(push, [tree.groups[first : last + 1] for first, last in parts]))

    def _start(self, job: Callable[[Any], None], parts: list[Any]) -> Iterator[None]:
        """Set a job going on each part. All are done once the result has been run through."""
        return self._pool.map(job, parts) if self._pool else map(job, parts)

    def _parts(self, count: int) -> list[tuple[int, int]]:
        return list(pairwise(count * part // self._n_parts for part in range(self._n_parts + 1)))


@kernel
def _subtract_repulsion(attraction: Singles, exaggeration: float, repulsion: Singles) -> float:
    """Turn the attraction into the gradient; return the kernel's sum over pairs of points."""
    normalizer = 0.0
    for i in range(len(attraction)):
        normalizer += repulsion[3, i] - 1.0  # each point has met itself
    share = 1 / max(normalizer, 1e-6)
    for axis in range(attraction.shape[1]):
        for i in range(len(attraction)):
            attraction[i, axis] = exaggeration * attraction[i, axis] - share * repulsion[axis, i]
    return 1 / share


def _divergence(points: Singles, P: sparse.csr_array, normalizer: float) -> float:
    total = np.log(normalizer)
    counts = np.diff(P.indptr)
    for rows in row_blocks(len(points), P.nnz // len(points), budget=2**16):
        edges = slice(P.indptr[rows.start], P.indptr[rows.stop])
        offsets = points[rows].repeat(counts[rows], axis=0) - points.take(P.indices[edges], axis=0)
        inverse_kernel = 1 + sum(offsets.T**2)
        total += np.sum(P.data[edges] * np.log(P.data[edges] * inverse_kernel), dtype=np.float64)
    return max(0.0, float(total))
