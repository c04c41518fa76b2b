"""A map of the rows, in two or three dimensions."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck._validation import Floats, Indices, check_choice, check_number, check_table
from skmanifoldcheck.plotting._display import Display, component_name, fitted
from skmanifoldcheck.plotting.charts import (
    GREY,
    INK,
    MAX_GROUPS,
    SCALES,
    Mark,
    check_marks,
    groups,
    marker_area,
    name_places,
    positions,
    shorten_all,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(eq=False, repr=False)
class MapDisplay(Display):
    """A scatter plot of the rows: PCA, t-SNE or any other map.

    A map with three columns gets 3-D axes. On flat axes, its first two are drawn.

    Parameters
    ----------
    coordinates : array-like of shape (n_samples, 2) or (n_samples, 3)
        Each row's place in the map.
    axis_names : sequence of str, default=("Map axis 1", "Map axis 2", "Map axis 3")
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
    marks : sequence, default=()
        What `from_result` draws over a flat map: a check's gaps, rings and false joins.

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
    axis_names: Sequence[str] = ("Map axis 1", "Map axis 2", "Map axis 3")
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
    marks: Sequence[Mark] = ()

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: ArrayLike | None = None,
        y: ArrayLike | None = None,
        *,
        components: Sequence[int] = (0, 1),
        ax: "Axes | None" = None,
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
        components : sequence of int, default=(0, 1)
            The two or three output columns to plot.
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
        cls, Y: ArrayLike, y: ArrayLike | None = None, *, ax: "Axes | None" = None, **options: Any
    ) -> Self:
        """Plot a map that is already made.

        Parameters
        ----------
        Y : array-like of shape (n_samples, 2) or (n_samples, 3)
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

    @classmethod
    def from_result(
        cls,
        result: Any,
        y: ArrayLike | None = None,
        *,
        hole: int = 0,
        ax: "Axes | None" = None,
        **options: Any,
    ) -> Self:
        """Plot a judged map with its gaps marked, or the view of what a test found.

        Parameters
        ----------
        result : EmbeddingCheck or ShapeTest
            What `check_embedding`, `cluster_test`, `loop_test` or `void_test` returned.
        y : array-like of shape (n_samples,), optional
            Labels to colour by, in place of the clusters or the angle round the loop.
        hole : int, default=0
            Which loop or void to show.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            Passed to the constructor.

        Returns
        -------
        display : MapDisplay
        """
        drawn: dict[str, Any] = {"axis_names": ("Direction 1", "Direction 2")}
        if hasattr(result, "gaps"):
            Y, drawn = result.embedding, {"marks": check_marks(result)}
            y = result.clusters.labels if y is None and result.clusters.count > 1 else y
        elif hasattr(result, "labels"):
            Y, y = result.plane, result.labels if y is None else y
        elif not result.count:
            Y = result.plane
        else:
            check_number(hole, "hole", integer=True, low=0, high=result.count - 1)
            Y = result.planes[hole]
            if hasattr(result, "slices"):
                drawn["faded"] = ~result.slices[hole]
            elif y is None:
                drawn |= {"values": result.angles[:, hole], "scale": "angle"}
        return cls.from_data(Y, y, ax=ax, **drawn | options)

    def _projection(self) -> str | None:
        return "3d" if np.shape(self.coordinates)[1:] == (3,) else None

    def _draw(self, ax: "Axes") -> dict[str, Any]:
        from skmanifoldcheck.plotting._matplotlib import LITERAL, colormap, draw_mark

        check_choice(self.scale, "scale", SCALES)
        points = check_table(self.coordinates, name="coordinates")
        if points.shape[1] not in (2, 3):
            raise ValueError(f"A map has two columns or three; got {points.shape[1]}.")
        letters = "xyz" if ax.name == "3d" else "xy"
        points = points[:, : len(letters)]
        dots = partial(ax.scatter, s=marker_area(len(points)), linewidths=0, clip_on=False)
        alpha: Any = np.full(len(points), 0.85)
        alpha[positions(self.faded, len(points))] = 0.08
        values = self._values()
        artists: dict[str, Any]
        if values is None:
            artists = {
                name: dots(*points[rows].T, color=color, marker=marker, alpha=alpha[rows])
                for name, rows, color, marker in groups(self.labels, len(points))
            }
        else:
            name, _, low, high = scale = SCALES[self.scale]
            cmap = colormap(scale)
            colored = dots(*points.T, c=values, cmap=cmap, vmin=low, vmax=high, alpha=alpha)
            artists = {self.value_name or name: colored}
            if (unknown := ~np.isfinite(values)).any():
                artists["No value"] = dots(*points[unknown].T, color=GREY, marker="X", zorder=0)
        if self.joined:
            ax.plot(*points.T, color=GREY, linewidth=0.8, zorder=0)
        if len(rows := positions(self.highlight, len(points))):
            area = 3 * marker_area(len(points)) + 20
            dots(*points[rows].T, s=area, facecolors="none", edgecolors=INK, linewidths=0.9)
        if letters == "xy":
            self._name_rows(ax, points, rows[: self.max_names])
            artists |= {mark.name: draw_mark(ax, mark) for mark in self.marks}
        ax.set_aspect(self.aspect, adjustable="datalim")
        for letter, name in zip(letters, self.axis_names, strict=False):
            getattr(ax, f"{letter}axis").label.set(text=name, **LITERAL)
        return artists

    def _values(self) -> Floats | None:
        """Return the numbers to show on a colour scale, if there are any."""
        if self.values is None:
            labels = np.asarray(self.labels)
            measured = labels.dtype.kind in "iuf" and len(np.unique(labels)) > MAX_GROUPS
            return labels.astype(float) if measured else None
        values = np.asarray(self.values, dtype=float)
        return _degrees(values) if self.scale == "angle" else values

    def _name_rows(self, ax: "Axes", points: Floats, rows: Indices) -> None:
        from skmanifoldcheck.plotting._matplotlib import LITERAL

        names = np.asarray(np.arange(len(points)) if self.row_names is None else self.row_names)
        labels = shorten_all(map(str, names[rows]))
        # Small letters are 8 points high, but a legend and the margins take some of the axes.
        corners = _box_in_view(points, self.aspect)
        size = np.array(ax.bbox.size) * 72 / ax.figure.dpi
        if self.aspect == "equal":
            spans = np.ptp(corners, axis=0).clip(1e-300)
            size = spans / (spans / size).max()
        places = name_places(points[rows], labels, points, corners, size)
        for row, name, place in zip(rows, labels, places, strict=True):
            right = bool(place[0] > points[row, 0])
            ax.annotate(
                name,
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

    def _explain(self, ax: "Axes") -> None:
        from skmanifoldcheck.plotting._matplotlib import LITERAL, add_legend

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


def _box_in_view(points: Floats, aspect: str) -> Floats:
    """Roughly the lowest and highest corners of the axes."""
    low, high = points.min(axis=0), points.max(axis=0)
    width, height = high - low
    if aspect == "equal":
        width, height = max(width, height), max(height, 0.8 * width)
    return (low + high + np.outer([-1, 1], [width, height])) / 2
