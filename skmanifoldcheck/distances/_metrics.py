"""From the ``metric`` argument to its space."""

from collections.abc import Callable

from scipy import sparse
from sklearn.utils import Tags

from skmanifoldcheck._validation import Table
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
_SPARSE_METRICS = ("euclidean", "sqeuclidean", "cosine")


def check_metric(metric: Metric, name: str = "metric") -> None:
    """Require a callable or a known name."""
    names = sorted(map(str, [*_SPACES, *_SCIPY_NAMES.split(), *_ALIASES]))
    if not (callable(metric) or (isinstance(metric, str) and metric in names)):
        raise ValueError(f"{name} must be a callable or one of {', '.join(names)}; got {metric!r}.")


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
    if sparse.issparse(X) and metric not in _SPARSE_METRICS:
        raise ValueError(
            f"Sparse input works with the metrics {', '.join(_SPARSE_METRICS)}, not {metric!r}; "
            "reduce it with TruncatedSVD or call toarray() first."
        )
    if isinstance(metric, str) and metric in _SPACES:
        return _SPACES[metric](X)
    return ScipySpace(X, metric)


class MetricTagsMixin:
    """Tell scikit-learn what input an estimator's ``metric`` takes."""

    metric: Metric

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.sparse = self.metric in _SPARSE_METRICS
        return tags
