"""The dimension at the scale between the noise and the curvature."""

from typing import Self

import numpy as np

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Table, all_or_nothing, check_number
from skmanifoldcheck.dimension._chart import Chart
from skmanifoldcheck.dimension._growth import growth_ceiling
from skmanifoldcheck.dimension._local import LocalDimension
from skmanifoldcheck.dimension._scales import (
    clearest_scale,
    fills_its_axes,
    neighborhood_spectra,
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
        The place of the gap. Without one, the number of directions that share the variance of
        the largest neighbourhoods, noise included. It is lowered if the distances to
        neighbours clearly allow no more, and is at most 64.
    scale_ : int or None
        The number of rows in the neighbourhoods that gave the dimension. None says that the
        table has no such scale: it fills its columns, or noise and curvature meet.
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
        """Estimate the dimension. Repeated rows count once.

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
        self._chart = Chart(self._distinct, self.metric)
        curve = scale_curve(self._chart.points)
        if fills_its_axes(curve) and self._chart.widen():  # what passed for noise is the shape
            curve = scale_curve(self._chart.points)
        self.scales_, self.spectra_, self.dimensions_, self.gaps_ = curve
        best = clearest_scale(curve)
        read = round(float(curve.dimensions[-1 if best is None else best]))
        self.dimension_ = growth_ceiling(self._chart.points, read, curve.sizes[-1])
        self._ceiling = self.dimension_ if self.dimension_ < read else np.inf
        self.scale_ = None if best is None or self.dimension_ < read else int(curve.sizes[best])
        return self

    def _local_dimensions(self, X: Table) -> Floats:
        # Thinning the fitted rows keeps the neighbourhoods' width and bounds their cost.
        points, scale = self._chart.points, self.scale_ or int(self.scales_[-1])
        size = min(scale, max(_LOCAL_ROWS, 4 * self.dimension_))
        points = points[self._distinct.sample(len(points) * size // scale)]
        space, queries, parts = metric_space(points), self._chart.place(X), []
        for block in row_blocks(len(queries), size * points.shape[1]):
            nearest = space.query(queries[block], size, n_jobs=self.n_jobs).indices
            spectra = neighborhood_spectra(points[nearest])
            parts.append(read_spectra(spectra, np.full(len(spectra), size))[0])
        return np.minimum(np.concatenate(parts), self._ceiling)
