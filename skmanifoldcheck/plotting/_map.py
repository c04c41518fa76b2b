"""A two-dimensional map of the rows."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from numpy.typing import ArrayLike, NDArray

from skmanifoldcheck._validation import check_table
from skmanifoldcheck.plotting._display import (
    LITERAL,
    Display,
    add_legend,
    component_name,
    fitted,
    name_axes,
    shorten,
)
from skmanifoldcheck.plotting._style import (
    CYCLIC_SCALE,
    GREY,
    INK,
    MAX_GROUPS,
    WARNING_SCALE,
    groups,
    marker_area,
)

_MAX_NAMED = 8


@dataclass(eq=False, repr=False)
class MapDisplay(Display):
    """A scatter plot of the rows: PCA, t-SNE or any other two-dimensional map.

    Parameters
    ----------
    coordinates : array-like of shape (n_samples, 2)
        Each row's place in the map.
    axis_names : pair of str, default=("Map axis 1", "Map axis 2")
        The labels of the axes.
    labels : array-like of shape (n_samples,), optional
        Each row's group, shown by colour and marker. Numbers with more than 20
        distinct values are shown on a colour scale instead.
    values : array-like of shape (n_samples,), optional
        A number for each row, shown on a colour scale in place of `labels`.
    value_name : str, default="Value"
        What the colour scale measures.
    value_range : pair of float, optional
        The ends of the colour scale. By default, those of the values.
    cmap : str or matplotlib.colors.Colormap, default="viridis"
        The colour scale.
    highlight : array-like of int, default=()
        Positions of rows to ring. The first eight are also named.
    row_names : sequence of str, optional
        A name for each row. By default, its position.
    aspect : {"equal", "auto"}, default="equal"
        "equal" keeps the map's distances; "auto" stretches it to fill the axes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.decomposition import PCA
    >>> from skmanifoldcheck.plotting import MapDisplay
    >>> X, y = load_iris(return_X_y=True)
    >>> display = MapDisplay.from_estimator(PCA().fit(X), X, y, highlight=[41])
    >>> display.ax_.get_xlabel()
    'PC1 (92.5% of variance)'
    """

    coordinates: ArrayLike
    _: KW_ONLY
    axis_names: Sequence[str] = ("Map axis 1", "Map axis 2")
    labels: ArrayLike | None = None
    values: ArrayLike | None = None
    value_name: str = "Value"
    value_range: tuple[float, float] | None = None
    cmap: str | Colormap = "viridis"
    highlight: ArrayLike = ()
    row_names: Sequence[str] | None = None
    aspect: str = "equal"

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: ArrayLike | None = None,
        y: ArrayLike | None = None,
        *,
        components: tuple[int, int] = (0, 1),
        ax: Axes | None = None,
        **options: Any,
    ) -> Self:
        """Plot the map that a fitted estimator makes.

        Parameters
        ----------
        estimator : estimator or Pipeline
            Fitted, with `transform` or `embedding_`.
        X : array-like of shape (n_samples, n_features), optional
            The rows to transform. By default the estimator's `embedding_` is shown.
        y : array-like of shape (n_samples,), optional
            Labels to colour by.
        components : pair of int, default=(0, 1)
            The two output columns to plot.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            Passed to the constructor.

        Returns
        -------
        display : MapDisplay
        """
        final = fitted(estimator)
        if X is None and not hasattr(final, "embedding_"):
            raise ValueError(f"{type(final).__name__} keeps no map of its own: pass X.")
        mapped = np.asarray(final.embedding_ if X is None else estimator.transform(X))
        if max(components) >= mapped.shape[1]:
            raise ValueError(f"components={components}, but the map has {mapped.shape[1]}.")
        options = {"axis_names": [component_name(final, k) for k in components]} | options
        return cls(mapped[:, list(components)], labels=y, **options).plot(ax)

    @classmethod
    def of_angles(cls, coordinates: ArrayLike, angles: ArrayLike, **options: Any) -> Self:
        """Prepare a map coloured by each row's angle round a loop; `plot` draws it.

        Parameters
        ----------
        coordinates : array-like of shape (n_samples, 2)
            The map.
        angles : array-like of shape (n_samples,) or (n_samples, 2)
            Radians, or the cosine and sine that `RipsPersistence.transform` gives.
        **options
            Passed to the constructor.

        Returns
        -------
        display : MapDisplay
        """
        angles = np.asarray(angles, dtype=float)
        if angles.ndim == 2:
            cosine, sine = angles[:, :2].T
            angles = np.where(np.hypot(cosine, sine) > 0, np.arctan2(sine, cosine), np.nan)
        scale = {"value_name": "Degrees round the loop", "value_range": (0, 360)}
        options = scale | {"cmap": CYCLIC_SCALE} | options
        return cls(coordinates, values=np.degrees(angles) % 360, **options)

    @classmethod
    def of_distortion(cls, coordinates: ArrayLike, recall: ArrayLike, **options: Any) -> Self:
        """Prepare a map coloured by how badly it places each row; `plot` draws it.

        Parameters
        ----------
        coordinates : array-like of shape (n_samples, 2)
            The map.
        recall : array-like of shape (n_samples,)
            The share of each row's neighbours that the map keeps.
        **options
            Passed to the constructor.

        Returns
        -------
        display : MapDisplay
        """
        scale = {"value_name": "Neighbours that are false (%)", "value_range": (0, 100)}
        options = scale | {"cmap": WARNING_SCALE} | options
        return cls(coordinates, values=100 * (1 - np.asarray(recall)), **options)

    def _draw(self, ax: Axes) -> dict[str, Artist]:
        points = check_table(self.coordinates, name="coordinates", min_rows=1)
        if points.shape[1] != 2:
            raise ValueError(f"coordinates must have two columns, got {points.shape[1]}.")
        style = {"s": marker_area(len(points)), "linewidths": 0, "clip_on": False}
        values = self._values()
        artists: dict[str, Artist] = {}
        if values is None:
            for name, rows, color, marker in groups(self.labels, len(points)):
                dots = ax.scatter(*points[rows].T, color=color, marker=marker, alpha=0.8, **style)
                artists[name] = dots
        else:
            low, high = self.value_range or (None, None)
            artists[self.value_name] = ax.scatter(
                *points.T, c=values, cmap=self.cmap, vmin=low, vmax=high, **style
            )
            if (unknown := ~np.isfinite(values)).any():
                artists["No value"] = ax.scatter(*points[unknown].T, color=GREY, **style)
        self._ring(ax, points)
        ax.set_aspect(self.aspect, adjustable="datalim")
        name_axes(ax, *self.axis_names)
        return artists

    def _values(self) -> NDArray | None:
        """Return the numbers to show on a colour scale, if there are any."""
        if self.values is not None:
            return np.asarray(self.values, dtype=float)
        labels = np.asarray(self.labels)
        measured = labels.dtype.kind in "iuf" and len(np.unique(labels)) > MAX_GROUPS
        return labels.astype(float) if measured else None

    def _ring(self, ax: Axes, points: NDArray) -> None:
        rows = np.arange(len(points))[np.asarray(self.highlight, dtype=np.intp)]
        if rows.size == 0:
            return
        area = 3 * marker_area(len(points)) + 20
        ax.scatter(*points[rows].T, s=area, facecolors="none", edgecolors=INK, linewidths=0.9)
        named = rows[:_MAX_NAMED]
        names = np.asarray(np.arange(len(points)) if self.row_names is None else self.row_names)
        for row, place in zip(named, _name_places(points, named, self.aspect), strict=True):
            ax.annotate(
                shorten(str(names[row])),
                points[row],
                place,
                ha="left" if place[0] > points[row, 0] else "right",
                va="center",
                fontsize="small",
                bbox={"boxstyle": "square,pad=0.1", "color": "white", "alpha": 0.8},
                arrowprops={"arrowstyle": "-", "color": INK, "lw": 0.6, "shrinkB": 4},
                **LITERAL,
            )

    def _explain(self, ax: Axes) -> None:
        artists: dict[str, Any] = dict(self.artists_)
        if self._values() is not None:
            bar = ax.figure.colorbar(artists.pop(self.value_name), ax=ax)
            bar.set_label(self.value_name, **LITERAL)
        add_legend(ax, artists, beside=self._values() is None)


def _name_places(points: NDArray, rows: NDArray, aspect: str) -> NDArray:
    """Place each row's name on its inward side, moved apart so that no two overlap."""
    low, high = points.min(axis=0), points.max(axis=0)
    width, height = high - low
    if aspect == "equal":
        width, height = max(width, height), max(height, 0.8 * width)
    order = np.argsort(points[rows, 1])
    x, y = points[rows[order]].T
    steps = 0.07 * height * np.arange(len(rows))
    y = np.maximum.accumulate(y - steps)
    y = np.minimum(y, (low[1] + high[1] + height) / 2 - steps[-1]) + steps
    x = x + np.where(x > (low[0] + high[0]) / 2, -0.08, 0.08) * width
    return np.column_stack([x, y])[np.argsort(order)]
