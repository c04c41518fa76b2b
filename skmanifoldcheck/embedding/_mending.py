"""Closing the gaps that t-SNE opens within one piece of the data.

Its attraction fades with distance, so a thin place that has begun to open goes on opening.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.embedding._search import ANGULAR_METRICS, MappedRows
from skmanifoldcheck.embedding.islands import (
    N_CLOSE,
    Links,
    Mask,
    find_cracks,
    find_islands,
    find_tears,
    fused,
    is_long,
)

_MAX_ROUNDS = 8
_MARGIN = 0.9  # of what makes a tear, so that none is left on the brink


class Mender:
    """Closes the tears in a map of ``rows``, taken in some order, with these neighbours."""

    def __init__(self, rows: MappedRows, order: Indices, near: Indices) -> None:
        self._rows, self._order, self._near = rows, order, near
        self._links = Links(near[:, :N_CLOSE])

    def mend(
        self,
        plane: Floats,
        P: sparse.csr_array,
        relax: Callable[[Floats, sparse.csr_array], Floats],
    ) -> Floats:
        """Double the affinities across each tear and ``relax`` the map, until none is left."""
        for _ in range(_MAX_ROUNDS):
            islands, is_torn = self._tears(plane)
            if not is_torn.any():
                break
            crosses = is_torn[np.repeat(islands, np.diff(P.indptr)), islands[P.indices]]
            values = np.where(crosses, 2 * P.data, P.data)
            P = sparse.csr_array((values / values.sum(), P.indices, P.indptr), P.shape)
            plane = relax(plane, P)
        return plane

    def _tears(self, plane: Floats) -> tuple[Indices, Mask]:
        """Each row's island, and for each pair of islands whether it is torn."""
        islands = find_islands(plane, self._links)
        islands = fused(islands, find_cracks(plane, islands, self._links, _MARGIN))
        apart, is_torn = np.zeros((2, islands.max() + 1, islands.max() + 1), dtype=bool)
        for a, b in find_tears(plane, islands, apart, self._links, self._wider, _MARGIN):
            is_torn[a, b] = is_torn[b, a] = True
        return islands, is_torn

    def _wider(self, piece: Mask) -> Links | None:
        space, order = self._rows.space, self._order
        if space is None:
            return None

        def distances_from(some: Indices) -> Floats:
            distances = space.between(order[some])[:, order]
            return np.sqrt(distances) if self._rows.metric in ANGULAR_METRICS else distances

        return self._wide_links if is_long(distances_from, piece) else None

    @cached_property
    def _wide_links(self) -> Links:
        return Links(self._near)
