"""The three sources of candidate clusters: the neighbour graph, remote rows, two-humped axes."""

from typing import NamedTuple

import numpy as np

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._rows import Bulk
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension import compute_spectrum
from skmanifoldcheck.distances import nearest_center
from skmanifoldcheck.inference._neighbors import neighbors_of
from skmanifoldcheck.inference._rounding import MIN_ROWS
from skmanifoldcheck.inference._sample import MAX_GRAPH_ROWS, Sample
from skmanifoldcheck.inference.clusters._axes import candidate_axes, most_two_humped, second_axis
from skmanifoldcheck.inference.clusters._borders import Border, BorderTest
from skmanifoldcheck.inference.clusters._graph import CellGraph, Group, labels_of
from skmanifoldcheck.inference.clusters._merging import merge
from skmanifoldcheck.inference.clusters._pairs import ends_of
from skmanifoldcheck.inference.clusters._valleys import (
    deepest_valley,
    discriminant_scores,
    rescaled,
)

N_REMOTE = 1500  # a group of more is in the graph, even of a million rows
MAX_CONDUCTANCE = 0.15  # groups that share more of their links are merged untested, to save time


class Clustering(NamedTuple):
    labels: Indices
    borders: list[Border]  # on a tree that spans the clusters
    pvalue: float  # of the best of them, or else of the last to fail


def search(sample: Sample, alpha: float) -> Clustering:
    """The cluster of every row of the table."""
    points = sample.points
    found = Clustering(np.zeros(len(points), np.intp), [], 1.0)
    if len(points) >= 2 * MIN_ROWS:
        graph = CellGraph(points[:MAX_GRAPH_ROWS], sample.spectrum, sample.neighbors)
        found = _by_graph(graph, alpha)
        if len(points) > MAX_GRAPH_ROWS:
            found = _with_remote(found, graph, points, alpha)
        found = _with_axes(found, points, alpha, len(points))
    is_wild = sample.stand_ins < 0
    labels = np.where(is_wild, np.bincount(found.labels).argmax(), found.labels[sample.stand_ins])
    borders = [border.within(sample.rows) for border in found.borders]
    found = Clustering(labels, borders, found.pvalue)
    if is_wild.sum() < MIN_ROWS:
        return found
    radii = np.linalg.norm(Bulk(sample.coordinates).offsets(sample.coordinates), axis=1)
    return _with_outlying(found, [np.flatnonzero(is_wild)], radii, radii[~is_wild].max(), alpha)


def _by_graph(graph: CellGraph, alpha: float) -> Clustering:
    """Merge a graph's cells."""
    test = BorderTest(graph.points)

    def judge(a: Group, b: Group, groups: list[Group]) -> Border | None:
        crowded = a.link(b) > MAX_CONDUCTANCE * min(a.links.sum(), b.links.sum())
        if min(len(a), len(b)) < MIN_ROWS or (crowded and len(groups) > 2):
            return None
        return test(a, b, groups, alpha)

    groups, borders, failed = merge(graph.cells(), judge, alpha)
    pvalue = min((border.valley.pvalue for border in borders or failed[-1:]), default=1.0)
    labels = labels_of(groups, len(graph.points))
    for first, second in [ends_of(border, labels) for border in borders]:
        if groups[first].is_convex and groups[second].is_convex:
            rows = np.flatnonzero((labels == first) | (labels == second))
            is_second = _redrawn(graph.points[rows], labels[rows] == second)
            labels[rows] = np.where(is_second, second, first)
    return Clustering(labels, borders, pvalue)


def _redrawn(points: Floats, is_second: np.ndarray) -> np.ndarray:
    """Cells have ragged edges, so each row goes to its side of the valley."""
    sides = np.flatnonzero(~is_second), np.flatnonzero(is_second)
    scores = rescaled(discriminant_scores(points, *sides, False), *sides)
    beyond = scores > deepest_valley(scores, 1).window.mean()
    return beyond if MIN_ROWS <= beyond.sum() <= len(beyond) - MIN_ROWS else is_second


def _with_remote(found: Clustering, graph: CellGraph, points: Floats, alpha: float) -> Clustering:
    """Label the rows past the graph, and seek groups too rare for it among the most remote."""
    # A rare group may have had a small cell to itself, which must not make it look ordinary.
    largest = {found.labels[rows[0]]: len(rows) for rows in sorted(graph.members, key=len)}
    cells = [r for r in graph.members if len(r) >= min(2 * MIN_ROWS, largest[found.labels[r[0]]])]
    centers = np.array([points[rows].mean(axis=0) for rows in cells])
    owners = np.array([np.bincount(found.labels[rows]).argmax() for rows in cells])
    nearest = nearest_center(points, centers)
    found = found._replace(labels=np.r_[found.labels, owners[nearest[MAX_GRAPH_ROWS:]]])
    offsets = (
        points[b] - centers[nearest[b]] for b in row_blocks(len(points), points.shape[1], 2**17)
    )
    reach = np.concatenate([np.linalg.norm(block, axis=1) for block in offsets])
    reach /= np.array([np.median(reach[rows]) for rows in cells])[nearest]

    rows = np.sort(np.argpartition(reach, -N_REMOTE)[-N_REMOTE:])
    groups = _by_graph(CellGraph.of(points[rows]), alpha).labels
    candidates = [rows[groups == group] for group in np.unique(groups)]
    return _with_outlying(found, candidates, reach, reach[rows].min(), alpha)


