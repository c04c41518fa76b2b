"""The dimension at the scale between the noise and the curvature."""

from typing import Self

import numpy as np

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Table, all_or_nothing, check_number
from skmanifoldcheck.dimension._chart import chart
from skmanifoldcheck.dimension._growth import growth_ceiling
from skmanifoldcheck.dimension._local import LocalDimension
from skmanifoldcheck.dimension._scales import (
    fills_its_axes,
    neighborhood_spectra,
    read_curve,
    read_spectra,
    scale_curve,
)
from skmanifoldcheck.distances import Metric, metric_space

_LOCAL_ROWS = 128


class MultiscaleID(LocalDimension):
    """The dimension at the scale between the noise and the curvature.

    A small neighbourhood of a noisy manifold is a ball of noise, and a large one is bent into
    further directions. In between, its PCA spectrum has a gap after the tangent directions.

    Parameters
    ----------
    metric : str or callable, default="euclidean"
        Other metrics are turned into coordinates by classical scaling.
    max_samples : int, default=20_000
        A larger table is thinned to this many rows. Nothing is random.
    n_jobs : int, optional
        Threads for the neighbour search in `transform`.

    Attributes
    ----------
    dimension_ : int
        The place of the gap. Without a clear one, it is at least the number of directions that
        share the variance of the largest neighbourhoods, noise included. It is lowered if the
        distances to neighbours clearly allow no more, and is at most 64.
    scale_ : int or None
        The number of rows in the neighbourhoods that gave the dimension. None says that the
        dimension is unclear: the table fills its columns, noise and curvature meet, or the
        rows do not fill the gap's directions evenly, as those of a manifold would.
    scales_ : ndarray of shape (n_scales,)
        Neighbourhood sizes, up to a third of the rows or until they reach from one cluster
        into another.
    dimensions_ : ndarray of shape (n_scales,)
        The dimension at each size.
    gaps_ : ndarray of shape (n_scales,)
        The ratio of the variances on either side of the gap, or 0 where there is none.
    spectra_ : ndarray of shape (n_scales, n_axes)
        The median shares of the local variance.

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_shape
    >>> X = make_shape("sphere", n_features=20, noise=0.1, random_state=0).X
    >>> MultiscaleID().fit(X).dimension_
    2
    """

    def __init__(
        self, metric: Metric = "euclidean", *, max_samples: int = 20_000, n_jobs: int | None = None
    ) -> None:
        self.metric = metric
        self.max_samples = max_samples
        self.n_jobs = n_jobs

    @all_or_nothing
    def fit(self, X: Table, y: object = None) -> Self:
        """Estimate the dimension. Repeated rows count once, and wild ones not at all.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        check_number(self.max_samples, "max_samples", integer=True, low=3)
        self._take_rows(X, self.max_samples)
        points, n_axes = chart(self._rows.table, self.metric)
        self._points = np.ascontiguousarray(points[:, :n_axes])
        curve = scale_curve(self._points)
        if fills_its_axes(curve) and n_axes < points.shape[1]:  # what passed for noise is the shape
            self._points, curve = points, scale_curve(points)
        self.scales_, self.spectra_, self.dimensions_, self.gaps_, _ = curve
        read, scale = read_curve(self._points, curve)
        self.dimension_ = growth_ceiling(self._points, read, curve.sizes[-1])
        self._ceiling = self.dimension_ if self.dimension_ < read else np.inf
        self.scale_ = scale if self.dimension_ == read else None
        return self

    def _local_dimensions(self, X: Table) -> Floats:
        # A row has the neighbourhood of the fitted row nearest to it.
        nearest = self._rows.nearest(X, 1, self.n_jobs).indices[:, 0]
        centers, places = np.unique(nearest, return_inverse=True)
        # Thinning the fitted rows keeps the neighbourhoods' width and bounds their cost.
        scale = self.scale_ or int(self.scales_[-1])
        size = min(scale, max(_LOCAL_ROWS, 4 * self.dimension_))
        points = self._points[: len(self._points) * size // scale]
        space, parts = metric_space(points), []
        for block in row_blocks(len(centers), size * points.shape[1]):
            found = space.query(self._points[centers[block]], size, n_jobs=self.n_jobs)
            spectra = neighborhood_spectra(points[found.indices])
            parts.append(read_spectra(spectra, np.full(len(spectra), size))[0])
        return np.minimum(np.concatenate(parts), self._ceiling)[places]
