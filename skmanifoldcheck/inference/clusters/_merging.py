"""Merging groups until every border that is left holds."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from skmanifoldcheck.distances import squared_distances
from skmanifoldcheck.inference.clusters._borders import Border
from skmanifoldcheck.inference.clusters._graph import Group

Judge = Callable[[Group, Group, list[Group]], Border | None]


class Partition(NamedTuple):
    groups: list[Group]
    borders: list[Border]  # those that hold, on a tree that spans the groups
    failed: list[Border]  # those that were merged across, in order


def merge(start: list[Group], judge: Judge = lambda *_: None, alpha: float = 0.0) -> Partition:
    """Test the borders on the tree of strongest links, and merge across the first that fails.

    A path between two groups that avoids a border of that tree must take a still weaker link.
    ``judge`` gives a border, or None where it would not be worth testing.
    """
    groups = dict(enumerate(start))
    cells, starts = (
        np.concatenate([g.cells for g in start]),
        np.cumsum([0, *(len(g.cells) for g in start)]),
    )
    links = np.add.reduceat(np.array([g.links[cells] for g in start]), starts[:-1], axis=1)
    volumes = np.array([g.links.sum() for g in start])
    # Groups that share no neighbours still need a border, with the nearest.
    centers = np.array([g.center for g in start])
    nearest = (
        minimum_spanning_tree(csr_array(squared_distances(centers, centers) + 1e-300)).toarray() > 0
    )
    links += 1e-9 * (nearest | nearest.T)
    held: dict[tuple[Group, Group], Border] = {}
    failed: list[Border] = []
    while True:
        first, second = np.nonzero(np.triu(links > 0, 1))
        order = np.argsort(
            -links[first, second] / (volumes[first] * volumes[second]), kind="stable"
        )
        tree, borders = DisjointSet(groups), []
        for a, b in zip(first[order].tolist(), second[order].tolist(), strict=True):
            if tree.merge(a, b):
                pair = groups[a], groups[b]
                border = held.get(pair) or judge(*pair, list(groups.values()))
                if border is None or border.valley.pvalue > alpha:
                    break
                held[pair] = border
                borders.append(border)
        else:
            return Partition(list(groups.values()), borders, failed)
        failed += [border] if border else []
        groups[a] += groups.pop(b)
        volumes[a] += volumes[b]
        links[a] += links[b]
        links[:, a] += links[:, b]
        links[b] = links[:, b] = 0
