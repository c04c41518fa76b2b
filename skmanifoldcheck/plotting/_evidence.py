"""The evidence behind a finding: a test's null, the dimension by scale, a map's distances."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from skmanifoldcheck._validation import Seed, Table, check_table, make_rng, unit_scale
from skmanifoldcheck.distances import metric_space
from skmanifoldcheck.plotting._display import (
    Display,
    EstimatorDisplay,
    count_along,
    logarithmic_x,
    name_axes,
)
from skmanifoldcheck.plotting._style import BLUE, CURVE, GREY, PALE, RULE, marker_area


@dataclass(eq=False, repr=False)
class NullDisplay(Display):
    """A test's statistic, against what data without the structure gives.

    Parameters
    ----------
    statistic : float
        The value in the data.
    null_statistics : array-like of shape (n_draws,), default=()
        Its values under the null, where they were simulated.
    threshold : float, optional
        The value past which the test rejects, where the null is a formula.
    name : str, default="Strength of the evidence"
        What the statistic measures.

    Examples
    --------
    >>> from skmanifoldcheck.plotting import NullDisplay
    >>> list(NullDisplay(4.2, null_statistics=[1.3, 1.6, 1.4]).plot().artists_)
    ['3 simulations without it', 'Observed, 4.2']
    """

    statistic: float
    _: KW_ONLY
    null_statistics: ArrayLike = ()
    threshold: float | None = None
    name: str = "Strength of the evidence"

    @classmethod
    def from_result(cls, result: Any, *, ax: Axes | None = None, **options: Any) -> Self:
        """Plot the outcome of a test.

        Parameters
        ----------
        result : ShapeTest
            What `loop_test`, `void_test` or `cluster_test` returned.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            Passed to the constructor.

        Returns
        -------
        display : NullDisplay
        """
        return cls.of(result, **options).plot(ax)

    @classmethod
    def of(cls, result: Any, **options: Any) -> Self:
        """As `from_result`, but draw nothing until `plot` is called."""
        return cls(result.statistic, **{"threshold": result.threshold} | options)

    def _draw(self, ax: Axes) -> dict[str, Artist]:
        artists: dict[str, Artist] = {}
        if len(draws := np.asarray(self.null_statistics)):
            span = min(draws.min(), self.statistic), max(draws.max(), self.statistic)
            counts, edges = np.histogram(draws, 40, span)
            histogram = ax.stairs(counts, edges, fill=True, color=GREY)
            artists[f"{len(draws):,} simulations without it"] = histogram
            count_along(ax.yaxis)
        else:
            ax.set_yticks([])
            ax.spines["left"].set_visible(False)
        if self.threshold is not None:
            chance = ax.axvspan(0, self.threshold, color=PALE, linewidth=0, zorder=0)
            artists[f"Within chance, up to {self.threshold:.3g}"] = chance
            ax.update_datalim([(1.5 * self.threshold, 0)], updatey=False)
        artists[f"Observed, {self.statistic:.3g}"] = ax.axvline(self.statistic, color=BLUE, lw=2.5)
        name_axes(ax, self.name, "Simulations" if len(draws) else "")
        return artists


@dataclass(eq=False, repr=False)
class DimensionDisplay(EstimatorDisplay):
    """The dimension that neighbourhoods of growing size suggest.

    Small ones see noise and large ones see curvature; the dimension is read between.
    `from_estimator` takes a :class:`~skmanifoldcheck.MultiscaleID`.

    Parameters
    ----------
    scales : array-like of shape (n_scales,)
        The rows in a neighbourhood.
    dimensions : array-like of shape (n_scales,)
        The dimension at each scale.
    scale : int, optional
        The scale at which the dimension was read, if there is one.

    Examples
    --------
    >>> from skmanifoldcheck.plotting import DimensionDisplay
    >>> list(DimensionDisplay([10, 20, 40], [5, 1, 2], scale=20).plot().artists_)
    ['Read at 20 rows']
    """

    scales: ArrayLike
    dimensions: ArrayLike
    _: KW_ONLY
    scale: int | None = None

    @classmethod
    def _read(cls, estimator: Any) -> dict[str, Any]:
        curve = {"scales": estimator.scales_, "dimensions": estimator.dimensions_}
        return curve | {"scale": estimator.scale_}

    def _draw(self, ax: Axes) -> dict[str, Artist]:
        ax.plot(self.scales, self.dimensions, **CURVE)
        logarithmic_x(ax)
        ax.set_ylim(0, 1.1 * np.max(self.dimensions, initial=1))
        count_along(ax.yaxis)
        name_axes(ax, "Rows in a neighbourhood", "Dimension seen at that scale")
        if self.scale is None:
            return {}
        return {f"Read at {self.scale:,} rows": ax.axvline(self.scale, **RULE)}


@dataclass(eq=False, repr=False)
class ShepardDisplay(Display):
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
        ax: Axes | None = None,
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

    def _draw(self, ax: Axes) -> dict[str, Artist]:
        x, y = np.asarray(self.data_distances), np.asarray(self.map_distances)
        pairs = ax.scatter(x, y, s=marker_area(len(x)), color=BLUE, alpha=0.3, linewidths=0)
        weights = x / unit_scale(x)
        slope = (weights @ y) / (weights @ x) if x.any() else 0
        (line,) = ax.plot([0, x.max()], [0, slope * x.max()], **RULE)
        name_axes(ax, "Distance in the data", "Distance in the map")
        return {"A pair of rows": pairs, "Distances in proportion": line}
