"""The clusterings that cluster_test is compared with, at their usual settings."""

import igraph
import leidenalg
import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.neighbors import kneighbors_graph


def leiden(X: np.ndarray) -> np.ndarray:
    """Modularity at resolution 1, on 15 neighbours."""
    graph = igraph.Graph(
        len(X), np.transpose(kneighbors_graph(X, 15).nonzero()).tolist()
    ).simplify()
    return np.array(
        leidenalg.find_partition(graph, leidenalg.ModularityVertexPartition, seed=0).membership
    )


def hdbscan(X: np.ndarray, allow_single_cluster: bool = False) -> np.ndarray:
    model = HDBSCAN(min_cluster_size=10, allow_single_cluster=allow_single_cluster, copy=True)
    return model.fit_predict(X)
