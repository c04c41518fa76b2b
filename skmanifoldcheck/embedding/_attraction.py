"""The attraction of each point of a map to its neighbours."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from skmanifoldcheck._jit import kernel
from skmanifoldcheck.embedding._tree import Singles

_ZERO, _ONE = np.float32(0), np.float32(1)


def attract(
    targets: Singles, sources: Singles, P: sparse.csr_array, rows: slice, out: Singles
) -> None:
    """Write the sum of ``P[i, j] * offset / (1 + distance**2)`` over sources j to ``out[i]``.

    Points have two or three columns. P has float32 values and int32 indices.
    """
    starts = P.indptr[rows.start : rows.stop + 1]
    if sources.shape[1] == 3:
        _attract_in_space(targets[rows], sources, starts, P.indices, P.data, out[rows])
        return
    near = np.empty_like(sources)
    _attract_in_plane(
        targets[rows],
        _words(sources),
        starts,
        P.indices,
        P.data,
        _words(near),
        near.ravel(),
        out[rows],
    )


def _words(points: Singles) -> NDArray[np.uint64]:
    return points.view(np.uint64).ravel()


@kernel(fastmath=True)
def _attract_in_plane(
    targets: Singles,
    sources: NDArray[np.uint64],
    starts: NDArray[np.int32],
    indices: NDArray[np.int32],
    affinities: Singles,
    near_words: NDArray[np.uint64],
    near: Singles,
    out: Singles,
) -> None:
    # Copying each neighbour's (x, y) as one word beats the processor's vector gather twofold.
    # ``near`` and ``near_words`` are the same memory. Unsigned indices need no sign check.
    for i in range(len(targets)):
        start, count = np.uint64(starts[i]), starts[i + 1] - starts[i]
        for j in range(count):
            near_words[j] = sources[np.uint32(indices[start + np.uint64(j)])]
        x, y = targets[i, 0], targets[i, 1]
        fx = fy = _ZERO
        for j in range(count):
            dx, dy = x - near[np.uint64(2 * j)], y - near[np.uint64(2 * j + 1)]
            pull = affinities[start + np.uint64(j)] / (_ONE + dx * dx + dy * dy)
            fx, fy = fx + pull * dx, fy + pull * dy
        out[i, 0], out[i, 1] = fx, fy


@kernel(fastmath=True)
def _attract_in_space(
    targets: Singles,
    sources: Singles,
    starts: NDArray[np.int32],
    indices: NDArray[np.int32],
    affinities: Singles,
    out: Singles,
) -> None:
    for i in range(len(targets)):
        x, y, z = targets[i, 0], targets[i, 1], targets[i, 2]
        fx = fy = fz = _ZERO
        for edge in range(np.uint64(starts[i]), np.uint64(starts[i + 1])):
            j = np.uint32(indices[edge])
            dx, dy, dz = x - sources[j, 0], y - sources[j, 1], z - sources[j, 2]
            pull = affinities[edge] / (_ONE + dx * dx + dy * dy + dz * dz)
            fx, fy, fz = fx + pull * dx, fy + pull * dy, fz + pull * dz
        out[i, 0], out[i, 1], out[i, 2] = fx, fy, fz


def kernel_points(embedding: NDArray[np.floating]) -> Singles:
    """A map as the kernels take it: a float32 copy, with a column of zeros beside a lone one."""
    points = np.zeros((len(embedding), max(2, embedding.shape[1])), np.float32)
    points[:, : embedding.shape[1]] = embedding
    return points
