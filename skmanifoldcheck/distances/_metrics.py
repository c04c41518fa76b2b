"""From the ``metric`` argument to its space."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from sklearn.utils import Tags

from skmanifoldcheck._validation import Table, dense_table, unit_scale
from skmanifoldcheck.distances._euclidean import (
    CorrelationSpace,
    CosineSpace,
    EuclideanSpace,
    MahalanobisSpace,
    SquaredEuclideanSpace,
    StandardizedSpace,
)
from skmanifoldcheck.distances._given import PrecomputedSpace, ScipySpace
from skmanifoldcheck.distances._graph import DiffusionSpace, GeodesicSpace, ResistanceSpace
from skmanifoldcheck.distances._space import Metric, MetricSpace

_SPACES: dict[Metric, Callable[[Table], MetricSpace]] = {
    "euclidean": EuclideanSpace,
    "sqeuclidean": SquaredEuclideanSpace,
    "cosine": CosineSpace,
    "correlation": CorrelationSpace,
    "seuclidean": StandardizedSpace,
    "mahalanobis": MahalanobisSpace,
    "geodesic": GeodesicSpace,
    "diffusion": DiffusionSpace,
    "resistance": ResistanceSpace,
    "precomputed": PrecomputedSpace,
}
_SCIPY_NAMES = (
    "braycurtis canberra chebyshev cityblock dice hamming jaccard jensenshannon "
    "rogerstanimoto russellrao sokalsneath yule"
)
_ALIASES: dict[Metric, str] = {
    "l1": "cityblock",
    "manhattan": "cityblock",
    "l2": "euclidean",
    "minkowski": "euclidean",
}
_NAMES = tuple(map(str, [*_SPACES, *_SCIPY_NAMES.split(), *_ALIASES]))
_SPARSE_METRICS = ("euclidean", "sqeuclidean", "cosine")
_UNITLESS_METRICS = ("cosine", "correlation", "precomputed")


def check_metric(metric: Metric, name: str = "metric", *, also: tuple[str, ...] = ()) -> None:
    """Require a callable, a known name, or one that the caller ``also`` takes."""
    if not (callable(metric) or (isinstance(metric, str) and metric in (*_NAMES, *also))):
        names = ", ".join(sorted([*_NAMES, *also]))
        raise ValueError(f"{name} must be a callable or one of {names}; got {metric!r}.")


def metric_space(X: Table, metric: Metric = "euclidean") -> MetricSpace:
    """The rows of a validated table under a metric. The space holds no reference to X.

    Parameters
    ----------
    X : ndarray or CSR matrix of shape (n_samples, n_features)
    metric : str or callable
        A name from `scipy.spatial.distance`, a function of two rows, ``"precomputed"``,
        ``"geodesic"``, ``"diffusion"`` or ``"resistance"``.
    """
    check_metric(metric)
    metric = metric if callable(metric) else _ALIASES.get(metric, metric)
    if sparse.issparse(X) and metric == "precomputed":
        raise ValueError(
            "Sparse input cannot hold precomputed distances here, since a pair that it leaves out "
            "is not at distance 0; give the full matrix, or the table itself."
        )
    if metric not in _SPARSE_METRICS:
        X = dense_table(X, f"metric={metric!r}")
    if callable(metric) or metric not in _SPACES:
        return ScipySpace(X, metric)
    if metric not in _UNITLESS_METRICS:
        _check_range(X, 2 if metric == "sqeuclidean" else 1)
    return _SPACES[metric](X)


def _check_range(X: Table, power: int) -> None:
    """Refuse a table whose distances, which grow as a power of its numbers, are no floats."""
    unit, floats = unit_scale(X), np.finfo(float)
    is_huge = unit > floats.max ** (1 / power) / (4 * np.sqrt(X.shape[1]))
    if is_huge or (power > 1 and unit < 1e-140):
        row, column = divmod(int(abs(X).argmax()), X.shape[1])
        fate = "overflow; correct it, or rescale" if is_huge else "vanish; rescale"
        raise ValueError(
            f"The largest value is {X[row, column]:.3g}, in row {row}, column {column}, so that "
            f"distances {fate} the table."
        )


class MetricTagsMixin:
    """Tell scikit-learn what input an estimator's ``metric`` takes."""

    metric: Metric

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.sparse = self.metric != "precomputed"
        return tags
