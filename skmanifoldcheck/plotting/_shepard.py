"""A map's distances against the data's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck._validation import Seed, Table, check_table, make_rng, unit_scale
from skmanifoldcheck.distances import metric_space
from skmanifoldcheck.plotting._display import ChartDisplay
from skmanifoldcheck.plotting.charts import (
    RED,
    Axis,
    Chart,
    Dots,
    Line,
    marker_area,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(eq=False, repr=False)
class ShepardDisplay(ChartDisplay):
    """The distances between rows in a map, against their distances in the data.

    Points far below the line are pairs that the map wrongly draws together.

    Parameters
    ----------
    data_distances, map_distances : array-like of shape (n_pairs,)
        The same pairs' distances.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from skmanifoldcheck.plotting import ShepardDisplay
    >>> X = load_iris().data
    >>> ShepardDisplay.from_data(X, X[:, :2], max_rows=10).data_distances.shape
    (45,)
    """

    data_distances: ArrayLike
    map_distances: ArrayLike

    @classmethod
    def from_data(
        cls,
        X: Table,
        Y: Table,
        *,
        metric: Any = "euclidean",
        max_rows: int = 150,
        random_state: Seed = 0,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot all pairs among a sample of rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The data.
        Y : array-like of shape (n_samples, n_components)
            Its map.
        metric : str or callable, default="euclidean"
            The distance in the data. That in the map is Euclidean.
        max_rows : int, default=150
            The size of the sample.
        random_state : int, Generator or RandomState, default=0
            Seeds the sample.
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        display : ShepardDisplay
        """
        data = metric_space(check_table(X, min_rows=2, accept_sparse=True), metric)
        mapped = metric_space(check_table(Y, name="Y"), "euclidean")
        if data.n_rows != mapped.n_rows:
            raise ValueError(f"X has {data.n_rows} rows, but Y has {mapped.n_rows}.")
        rows = make_rng(random_state).permutation(data.n_rows)[:max_rows]
        pairs = np.triu_indices(len(rows), 1)
        return cls(data.pairwise(rows)[pairs], mapped.pairwise(rows)[pairs]).plot(ax)

    def chart(self) -> Chart:
        x, y = np.asarray(self.data_distances), np.asarray(self.map_distances)
        weights = x / unit_scale(x)
        slope = (weights @ y) / (weights @ x) if x.any() else 0
        marks = [
            Dots(x, y, name="A pair of rows", area=marker_area(len(x)), opacity=0.4),
            Line(
                [0, x.max()],
                [0, slope * x.max()],
                name="Distances in proportion",
                color=RED,
                dash="--",
            ),
        ]
        return Chart(marks, Axis("Distance in the data"), Axis("Distance in the map"))
