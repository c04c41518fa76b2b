"""The figures that show how many principal components matter, and what they are made of."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline

from skmanifoldcheck.dimension import (
    marchenko_pastur_density,
    marchenko_pastur_median,
    marchenko_pastur_support,
)
from skmanifoldcheck.plotting._display import (
    LITERAL,
    EstimatorDisplay,
    component_name,
    count_along,
    name_axes,
    shorten,
)
from skmanifoldcheck.plotting._style import BLUE, COLORS, CURVE, GREY, MARKERS, RULE


@dataclass(eq=False, repr=False)
class SingularValueDisplay(EstimatorDisplay):
    """The singular values, with the Gavish-Donoho threshold between signal and noise.

    `from_estimator` takes a :class:`~skmanifoldcheck.GavishDonohoPCA`.

    Parameters
    ----------
    singular_values : array-like of shape (n_components,)
        In falling order.
    threshold : float
        The values above it are signal.

    Examples
    --------
    >>> from skmanifoldcheck.plotting import SingularValueDisplay
    >>> list(SingularValueDisplay([24.36, 12.2, 4.63], threshold=4.75).plot().artists_)
    ['Above (2)', 'Below', 'Threshold, 4.75']
    """

    singular_values: ArrayLike
    _: KW_ONLY
    threshold: float

    @classmethod
    def _read(cls, estimator: Any) -> dict[str, Any]:
        return {"singular_values": estimator.spectrum_, "threshold": estimator.threshold_}

    def _draw(self, ax: Axes) -> dict[str, Artist]:
        values = np.asarray(self.singular_values)
        numbers = np.arange(1, len(values) + 1)
        above = values > self.threshold
        ax.plot(numbers, values, color=GREY, linewidth=1, zorder=0)
        dots = partial(ax.scatter, s=22, clip_on=False)
        artists = {
            f"Above ({above.sum():,})": dots(numbers[above], values[above], color=BLUE),
            "Below": dots(numbers[~above], values[~above], color=GREY, marker="s"),
            f"Threshold, {self.threshold:.3g}": ax.axhline(self.threshold, **RULE),
        }
        ax.set_ylim(bottom=0)
        count_along(ax.xaxis)
        name_axes(ax, "Principal component", "Singular value")
        return artists


@dataclass(eq=False, repr=False)
class ReconstructionErrorDisplay(EstimatorDisplay):
    """The error left after keeping 0, 1, 2 ... components, with the curve's elbow.

    `from_estimator` takes an :class:`~skmanifoldcheck.ElbowID`.

    Parameters
    ----------
    errors : array-like of shape (n_components + 1,)
        The mean squared error, starting from no components.
    elbow : int
        The number of components at the elbow.

    Examples
    --------
    >>> from skmanifoldcheck.plotting import ReconstructionErrorDisplay
    >>> list(ReconstructionErrorDisplay([9, 2.3, 0.6, 0.3, 0], elbow=2).plot().artists_)
    ['Elbow, 2']
    """

    errors: ArrayLike
    _: KW_ONLY
    elbow: int

    @classmethod
    def _read(cls, estimator: Any) -> dict[str, Any]:
        return {"errors": estimator.reconstruction_error_, "elbow": estimator.n_components_}

    def _draw(self, ax: Axes) -> dict[str, Artist]:
        ax.plot(self.errors, markevery=1 + np.size(self.errors) // 60, **CURVE)
        elbow = ax.axvline(self.elbow, **RULE)
        count_along(ax.xaxis)
        name_axes(ax, "Components kept", "Mean squared error left")
        return {f"Elbow, {self.elbow}": elbow}


@dataclass(eq=False, repr=False)
class MarchenkoPasturDisplay(EstimatorDisplay):
    """The eigenvalues that pure noise would give, with the median that sets the threshold.

    `from_estimator` takes a :class:`~skmanifoldcheck.GavishDonohoPCA`.

    Parameters
    ----------
    beta : float
        The table's shorter side over its longer side.

    Examples
    --------
    >>> from skmanifoldcheck.plotting import MarchenkoPasturDisplay
    >>> list(MarchenkoPasturDisplay(9 / 88).plot().artists_)
    ['Marchenko-Pastur law', 'Median, 0.966']
    """

    beta: float

    @classmethod
    def _read(cls, estimator: Any) -> dict[str, Any]:
        return {"beta": estimator.beta_}

    def _draw(self, ax: Axes) -> dict[str, Artist]:
        eigenvalues = np.linspace(*marchenko_pastur_support(self.beta), 400)
        (law,) = ax.plot(eigenvalues, marchenko_pastur_density(eigenvalues, self.beta), color=BLUE)
        median = marchenko_pastur_median(self.beta)
        ax.set_ylim(bottom=0)
        name_axes(ax, "Eigenvalue of noise with variance 1", "Density")
        return {"Marchenko-Pastur law": law, f"Median, {median:.3g}": ax.axvline(median, **RULE)}


@dataclass(eq=False, repr=False)
class LoadingsDisplay(EstimatorDisplay):
    """The weight of each column in the leading principal components.

    `from_estimator` takes a :class:`~skmanifoldcheck.GavishDonohoPCA` or scikit-learn's PCA,
    and shows its first two components.

    Parameters
    ----------
    loadings : array-like of shape (n_components, n_features)
        One row for each component to show.
    feature_names : sequence of str, optional
        By default x0, x1 and so on.
    component_names : sequence of str, optional
        By default PC1, PC2 and so on.
    max_features : int, default=15
        The most columns shown. The heaviest are kept, in the table's order.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.decomposition import PCA
    >>> from skmanifoldcheck.plotting import LoadingsDisplay
    >>> list(LoadingsDisplay.from_estimator(PCA().fit(load_iris().data)).artists_)
    ['PC1 (92.5% of variance)', 'PC2 (5.3% of variance)']
    """

    loadings: ArrayLike
    _: KW_ONLY
    feature_names: Sequence[str] | None = None
    component_names: Sequence[str] | None = None
    max_features: int = 15

    _fills_axes = True

    @classmethod
    def of(cls, estimator: Any, **options: Any) -> Self:
        """As `from_estimator`, but draw nothing until `plot` is called."""
        display = super().of(estimator, **options)
        if display.feature_names is None and isinstance(estimator, Pipeline):
            with suppress(AttributeError):  # not every step can name its output
                display.feature_names = estimator[:-1].get_feature_names_out()
        return display

    @classmethod
    def _read(cls, estimator: Any) -> dict[str, Any]:
        loadings = estimator.components_[:2]
        return {
            "loadings": loadings,
            "feature_names": getattr(estimator, "feature_names_in_", None),
            "component_names": [component_name(estimator, k) for k in range(len(loadings))],
        }

    def _draw(self, ax: Axes) -> dict[str, Artist]:
        loadings = np.atleast_2d(self.loadings)
        n_components, n_features = loadings.shape
        shown = np.sort(np.argsort(-np.abs(loadings).max(axis=0))[: self.max_features])
        places = np.arange(len(shown))
        names = self.component_names or [f"PC{k + 1}" for k in range(n_components)]
        artists: dict[str, Artist] = {}
        for k, (name, weights) in enumerate(zip(names, loadings[:, shown], strict=True)):
            heights = places + 0.7 * ((k + 0.5) / n_components - 0.5)
            color, marker = COLORS[k % len(COLORS)], MARKERS[k % len(MARKERS)]
            ax.hlines(heights, 0, weights, color=color, linewidth=1.5)
            artists[name] = ax.scatter(weights, heights, s=18, color=color, marker=marker)
        ax.axvline(0, color=GREY, linewidth=1, zorder=0)
        features = self.feature_names
        ticks = [f"x{j}" if features is None else shorten(str(features[j])) for j in shown]
        ax.set_yticks(places, ticks, **LITERAL)
        ax.set_ylim(len(shown) - 0.5, -0.5)
        part = f"Heaviest {len(shown)} of {n_features:,} columns"
        name_axes(ax, "Weight in the component", "Column" if len(shown) == n_features else part)
        return artists
