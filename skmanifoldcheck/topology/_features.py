"""Feature vectors for a collection of point clouds."""

from collections.abc import Iterable
from functools import partial
from math import isqrt
from operator import itemgetter
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skmanifoldcheck._parallel import job_map
from skmanifoldcheck._validation import (
    Floats,
    Table,
    all_or_nothing,
    check_choice,
    check_number,
    check_table,
)
from skmanifoldcheck.distances import Metric, metric_space
from skmanifoldcheck.topology._filtration import RipsFiltration
from skmanifoldcheck.topology._gudhi import import_gudhi
from skmanifoldcheck.topology._persistence import rows_used

_REPRESENTATIONS = ("landscape", "silhouette", "betti", "image")
_N_LANDSCAPES = 3


class PersistenceFeatures(TransformerMixin, BaseEstimator):
    """One row of features for each point cloud, from its persistence diagrams.

    The input is a list of tables, which may differ in size, or a 3-D array. Each degree's finite
    bars are divided by the latest death seen in `fit` and handed to one of gudhi's vector
    representations, so features do not depend on the unit that the clouds share.

    Parameters
    ----------
    representation : str or transformer, default="landscape"
        ``"landscape"`` (the three highest), ``"silhouette"`` or ``"image"`` (with bars weighted by
        length), or ``"betti"`` (the Betti curve). A transformer from `gudhi.representations` is
        cloned for each degree, and sees the bars in their own units.
    resolution : int, default=25
        The number of points on a curve, or of pixels in an image (rounded down to a square).
    metric, max_dimension, coefficients, n_landmarks
        As in :class:`RipsPersistence`.
    n_jobs : int, optional
        The number of clouds that are worked on at once.

    Attributes
    ----------
    vectorizers_ : list of transformers
        The fitted representation of each degree.
    scales_ : ndarray of shape (max_dimension + 1,)
        What each degree's bars are divided by.

    Examples
    --------
    >>> import numpy as np
    >>> clouds = [np.random.default_rng(n).normal(size=(n, 3)) for n in (30, 40, 50)]
    >>> PersistenceFeatures("betti", resolution=10).fit_transform(clouds).shape
    (3, 20)
    """

    def __init__(
        self,
        representation: Any = "landscape",
        *,
        resolution: int = 25,
        metric: Metric = "euclidean",
        max_dimension: int = 1,
        coefficients: int = 2,
        n_landmarks: int | str | None = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.representation = representation
        self.resolution = resolution
        self.metric = metric
        self.max_dimension = max_dimension
        self.coefficients = coefficients
        self.n_landmarks = n_landmarks
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[Table], y: Table = None) -> Self:
        """Learn the range of the bars from a collection of clouds."""
        self.fit_transform(X, y)
        return self

    @all_or_nothing
    def fit_transform(self, X: Iterable[Table], y: Table = None) -> Floats:
        """Fit, and return the same clouds' features without computing their diagrams twice."""
        is_named = not hasattr(self.representation, "transform")
        if is_named:
            check_choice(self.representation, "representation", _REPRESENTATIONS)
            check_number(self.resolution, "resolution", integer=True, low=2)
        template = (
            _representation(self.representation, self.resolution)
            if is_named
            else self.representation
        )
        by_degree = self._diagrams(X)
        latest = [np.concatenate(diagrams).max(initial=0) for diagrams in by_degree]
        self.scales_ = np.array([death if is_named and death else 1.0 for death in latest])
        self.vectorizers_ = [clone(template).fit(bars, y) for bars in self._scaled(by_degree)]
        blocks = self._vectorized(by_degree)
        self._widths = [block.shape[1] for block in blocks]
        return np.hstack(blocks, dtype=np.float64)

    def transform(self, X: Iterable[Table]) -> Floats:
        """The features of each cloud, of shape (n_clouds, n_features_out)."""
        check_is_fitted(self)
        return np.hstack(self._vectorized(self._diagrams(X)), dtype=np.float64)

    def get_feature_names_out(self, input_features: Table = None) -> np.ndarray:
        """The names ``H0_0``, ``H0_1``, ..., ``H1_0`` and so on."""
        check_is_fitted(self)
        names = [f"H{degree}_{i}" for degree, n in enumerate(self._widths) for i in range(n)]
        return np.array(names, dtype=object)

    def _diagrams(self, clouds: Iterable[Table]) -> list[tuple[Floats, ...]]:
        """For each degree, every cloud's finite bars."""
        clouds = list(clouds)
        if not clouds or np.ndim(clouds[0]) != 2:
            raise ValueError(
                "PersistenceFeatures takes a collection of clouds: a list of tables or a 3-D "
                "array. For one table, use RipsPersistence or pass [X]."
            )
        options = self.metric, self.max_dimension, self.coefficients, self.n_landmarks
        by_cloud = job_map(partial(_finite_diagrams, *options), enumerate(clouds), self.n_jobs)
        return list(zip(*by_cloud, strict=True))

    def _scaled(self, by_degree: list[tuple[Floats, ...]]) -> list[list[Floats]]:
        pairs = zip(by_degree, self.scales_, strict=True)
        return [[bars / scale for bars in diagrams] for diagrams, scale in pairs]

    def _vectorized(self, by_degree: list[tuple[Floats, ...]]) -> list[Floats]:
        pairs = zip(self.vectorizers_, self._scaled(by_degree), strict=True)
        return [np.asarray(vectorizer.transform(diagrams)) for vectorizer, diagrams in pairs]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags


def _finite_diagrams(
    metric: Metric,
    degree: int,
    coefficients: int,
    n_landmarks: int | str | None,
    numbered: tuple[int, Table],
) -> list[Floats]:
    number, cloud = numbered
    try:
        space = metric_space(check_table(cloud, accept_sparse=True), metric)
        n_used = rows_used(space.n_rows, degree, coefficients, n_landmarks)
        D = space.pairwise(
            space.landmarks(n_used).indices if n_used < space.n_rows else slice(None)
        )
        diagrams = RipsFiltration(D, degree, coefficients=coefficients, check_input=False).diagrams
    except ValueError as error:
        raise ValueError(f"In cloud {number}: {error}") from error
    return [bars[bars[:, 1] < np.inf] for bars in diagrams]


def _representation(name: str, resolution: int) -> BaseEstimator:
    """A representation of bars within (0, 1), sampled at the middles of equal cells."""
    gudhi = import_gudhi("representations", "PersistenceFeatures")
    if name == "image":
        side = isqrt(resolution)
        span = [0.5 / side, 1 - 0.5 / side]
        return gudhi.PersistenceImage(1 / side, itemgetter(1), [side, side], span * 2)
    grid = {"resolution": resolution, "sample_range": [0.5 / resolution, 1 - 0.5 / resolution]}
    if name == "landscape":
        return gudhi.Landscape(_N_LANDSCAPES, **grid)
    return gudhi.Silhouette(np.ptp, **grid) if name == "silhouette" else gudhi.BettiCurve(**grid)
