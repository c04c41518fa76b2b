"""The places where a map joins clusters that are apart in the data."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.inference.diagnostics._picture import whitened
from skmanifoldcheck.inference.diagnostics._reference import Reference

_N_NEIGHBORS = 5
_MAX_PROBES = 500  # of each cluster
_EXCUSED = 0.15  # the most that the data's own mingling excuses: noise may hide a clean gap
_OVERLAP = 0.2  # of a cluster's neighbours; two equal clusters that coincide have 0.5
_TOUCH = 0.02
_STRANGERS = 0.01  # of all rows; t-SNE and UMAP strand a fifth as many in other clusters
# A row's offset from the nearest fifth of a cluster: 0.5 at its edge, and more in a tail beyond.
_CROSSING, _WITHIN = 0.35, 0.6


class Join(NamedTuple):
    kind: str
    a: int
    b: int
    share: float
    rows: Indices
    center: Floats
    radius: float
    evidence: str


def join_at(kind: str, a: int, b: int, share: float, rows: Indices, Y: Floats, why: str) -> Join:
    center = np.median(Y[rows], axis=0)
    radius = float(np.quantile(np.linalg.norm(Y[rows] - center, axis=1), 0.9))
    return Join(kind, int(a), int(b), float(share), np.unique(rows), center, radius, why)


def cluster_joins(reference: Reference, Y: Floats, linear: bool) -> Iterator[Join]:
    """Pairs of the data's clusters that overlap in the map, or only touch.

    Every cluster is probed among all the rows, so that a rare one is not lost in a long table.
    """
    count, rows = reference.clusters.count, reference.sample.rows[reference.distinct]
    rows = rows[np.isfinite(Y[rows, 0])]
    if count == 1:
        return
    labels, plane = reference.clusters.labels[rows], Y[rows]
    if linear:  # its axes have units of their own, and it is drawn to fill a square
        plane = whitened(plane)
    tree = KDTree(plane, balanced_tree=False)
    shares, met = np.zeros((count, count)), {}
    for a in range(count):
        probes = np.flatnonzero(labels == a)[:_MAX_PROBES]
        if len(probes) < 2:
            continue
        near = tree.query(plane[probes], min(_N_NEIGHBORS + 1, len(probes)))[1]
        near, probes = near.ravel(), np.repeat(probes, near.shape[1])
        near, probes = near[near != probes], probes[near != probes]
        shares[a] = np.bincount(labels[near], minlength=count) / len(near)
        shares[a, a] = 0
        for b in np.flatnonzero(shares[a]):
            met[a, b] = np.r_[probes[labels[near] == b], near[labels[near] == b]]

    # A cluster that lies under many others shares little with each, and is hidden all the same.
    is_hidden = (shares.sum(axis=1) - _mixing_in_data(reference) >= _OVERLAP)[:, None]
    overlaps = is_hidden & (shares >= shares.max(axis=1, keepdims=True) / 2)
    for pair in zip(*np.nonzero(np.triu((shares >= _TOUCH) | (shares.T >= _TOUCH))), strict=True):
        a, b = max(pair, pair[::-1], key=lambda pair: (overlaps[pair], shares[pair]))
        why = f"{shares[a, b]:.0%} of cluster {a}'s neighbours in the plot belong to cluster {b}."
        at = np.unique(np.concatenate([met[ends] for ends in ((a, b), (b, a)) if ends in met]))
        sides = ((plane[labels == c], plane[at[labels[at] == c]]) for c in pair)
        if overlaps[a, b]:
            kind = "clusters"
        elif all(_runs_through(*side, _CROSSING) for side in sides):
            kind, why = "clusters", f"Clusters {min(pair)} and {max(pair)} cross each other."
        else:
            is_within = _intrudes(reference, Y, a, b) or _intrudes(reference, Y, b, a)
            kind = "clusters" if is_within else "touch"
        yield join_at(kind, min(pair), max(pair), shares[a, b], rows[at], Y, why)


def _mixing_in_data(reference: Reference) -> Floats:
    """For each cluster, the share of its neighbours in the data that belong to others."""
    labels, count = reference.clusters.labels[reference.rows], reference.clusters.count
    mixing = (labels[reference.links.near[:, :_N_NEIGHBORS]] != labels[:, None]).mean(axis=1)
    sizes = np.bincount(labels, minlength=count).clip(1)
    return np.minimum(np.bincount(labels, mixing, minlength=count) / sizes, _EXCUSED)


def _intrudes(reference: Reference, Y: Floats, guest: int, host: int) -> bool:
    """Whether part of a cluster lies within another in the map, and away from it in the data."""
    labels, plane = reference.clusters.labels[reference.rows], Y[reference.rows]
    guests, is_host = np.flatnonzero(labels == guest), labels == host
    in_map = KDTree(plane, balanced_tree=False).query(plane[guests], _N_NEIGHBORS + 1)[1]
    in_data = reference.links.near[guests]
    strangers = guests[(is_host[in_map].sum(axis=1) > 1) & (is_host[in_data].sum(axis=1) <= 1)]
    are_many = len(strangers) >= max(_N_NEIGHBORS, _STRANGERS * len(plane))
    return are_many and _runs_through(plane[is_host], plane[strangers], _WITHIN)


def _runs_through(cluster: Floats, place: Floats, lopsided: float) -> bool:
    """Whether a cluster goes on to both sides of a place, and does not end there."""
    own, there = cluster[:_MAX_PROBES], place[:_MAX_PROBES]
    if len(there) < 3 or len(own) < 5 * _N_NEIGHBORS:
        return False
    offsets = own[KDTree(own).query(there, len(own) // 5)[1]] - there[:, None]
    squares = (offsets.mean(axis=1) ** 2).sum(axis=1)
    return bool(np.median(squares - lopsided**2 * (offsets**2).sum(axis=2).mean(axis=1)) < 0)
