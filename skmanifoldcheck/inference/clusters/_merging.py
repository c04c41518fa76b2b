"""Merging groups until every border that is left holds."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.distances import squared_distances
from skmanifoldcheck.inference.clusters._borders import Border
from skmanifoldcheck.inference.clusters._graph import Group

Judge = Callable[[Group, Group, list[Group]], Border | None]


class Partition(NamedTuple):
    groups: list[Group]
    borders: list[Border]  # those that hold, on a tree that spans the groups
    failed: list[Border]  # those that were merged across, in order


def merge(start: list[Group], judge: Judge, alpha: float) -> Partition:
    """Test the borders on the tree of strongest links, and merge across the first that fails.

    A path between two groups that avoids a border of that tree must take a still weaker link.
    ``judge`` gives a border, or None where it would not be worth testing.
    """
    groups, links = dict(enumerate(start)), _links(start)
    volumes = np.array([group.links.sum() for group in start])
    held: dict[tuple[Group, Group], Border] = {}
    failed: list[Border] = []
    while True:
        first, second = np.nonzero(np.triu(links > 0, 1))
        strengths = links[first, second] / (volumes[first] * volumes[second])
        order = np.argsort(-strengths, kind="stable")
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


def _links(groups: list[Group]) -> Floats:
    """The links between groups, and faint ones that tie those with none to the nearest."""
    cells = np.concatenate([group.cells for group in groups])
    starts = np.cumsum([0] + [len(group.cells) for group in groups[:-1]])
    links = np.add.reduceat(np.array([group.links[cells] for group in groups]), starts, axis=1)
    centers = np.array([group.center for group in groups])
    tree = minimum_spanning_tree(csr_array(squared_distances(centers, centers) + 1e-300))
    return links + 1e-9 * ((tree + tree.T).toarray() > 0)
