"""Faults planted in maps. Each gives the damaged map and the rows at which the fault lies."""

import numpy as np
from scipy.spatial import KDTree
from sklearn.cluster import DBSCAN


def _direction(rng):
    angle = rng.uniform(0, 2 * np.pi)
    return np.array([np.cos(angle), np.sin(angle)])


def _mixing(points, labels):
    """For each pair of groups, the share of the first's 10 neighbours that are in the second."""
    near = KDTree(points).query(points, 11)[1][:, 1:]
    counts = np.zeros((labels.max() + 1,) * 2)
    np.add.at(counts, (labels[:, None], labels[near]), 1)
    return counts / counts.sum(axis=1, keepdims=True)


def groups_apart(X, labels):
    """Which labelled groups are apart: under 2% of either's neighbours are in the other."""
    mixing = _mixing(X, labels)
    return np.maximum(mixing, mixing.T) < 0.02


def tear(Y, labels, apart, rng):
    """Cut a group in two along a line, and move one half out beyond the map's edge."""
    large = np.flatnonzero(np.bincount(labels) >= 30)
    if not large.size:
        return None
    group, way = labels == rng.choice(large), _direction(rng)
    along = Y @ way
    moved = group & (along > np.median(along[group]))
    shift = along.max() - along[moved].min() + 0.15 * np.ptp(along)
    return Y + np.outer(moved, shift * way), group


def merge(Y, labels, apart, rng):
    """Lay a group on another that is apart from it, both in the data and in the map."""
    mixing = _mixing(Y, labels)
    is_compact = (mixing.diagonal() > 0.5) & (np.bincount(labels) >= 10)
    pairs = np.argwhere(apart & (mixing + mixing.T < 0.02) & np.outer(is_compact, is_compact))
    if not len(pairs):
        return None
    a, b = (labels == label for label in rng.choice(pairs))
    return Y + np.outer(a, np.median(Y[b], axis=0) - np.median(Y[a], axis=0)), a | b


def fold(Y, labels, apart, rng):
    """Turn part of the map over a line, so that a fifth of the rows or more are overlaid."""
    for _ in range(50):
        way = _direction(rng)
        beyond = np.maximum(Y @ way - np.quantile(Y @ way, rng.uniform(0.5, 0.7)), 0)
        folded, turned = Y - np.outer(2 * beyond, way), beyond > 0
        near = KDTree(folded).query(folded, 11)[1]
        overlaid = (turned[near] != turned[:, None]).mean(axis=1) >= 0.2
        if overlaid.mean() >= 0.2:
            return folded, overlaid
    return None


def blur(Y, labels, apart, rng):
    """Add noise of a tenth of the map's spread."""
    return Y + rng.normal(scale=0.1 * Y.std(axis=0), size=Y.shape), np.ones(len(Y), dtype=bool)


def scatter(Y, labels, apart, rng):
    """Shuffle the places of a tenth of the rows."""
    rows, shuffled = rng.choice(len(Y), len(Y) // 10, replace=False), Y.copy()
    shuffled[rows] = Y[np.roll(rows, 1)]
    return shuffled, np.isin(np.arange(len(Y)), rows)


def is_broken(Y):
    """Whether a tenth of the rows lie over a twentieth of the map's width from its main body."""
    parts = DBSCAN(0.05 * np.ptp(Y, axis=0).max(), min_samples=1).fit_predict(Y)
    sizes = np.sort(np.bincount(parts))[:-1]
    return sizes[sizes >= 10].sum() >= 0.1 * len(Y)