def _with_outlying(
    found: Clustering, candidates: list[Indices], reach: Floats, cutoff: float, alpha: float
) -> Clustering:
    """Make clusters of the groups past a cut-off whose ``reach`` has a valley between it and them.

    The tail of a known cluster has none, as it thins out from the cut-off on.
    """
    labels, borders = found.labels.copy(), list(found.borders)
    for rows in candidates:
        host = np.bincount(labels[rows]).argmax()
        inner = np.flatnonzero((labels == host) & (reach < cutoff))[:MAX_GRAPH_ROWS]
        both, span = np.r_[inner, rows], np.median(reach[rows]) - cutoff
        if len(inner) >= MIN_ROWS and span > 0:
            scores = 2 * (reach[both] - cutoff).clip(0) / span - 1
            valley = deepest_valley(scores, len(candidates))
            if valley.pvalue <= alpha:
                labels[rows] = labels.max() + 1
                borders.append(Border((inner, rows), both, scores, valley))
    return Clustering(labels, borders, min([found.pvalue, *(b.valley.pvalue for b in borders)]))


def _with_axes(found: Clustering, points: Floats, alpha: float, n_total: int) -> Clustering:
    """Split each cluster that falls apart along a direction of too little variance to show."""
    labels, borders, pvalue = found.labels.copy(), list(found.borders), found.pvalue
    for cluster in np.flatnonzero(np.bincount(labels) >= 2 * MIN_ROWS):
        rows = np.flatnonzero(found.labels == cluster)
        if parts := _by_axes(points, rows, alpha, n_total):
            parts = _with_axes(parts, points[rows], alpha, n_total)
            labels[rows] = np.where(parts.labels, labels.max() + parts.labels, cluster)
            borders += [border.within(rows) for border in parts.borders]
            pvalue = min(pvalue, parts.pvalue)
    return Clustering(labels, borders, pvalue)


def _by_axes(points: Floats, rows: Indices, alpha: float, n_total: int) -> Clustering | None:
    """Cut some rows at the valley of their most two-humped axis.

    The axis only proposes. A projection may fold, so the two sides must be convex in the data.
    A ring may hide beside the axis, so sides that are bent in its plane are tested there too.
    """
    known = points[rows[:MAX_GRAPH_ROWS]]
    spectrum = compute_spectrum(known)
    offsets = known - spectrum.mean
    whitening, axes = candidate_axes(offsets, spectrum)
    multiplicity = axes.shape[1] * n_total / len(rows)
    axis, lower, upper = most_two_humped(offsets, axes)
    valley = deepest_valley(rescaled(offsets @ axis, lower, upper), multiplicity)
    if valley.pvalue > alpha:
        return None
    scores = rescaled((points[rows] - spectrum.mean) @ axis, lower, upper)
    sides = (scores > valley.window.mean()).astype(np.intp)
    white = offsets @ np.column_stack([whitening, axis])
    ends = [np.flatnonzero(sides[: len(known)] == side) for side in (0, 1)]
    if min(map(len, ends)) < MIN_ROWS:
        return None
    # Most such valleys are the axis's own overfit, which shows without the cost of a graph.
    held_out = discriminant_scores(white, ends[0], ends[1], False)
    if Border.along(held_out, ends[0], ends[1], n_places=multiplicity).valley.pvalue > alpha:
        return None
    halves = CellGraph(known, spectrum, neighbors_of(known), sides[: len(known)]).groups(sides)
    if not all(half.is_convex for half in halves):
        return None
    border = BorderTest(white, multiplicity)(halves[0], halves[1], halves, alpha)
    if border.valley.pvalue > alpha:
        return None
    plane = offsets @ np.column_stack([axis, *second_axis(offsets, axes, axis)])
    halves = CellGraph.of(plane, sides[: len(known)]).groups(sides)
    if not all(half.is_convex for half in halves):
        border = BorderTest(plane, multiplicity)(halves[0], halves[1], halves, alpha)
        if border.valley.pvalue > alpha:
            return None
    sides[: len(known)] = _redrawn(white, sides[: len(known)] == 1)
    return Clustering(sides, [border], border.valley.pvalue)
