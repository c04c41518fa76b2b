"""A picture of all rows in which the clusters lie apart."""

import numpy as np

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension import compute_spectrum
from skmanifoldcheck.distances import metric_space


def cluster_plane(points: Floats, labels: Indices, sample: Indices) -> Floats:
    """The plainest of three views in which rows lie beside rows of their own cluster.

    They are the first two principal components, the discriminant axes, and for nested
    clusters the distance from the centre against the first component.
    """
    known, own = points[sample], labels[sample]
    if not np.ptp(known, axis=0).any():
        return np.zeros((len(points), 2))
    spectrum = compute_spectrum(known)
    rank = spectrum.numerical_rank
    principal = spectrum.components[:rank].T / spectrum.singular_values[0] * np.sqrt(len(known))

    def draw(rows: Floats, axes: Floats, radial: bool) -> Floats:
        scores = (rows - spectrum.mean) @ axes
        if radial:
            return np.column_stack([np.linalg.norm(scores, axis=1), scores[:, 0]])
        return np.pad(scores, ((0, 0), (0, 2 - scores.shape[1])))

    views = [(principal[:, :2], False)]
    if own.any():
        white = principal * (spectrum.singular_values[0] / spectrum.singular_values[:rank])
        white = white[:, : len(known) // 3]  # with more, any labels would look apart
        turn = _discriminant_axes((known - spectrum.mean) @ white, own, spectrum.singular_values)
        views += [(white @ turn, False), (principal, True)]
        strays = [_stray_share(draw(known, *view), own) for view in views]
        views = [
            view for view, s in zip(views, strays, strict=True) if s <= 1.5 * min(strays) + 0.01
        ]
    return np.vstack([draw(points[block], *views[0]) for block in row_blocks(*points.shape)])


def _discriminant_axes(white: Floats, labels: Indices, spreads: Floats) -> Floats:
    """The two axes along which the clusters' means differ most; for two, then the widest."""
    members = labels == np.unique(labels)[:, None]
    means = members @ white / np.sqrt(members.sum(axis=1, keepdims=True) * len(white))
    tie_break = 1e-6 * np.diag((spreads[: white.shape[1]] / spreads[0]) ** 2)
    return np.linalg.eigh(means.T @ means + tie_break)[1][:, :-3:-1]


def _stray_share(plane: Floats, labels: Indices) -> float:
    """The share of a row's neighbours that are of another cluster, averaged over the clusters."""
    strays = (labels[metric_space(plane).neighbors(5).indices] != labels[:, None]).mean(axis=1)
    return float(np.mean([strays[labels == label].mean() for label in np.unique(labels)]))
