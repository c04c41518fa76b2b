"""The t-SNE objective and its gradient, as a ``negative_gradient_method`` of openTSNE."""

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

    As in openTSNE, the gradient omits its constant factor of 4. With a pool, each sum is cut
    into ``n_parts`` by rows; every row's sum is the same however they are cut.
    """

    def __init__(self, n_points: int, pool: Executor | None = None, n_parts: int = 1) -> None:
        self._tree = CellTree(n_points)
        self._repulsion = np.empty((4, n_points), np.float32)
        self._pool = pool
        self._n_parts = n_parts

    def __call__(
        self,
        embedding: NDArray[np.floating],
        P: sparse.csr_array,
        *,
        exaggeration: float = 1.0,
        should_eval_error: bool = False,
        **_: Any,
    ) -> tuple[float, Singles]:
        """The divergence (NaN unless it is asked for) and the gradient."""
        points = kernel_points(embedding)
        gradient = np.empty_like(points)
        # On a line, a cell's whole radius points at the target, and so costs more accuracy.
        fine = should_eval_error or embedding.shape[1] == 1
        self._sum_forces(points, P, _FINE_ANGLE if fine else _ANGLE, gradient)
        normalizer = _subtract_repulsion(gradient, exaggeration, self._repulsion)
        error = _divergence(points, P, normalizer) if should_eval_error else np.nan
        return error, gradient[:, : embedding.shape[1]]

    def _sum_forces(self, points: Singles, P: sparse.csr_array, angle: float, out: Singles) -> None:
        tree = self._tree
        pull = partial(attract, points, points, P, out=out)
        push = partial(tree.repel, tree.axes, rows=tree.order, angle=angle, out=self._repulsion)
        if self._pool is None:
            pull(slice(0, len(points)))
            tree.build(points)
            push(tree.groups)
            return
        jobs = [self._pool.submit(pull, slice(*part)) for part in self._parts(len(points))]
        tree.build(points)
        for first, last in self._parts(len(tree.groups) - 1):
            jobs.append(self._pool.submit(push, tree.groups[first : last + 1]))
        for job in jobs:
            job.result()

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
