"""Whether a map lays separate layers of the data on top of each other."""

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension import compute_spectrum
from skmanifoldcheck.distances import metric_space

_N_NEIGHBORS = 5
_DEPTH_STRETCH = 2  # parts thin layers on few rows; a filled cloud stays filled


def fold_share(points: Floats, plane: Floats, clusters: Indices) -> float:
    """The share of the map's neighbours that have empty space between them in the data.

    It is the larger of two: in the data as it is, and in its three leading components at
    a common scale. Pairs from different clusters do not count, as their gap is known.
    """
    if len(points) <= 2 * _N_NEIGHBORS:
        return 0.0
    share = _gap_share(points, plane, clusters)
    spectrum = compute_spectrum(points)
    if spectrum.numerical_rank < 3:
        return share
    solid = spectrum.project(points, 3) / spectrum.singular_values[:3] * [1, 1, _DEPTH_STRETCH]
    return max(share, _gap_share(solid, whitened(plane), clusters))


def chance_fold_share(n_rows: int) -> float:
    """The share that filled clouds of any shape stay below."""
    return max(0.02, 3 / n_rows)


def whitened(plane: Floats) -> Floats:
    """A map with the same spread in every direction, as it looks when it fills a square."""
    spectrum = compute_spectrum(plane)
    rank = spectrum.numerical_rank
    return spectrum.project(plane, rank) / spectrum.singular_values[:rank]


def _gap_share(points: Floats, plane: Floats, clusters: Indices) -> float:
    """A pair spans a gap if no other row is as near its midpoint as their own neighbours are."""
    space = metric_space(points)
    reach = space.neighbors(_N_NEIGHBORS).distances[:, -1]
    first = np.repeat(np.arange(len(points)), _N_NEIGHBORS)
    second = metric_space(plane).neighbors(_N_NEIGHBORS).indices.ravel()
    nearest, distances = space.query((points[first] + points[second]) / 2, 3)
    is_other = (nearest != first[:, None]) & (nearest != second[:, None])
    clearance = np.where(is_other, distances, np.inf).min(axis=1)
    spans_gap = clearance > np.maximum(reach[first], reach[second])
    return float(np.mean(spans_gap & (clusters[first] == clusters[second])))
