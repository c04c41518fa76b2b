"""Ways to divide a table's rows into cells, between which valleys are then sought."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.dimension import compute_spectrum, gavish_donoho_rank
from skmanifoldcheck.distances import metric_space
from skmanifoldcheck.inference._valleys import MIN_ROWS

_CELL_COUNTS = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48)
_MAX_TREE_ROWS = 1000
_MAX_COMPONENTS = 32
_CORE_SHARE = 0.75
_N_AXES = 2


class View(NamedTuple):
    """An affine map of the table, and the image of the rows under test."""

    origin: Floats
    axes: Floats
    points: Floats


class Division(NamedTuple):
    """Cells, each being the rows nearest to one centre in a view."""

    view: View
    centers: Floats
    fitted: np.ndarray  # which rows may shape the view, the centres and the lines
    neighbors: np.ndarray
    witnesses: list[Floats]  # the views in which a bridge is sought
    n_tried: int  # how many divisions of its kind it stands for


def divisions(X: Floats) -> list[Division]:
    """Divisions from coarse to fine, in several views, with and without the sparsest rows."""
    found = []
    stride = -(-len(X) // _MAX_TREE_ROWS)
    neighbors, distances = metric_space(X[::stride]).query(X, MIN_ROWS)
    neighbors = neighbors * stride
    core = distances[:, -1] <= np.quantile(distances[:, -1], _CORE_SHARE)
    for fitted in (np.ones(len(X), dtype=bool), core):
        if fitted.sum() < 2 * MIN_ROWS:
            continue
        views, axes = _views(X, fitted)
        witnesses = [view.points for view in views]
        for view in views:
            cuts = list(_ward_centers(view.points[fitted]))
            found += [
                Division(view, centers, fitted, neighbors, witnesses, len(cuts)) for centers in cuts
            ]
        for view, centers in _two_humped(axes, views[-1], fitted):
            found.append(
                Division(view, centers, fitted, neighbors, witnesses, axes.points.shape[1])
            )
    return found


def _views(X: Floats, fitted: np.ndarray) -> tuple[list[View], View]:
    """The signal components raw and whitened, many components whitened, and single axes."""
    spectrum = compute_spectrum(X[fitted])
    rank, centered = spectrum.numerical_rank, X - spectrum.mean
    n_signal = min(max(gavish_donoho_rank(spectrum).rank, 3), _MAX_COMPONENTS, rank)
    n_wide = max(min(fitted.sum() // 5, _MAX_COMPONENTS, rank), n_signal)
    raw = spectrum.components[:rank].T
    white = raw * (np.sqrt(fitted.sum()) / spectrum.singular_values[:rank])

    def view(axes: Floats) -> View:
        return View(spectrum.mean, axes, centered @ axes)

    views = [view(raw[:, :n_signal]), *(view(white[:, :n]) for n in sorted({n_signal, n_wide}))]
    points = views[-1].points[fitted]
    kurtosis = np.linalg.eigh((points.T * (points**2).sum(axis=1)) @ points)[1]
    columns = (
        np.eye(X.shape[1])[:, spectrum.varying] / centered[fitted].std(axis=0)[spectrum.varying]
    )
    return views, view(np.hstack([white, views[-1].axes @ kurtosis, columns]))


def _ward_centers(points: Floats) -> Iterator[Floats]:
    """The means of the branches of Ward's tree, cut ever lower."""
    n_rows = len(points)
    points = points[:: -(-n_rows // _MAX_TREE_ROWS)]
    tree = ward(points)
    for n_cells in _CELL_COUNTS:
        if n_cells * MIN_ROWS > n_rows:
            return
        members = (
            fcluster(tree, n_cells, criterion="maxclust") == np.arange(1, n_cells + 1)[:, None]
        )
        members = members[members.any(axis=1)]
        yield members @ points / members.sum(axis=1, keepdims=True)


def _two_humped(axes: View, wide: View, fitted: np.ndarray) -> Iterator[tuple[View, Floats]]:
    """Pairs of cells along the axes whose variance two means explain best."""
    ordered = np.sort(axes.points[fitted], axis=0)
    n_rows = len(ordered)
    sizes = np.arange(1, n_rows)[:, None]
    explained = ordered.cumsum(axis=0)[:-1] ** 2 / (sizes * (n_rows - sizes))
    explained = explained[MIN_ROWS - 1 : n_rows - MIN_ROWS]
    for axis in np.argsort(-explained.max(axis=0))[:_N_AXES]:
        view = View(
            axes.origin,
            np.column_stack([axes.axes[:, axis], wide.axes]),
            np.column_stack([axes.points[:, axis], wide.points]),
        )
        centers = np.zeros((2, view.axes.shape[1]))
        halves = np.split(ordered[:, axis], [MIN_ROWS + explained[:, axis].argmax()])
        centers[:, 0] = [half.mean() for half in halves]
        yield view, centers
