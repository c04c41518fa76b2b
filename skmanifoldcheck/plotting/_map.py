"""A two-dimensional map of the rows."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from skmanifoldcheck._validation import Floats, Indices, check_choice, check_table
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
    chosen,
    groups,
    marker_area,
)

_SCALES: dict[str, tuple[str, Any, float | None, float | None]] = {
    "plain": ("Value", "viridis", None, None),
    "angle": ("Degrees round the loop", CYCLIC_SCALE, 0, 360),
    "trustworthiness": ("Trustworthiness of the row", WARNING_SCALE, 0.5, 1),
}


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
    scale : {"plain", "angle", "trustworthiness"}, default="plain"
        What the values are. Angles get a cyclic scale; give radians, or the cosines and sines
        from `RipsPersistence.transform`. Trustworthiness makes misplaced rows stand out.
    value_name : str, optional
        The title of the colour scale.
    highlight : array-like, default=()
        Positions, or a mask, of rows to ring.
    faded : array-like, default=()
        Positions, or a mask, of rows to draw faintly.
    row_names : sequence of str, optional
        A name for each row. By default, its position.
    max_names : int, default=8
        How many of the ringed rows are also named.
    joined : bool, default=False
        Draw a line through the rows in their order, as for a trajectory.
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
    scale: str = "plain"
    value_name: str | None = None
    highlight: ArrayLike = ()
    faded: ArrayLike = ()
    row_names: Sequence[str] | None = None
    max_names: int = 8
    joined: bool = False
    aspect: Literal["equal", "auto"] = "equal"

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
        return cls.from_data(mapped[:, list(components)], y, ax=ax, **options)

    @classmethod
    def from_data(
        cls, Y: ArrayLike, y: ArrayLike | None = None, *, ax: Axes | None = None, **options: Any
    ) -> Self:
        """Plot a map that is already made.

        Parameters
        ----------
        Y : array-like of shape (n_samples, 2)
            The map.
        y : array-like of shape (n_samples,), optional
            Labels to colour by.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            Passed to the constructor.

        Returns
        -------
        display : MapDisplay
        """
        return cls(Y, labels=y, **options).plot(ax)

    def _draw(self, ax: Axes) -> dict[str, Artist]:
        check_choice(self.scale, "scale", _SCALES)
        points = check_table(self.coordinates, name="coordinates")
        if points.shape[1] != 2:
            raise ValueError(f"A map has two columns; got {points.shape[1]}.")
        dots = partial(ax.scatter, s=marker_area(len(points)), linewidths=0, clip_on=False)
        alpha: Any = np.full(len(points), 0.85)
        alpha[chosen(self.faded, len(points))] = 0.08
        values = self._values()
        artists: dict[str, Artist]
        if values is None:
            artists = {
                name: dots(*points[rows].T, color=color, marker=marker, alpha=alpha[rows])
                for name, rows, color, marker in groups(self.labels, len(points))
            }
        else:
            name, cmap, low, high = _SCALES[self.scale]
            colored = dots(*points.T, c=values, cmap=cmap, vmin=low, vmax=high, alpha=alpha)
            artists = {self.value_name or name: colored}
            if (unknown := ~np.isfinite(values)).any():
                artists["No value"] = dots(*points[unknown].T, color=GREY, marker="X", zorder=0)
        if self.joined:
            ax.plot(*points.T, color=GREY, linewidth=0.8, zorder=0)
        self._ring(ax, points)
        ax.set_aspect(self.aspect, adjustable="datalim")
        name_axes(ax, *self.axis_names)
        return artists

    def _values(self) -> Floats | None:
        """Return the numbers to show on a colour scale, if there are any."""
        if self.values is None:
            labels = np.asarray(self.labels)
            measured = labels.dtype.kind in "iuf" and len(np.unique(labels)) > MAX_GROUPS
            return labels.astype(float) if measured else None
        values = np.asarray(self.values, dtype=float)
        return _degrees(values) if self.scale == "angle" else values

    def _ring(self, ax: Axes, points: Floats) -> None:
        rows = chosen(self.highlight, len(points))
        if rows.size == 0:
            return
        area = 3 * marker_area(len(points)) + 20
        x, y = points[rows].T
        ax.scatter(x, y, s=area, facecolors="none", edgecolors=INK, linewidths=0.9)
        named = rows[: self.max_names]
        names = np.asarray(np.arange(len(points)) if self.row_names is None else self.row_names)
        for row, place in zip(named, _name_places(points, named, self.aspect), strict=True):
            right = bool(place[0] > points[row, 0])
            ax.annotate(
                shorten(str(names[row])),
                points[row],
                place,
                ha="left" if right else "right",
                va="center",
                fontsize="small",
                bbox={"boxstyle": "square,pad=0.1", "color": "white", "alpha": 0.8},
                arrowprops={
                    "arrowstyle": "-",
                    "color": INK,
                    "lw": 0.6,
                    "shrinkB": 4,
                    "relpos": (not right, 0.5),
                },
                **LITERAL,
            )

    def _explain(self, ax: Axes) -> None:
        if self._values() is None:
            add_legend(ax, self.artists_, beside=True)
            return
        (name, colored), *others = self.artists_.items()
        ax.figure.colorbar(colored, ax=ax).set_label(name, **LITERAL)
        add_legend(ax, dict(others))


def _degrees(angles: Floats) -> Floats:
    """Degrees from radians, or from cosines and sines; a row of zeros has no angle."""
    if angles.ndim == 2 and angles.shape[1] > 1:
        cosine, sine = angles[:, :2].T
        angles = np.where(np.hypot(cosine, sine) > 0, np.arctan2(sine, cosine), np.nan)
    return np.degrees(angles.ravel()) % 360


def _name_places(points: Floats, rows: Indices, aspect: str) -> Floats:
    """Place each row's name on its inward side, moved apart so that no two overlap."""
    low, high = points.min(axis=0), points.max(axis=0)
    width, height = high - low
    if aspect == "equal":
        width, height = max(width, height), max(height, 0.8 * width)
    order = np.argsort(points[rows, 1])
    x, y = points[rows[order]].T
    steps = 0.07 * height * np.arange(len(rows))
    y = np.maximum.accumulate(y - steps)
    y = np.minimum(y, (low[1] + high[1] + height) / 2 - steps.max(initial=0)) + steps
    x = x + np.where(x > (low[0] + high[0]) / 2, -0.16, 0.16) * width
    return np.column_stack([x, y])[np.argsort(order)]
