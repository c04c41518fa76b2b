"""Ways to divide a table's rows into cells, between which valleys are then sought."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import cdist

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension import compute_spectrum, gavish_donoho_rank
from skmanifoldcheck.distances import metric_space
from skmanifoldcheck.inference.clusters._valleys import MIN_ROWS

_N_NEIGHBORS = 15
_CELL_COUNTS = (2, 3, 4, 6, 8, 12, 16, 24, 40)
_MAX_TREE_ROWS = 1000
_MAX_COMPONENTS = 32
_CORE_SHARE = 0.75
_N_AXES = 2


class View(NamedTuple):
    """An affine map of the table, and the image of the rows under test.

    A radial view has the distance from the origin as an extra, first coordinate.
    """

    origin: Floats
    axes: Floats
    points: Floats
    radial: bool = False

    def place(self, X: Floats) -> Floats:
        """The image of any rows."""
        points = (X - self.origin) @ self.axes
        return _with_radius(points) if self.radial else points


class Division(NamedTuple):
    """Cells, each being the rows nearest to one centre in a view."""

    view: View
    centers: Floats
    fitted: np.ndarray  # which rows may shape the view, the centres and the rulers
    neighbors: Indices  # each row's nearest others
    witnesses: list[Floats]  # the views in which a bridge is sought, the unwhitened one first
    n_tried: float = 1.0  # how many searches it stands for


def divisions(X: Floats) -> list[Division]:
    """Divisions from coarse to fine, in several views, with and without the sparsest rows."""
    if len(X) < 2 * MIN_ROWS:
        return []
    everyone = np.ones(len(X), dtype=bool)
    views = _views(X, everyone)
    neighbors, distances = metric_space(views.divided[0].points).neighbors(_N_NEIGHBORS)
    found = list(_divide(views, everyone, neighbors))
    radii = distances[:, MIN_ROWS - 1]
    core = radii <= np.quantile(radii, _CORE_SHARE)
    if core.sum() >= 2 * MIN_ROWS:
        found += _divide(_views(X, core), core, neighbors)
    return [division for division in map(_without_small_cells, found) if len(division.centers) > 1]


class _Views(NamedTuple):
    divided: list[View]  # the signal components, then whitened ones
    wide: View  # many components, whitened
    single: View  # axes to look along one at a time


def _views(X: Floats, fitted: np.ndarray) -> _Views:
    spectrum = compute_spectrum(X[fitted])
    rank, centered, n_rows = spectrum.numerical_rank, X - spectrum.mean, fitted.sum()
    n_wide = min(n_rows // 5, _MAX_COMPONENTS, rank)
    n_signal = gavish_donoho_rank(spectrum).rank or n_wide
    if n_signal == 1 or n_rows > _MAX_TREE_ROWS:
        n_signal += 2  # a small cluster adds too little variance to count as signal
    n_signal = min(n_signal, _MAX_COMPONENTS, rank)
    raw, spreads = spectrum.components[:rank].T, spectrum.singular_values[:rank]
    white = raw * (np.sqrt(n_rows) / spreads)
    # Whitening components of nearly equal spread would only repeat the first view.
    widths = [n_signal] if spreads[0] > 1.5 * spreads[n_signal - 1] else []
    widths += [n_wide] if n_wide > n_signal else []
    frames = [raw[:, :n_signal], *(white[:, :n] for n in widths)]
    wide = white[:, : max(n_signal, n_wide)]

    known = centered[fitted]
    points = known @ wide
    kurtosis = wide @ np.linalg.eigh((points.T * (points**2).sum(axis=1)) @ points)[1]
    columns = np.eye(X.shape[1])[:, spectrum.varying] / known.std(axis=0)[spectrum.varying]
    frames += [wide, np.hstack([white, kurtosis, columns])]
    views = [View(spectrum.mean, axes, centered @ axes) for axes in frames]
    return _Views(views[:-2], *views[-2:])


def _divide(all_views: _Views, fitted: np.ndarray, neighbors: Indices) -> Iterator[Division]:
    views, wide, axes = all_views
    witnesses = [view.points for view in views]
    for view in views:
        # Whitening blows up noise, which only large cells can tell from signal.
        cell_size = MIN_ROWS if view is views[0] else max(MIN_ROWS, 3 * view.axes.shape[1])
        for centers in _ward_centers(view.points[fitted], max(2, fitted.sum() / cell_size)):
            yield Division(view, centers, fitted, neighbors, witnesses)
    n_tried = max(1, axes.points.shape[1] / len(_CELL_COUNTS))
    for view, centers in _two_humped(axes, wide, fitted):
        yield Division(view, centers, fitted, neighbors, witnesses, n_tried)

    view = views[0]._replace(points=_with_radius(views[0].points), radial=True)
    radii = view.points[:, 0]
    means = _two_means(radii[fitted, None])[1][0]
    if _are_shells(radii, means, fitted, neighbors):
        yield Division(view, _along_first_axis(means, view), fitted, neighbors, witnesses)


def _ward_centers(points: Floats, most: float) -> Iterator[Floats]:
    """The means of the branches of Ward's tree, cut ever lower."""
    points = points[:: -(-len(points) // _MAX_TREE_ROWS)]
    tree = ward(points)
    for n_cells in (n for n in _CELL_COUNTS if n <= most):
        branches = fcluster(tree, n_cells, criterion="maxclust")
        members = branches == np.unique(branches)[:, None]
        yield members @ points / members.sum(axis=1, keepdims=True)


def _two_humped(axes: View, wide: View, fitted: np.ndarray) -> Iterator[tuple[View, Floats]]:
    """Pairs of cells along the axes whose variance two means explain best."""
    explained, means = _two_means(axes.points[fitted])
    for axis in np.argsort(-explained)[:_N_AXES]:
        view = View(
            axes.origin,
            np.column_stack([axes.axes[:, axis], wide.axes]),
            np.column_stack([axes.points[:, axis], wide.points]),
        )
        yield view, _along_first_axis(means[axis], view)


def _two_means(values: Floats) -> tuple[Floats, Floats]:
    """For each column, the variance that the best split explains, and its two means."""
    n_rows, middle = len(values), values.mean(axis=0)
    sizes = np.arange(MIN_ROWS, n_rows - MIN_ROWS + 1)
    sums = np.sort(values - middle, axis=0).cumsum(axis=0)[sizes - 1]
    explained = sums**2 / (sizes * (n_rows - sizes))[:, None]
    best = explained.argmax(axis=0)
    size, total = sizes[best], sums[best, np.arange(len(best))]
    means = middle + total / np.stack([size, size - n_rows])
    return explained.max(axis=0), means.T


def _are_shells(radii: Floats, means: Floats, fitted: np.ndarray, neighbors: Indices) -> bool:
    """Whether two humps of distance from the centre are thin, and hardly any neighbours cross.

    A blob among outliers has two humps as well, but the outer one is thick in few dimensions,
    and in many its rows are nearest to the blob.
    """
    outer = radii > means.mean()
    thickness = max(radii[fitted & side].std() for side in (outer, ~outer) if side[fitted].any())
    crossing = (outer[neighbors[:, :3]] != outer[:, None]).mean(axis=1).sum()
    return means[1] - means[0] > 5.5 * thickness and crossing < 0.02 * min(sum(outer), sum(~outer))


def _along_first_axis(means: Floats, view: View) -> Floats:
    return np.pad(means[:, None], ((0, 0), (0, view.points.shape[1] - 1)))


def _with_radius(points: Floats) -> Floats:
    return np.column_stack([np.linalg.norm(points, axis=1), points])


def _without_small_cells(division: Division) -> Division:
    cells = cdist(division.view.points, division.centers, "sqeuclidean").argmin(axis=1)
    sizes = np.bincount(cells, minlength=len(division.centers))
    return division._replace(centers=division.centers[sizes >= MIN_ROWS])
