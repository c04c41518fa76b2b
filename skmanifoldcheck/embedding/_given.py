"""A neighbour graph that the caller already has, as scikit-learn and scanpy store one."""

import numpy as np
from scipy import sparse

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Table
from skmanifoldcheck.distances import Neighbors

_PADDING = 30.0  # times a row's farthest neighbour, which leaves a padded entry no weight


def check_graph(graph: Table) -> sparse.csr_array:
    """The distances from each fitted row to its neighbours, without that to itself."""
    if graph.shape[0] != graph.shape[1]:
        raise ValueError(f"A precomputed neighbour graph must be square; got shape {graph.shape}.")
    own = graph.diagonal()
    if graph.nnz and own.max() > 1e-3 * np.median(graph.data.clip(0)) + 1e-12:
        raise ValueError(
            f"Row {own.argmax()} of the neighbour graph is not at distance 0 from itself; give "
            "distances, as with mode='distance', and not connectivities."
        )
    if np.allclose(graph.max(axis=1).toarray(), 1) and np.mean(graph.data < 0.99) > 0.5:
        raise ValueError(
            "Every row of the neighbour graph has 1 as its largest entry, as UMAP's weights do; "
            "give distances, such as obsp['distances'], and not connectivities."
        )
    edges = sparse.coo_array(graph)
    others = edges.row != edges.col
    ends = edges.row[others], edges.col[others]
    return sparse.csr_array((edges.data[others], ends), graph.shape)


def stored_neighbors(graph: Table, k: int) -> Neighbors:
    """The k nearest of each row's stored entries, or as many as a typical row has.

    A shorter list is padded with its own neighbours again, far away.
    """
    counts = np.diff(graph.indptr)
    if not counts.all():
        raise ValueError(f"Row {counts.argmin()} has no neighbours in the sparse graph.")
    if graph.data.min() < -1e-6 * np.median(np.abs(graph.data)):
        row = np.searchsorted(graph.indptr, graph.data.argmin(), side="right") - 1
        raise ValueError(f"Negative values in data are no distances: see row {row} of the graph.")
    k = min(k, int(np.median(counts)))
    found = Neighbors(np.empty((len(counts), k), np.intp), np.empty((len(counts), k)))
    for block in row_blocks(len(counts), graph.nnz // len(counts)):
        part, sizes = graph[block], counts[block, None]
        rising = np.lexsort((part.data, np.repeat(np.arange(len(sizes)), sizes[:, 0])))
        entries = rising[part.indptr[:-1, None] + np.arange(k) % sizes]
        distances = part.data[entries].clip(0)
        padding = _PADDING * distances.max(axis=1, keepdims=True)
        found.indices[block] = part.indices[entries]
        found.distances[block] = np.where(np.arange(k) < sizes, distances, padding)
    return found
