"""Landmarks that sum up each view of a table, and of its pieces, at several resolutions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse.csgraph import connected_components

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import (
    farthest_points,
    kmeans,
    metric_space,
    nearest_center,
    squared_distances,
)
from skmanifoldcheck.inference._neighbors import adjacency
from skmanifoldcheck.inference._sample import MAX_GRAPH_ROWS, Sample
from skmanifoldcheck.inference.holes._views import (
    MAX_DIMENSION,
    MIN_ROWS,
    View,
    linear_views,
)

# The share of the densest rows that 16, 32 and 64 landmarks sum up. Leaving out the sparsest opens
# a hole full of noise or clutter; keeping them closes a rim that has a sparse stretch.
DENSE_SHARES = (1, 0.75, 0.9)
MIN_CELL = 4  # the rows that a landmark needs to average noise
LLOYD_ROUNDS = 4  # enough to centre landmarks on a rim, and too few to crowd into dense places
# A view is magnified to this many steps of the data, and to this many of its deviations at most.
# More thins out the floor of a cup, or widens the chance holes in a bent sheet.
VIEW_STEPS, VIEW_WEIGHT = 2.5, 1.25
MAX_LANDMARKS = 500  # the persistent homology of more takes over a second


@dataclass(frozen=True, eq=False)
class Landmarks:
    """The centres of k-means cells in a view, beside the view that shows the data undistorted."""

    centers: Floats
    fitted: Indices  # the rows that placed them
    view: View
    data: View

    def shows(self, degree: int) -> bool:
        """Whether to seek such holes. Short of the limit, the finest sets add only chance loops."""
        is_fine = MIN_ROWS << len(DENSE_SHARES) - 1 < len(self.centers) < len(self.fitted)
        is_short = is_fine and len(self.centers) < MAX_LANDMARKS
        return self.centers.shape[1] > degree and not (degree == 1 and is_short)

    @cached_property
    def distances(self) -> Floats:
        return metric_space(self.centers).pairwise()

    @cached_property
    def cells(self) -> Indices:
        return nearest_center(self.view.points, self.centers)

    @property
    def table(self) -> View:
        return self.data.source or self.data

    @cached_property
    def joint(self) -> Floats:
        """The rows in the data's and the view's coordinates together.

        Wider directions, or twists, may hide a hole from the data's distances. Adding a view brings
        no rows nearer. It is magnified until the data's steps stay out of its holes: more if they
        cross it at random, or if it is so smooth that they hardly move in it.
        """
        view, data = self.view, self.data
        if view is data:
            return data.points
        steps = data.steps
        theirs, own = (np.linalg.norm(v.offsets(steps)) / np.sqrt(steps.size) for v in (data, view))
        weight = max(min(VIEW_STEPS * theirs, VIEW_WEIGHT), own, theirs / (2 * own or np.inf))
        return np.hstack([data.points, weight * view.points])

    def lifted(self) -> "Landmarks":
        """The same cells among the view's and the table's coordinates together."""
        points = np.hstack([self.view.points, self.table.points])
        members = np.unique(self.cells[self.fitted])[:, None] == self.cells[self.fitted]
        centers = members @ points[self.fitted] / members.sum(axis=1, keepdims=True)
        both = View(points, np.asarray)
        return Landmarks(centers, self.fitted, both, both)

    def left_out_squares(self, chosen: Indices) -> Floats:
        """Squared distances from some landmarks to the rows, had each row not placed its own."""
        squares = squared_distances(self.centers[chosen], self.view.points)
        which, members = np.nonzero(self.cells[self.fitted] == chosen[:, None])
        sizes, own = np.bincount(which)[which], (which, self.fitted[members])
        squares[own] = np.where(
            sizes > 1, squares[own] * (sizes / (sizes - 1).clip(1)) ** 2, np.inf
        )
        return squares


class Piece(NamedTuple):
    """Some of a sample's points, and all their sets of landmarks."""

    places: Indices
    landmark_sets: list[Landmarks]


_PIECES: WeakKeyDictionary[Sample, list[Piece]] = WeakKeyDictionary()


def pieces_of(sample: Sample) -> list[Piece]:
    """The whole sample, and then its separate pieces. Loops and voids share them."""
    if sample not in _PIECES:
        parts = [np.arange(len(sample.points[:MAX_GRAPH_ROWS])), *_components(sample)]
        views = (linear_views(sample.points[places]) for places in parts)
        sets = ([one for view in each for one in landmark_sets(view, each[0])] for each in views)
        _PIECES[sample] = list(map(Piece, parts, sets))
    return _PIECES[sample]


def landmark_sets(view: View, data: View) -> Iterator[Landmarks]:
    """One view from coarse to fine. Sparse rows are left out, where rows are to spare."""
    radii = view.neighborhood_radii
    for level, share in enumerate(DENSE_SHARES):
        size = MIN_ROWS << level
        if len(radii) < 2 * size:  # too few rows to average or to leave out
            yield _place(len(radii), np.arange(len(radii)), view, data)
            return
        yield _place(size, np.flatnonzero(radii <= np.quantile(radii, share)), view, data)
    finest = min(len(view.points) // MIN_CELL, MAX_LANDMARKS)
    # Twice the neighbours lie 2 ** (1 / d) times as far. Only a thin shape has fine holes to show.
    is_thin = np.median(view.neighbors.distances[:, -1] / radii) > 2 ** (1 / MAX_DIMENSION)
    if view is data and is_thin and finest > size:
        yield _place(finest, np.arange(len(view.points)), view, data)


def _place(size: int, rows: Indices, view: View, data: View) -> Landmarks:
    """Farthest-point landmarks, which cover sparse stretches too, moved by a little k-means."""
    points = view.points[rows]
    norms = np.einsum("ij,ij->i", points, points)
    chosen, _ = farthest_points(
        lambda row: norms - points @ (2 * points[row]) + norms[row], norms.argmax(), size
    )
    centers = kmeans(points, points[np.unique(chosen)], max_iter=LLOYD_ROUNDS).centers
    return Landmarks(centers, rows, view, data)


def _components(sample: Sample) -> list[Indices]:
    """The large components of the graph of mutual neighbours, if there are several."""
    if len(sample.points) < 4 * MIN_ROWS:
        return []
    graph = adjacency(sample.neighbors.indices)
    labels = connected_components(graph * graph.T, directed=False)[1]
    large = np.flatnonzero(np.bincount(labels) >= 2 * MIN_ROWS)
    return [np.flatnonzero(labels == label) for label in large] if len(large) > 1 else []
