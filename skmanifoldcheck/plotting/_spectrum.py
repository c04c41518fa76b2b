"""The figures that show how many principal components matter, and what they are made of."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline

from skmanifoldcheck.dimension import (
    marchenko_pastur_density,
    marchenko_pastur_median,
    marchenko_pastur_support,
)
from skmanifoldcheck.plotting._display import EstimatorDisplay, component_name
from skmanifoldcheck.plotting.charts import (
    GREY,
    Axis,
    Chart,
    Dots,
    Line,
    Lines,
    Mark,
    Rule,
    group_style,
    horizontal_segments,
    marker_area,
    number_text,
    shorten_all,
)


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

    def chart(self) -> Chart:
        values = np.asarray(self.singular_values)
        numbers = np.arange(1, len(values) + 1)
        above = values > self.threshold
        marks = [
            Line(numbers, values, color=GREY, width=1),
            Dots(numbers[above], values[above], name=f"Above ({above.sum():,})"),
            Dots(numbers[~above], values[~above], name="Below", color=GREY, marker="s"),
            Rule(self.threshold, axis="y", name=f"Threshold, {number_text(self.threshold, 3)}"),
        ]
        x = Axis("Principal component", kind="count")
        return Chart(marks, x, Axis("Singular value", limits=(0, None)))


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

    def chart(self) -> Chart:
        kept = np.arange(np.size(self.errors))
        marks = [
            Line(kept, self.errors),
            Dots(kept, self.errors, area=marker_area(len(kept) ** 2)),
            Rule(self.elbow, name=f"Elbow, {self.elbow}"),
        ]
        return Chart(marks, Axis("Components kept", kind="count"), Axis("Mean squared error left"))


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

    def chart(self) -> Chart:
        eigenvalues = np.linspace(*marchenko_pastur_support(self.beta), 400)
        density = marchenko_pastur_density(eigenvalues, self.beta)
        median = marchenko_pastur_median(self.beta)
        marks = [
            Line(eigenvalues, density, name="Marchenko-Pastur law"),
            Rule(median, name=f"Median, {median:.3g}"),
        ]
        x = Axis("Eigenvalue of noise with variance 1")
        return Chart(marks, x, Axis("Density", limits=(0, None)))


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

    def chart(self) -> Chart:
        loadings = np.atleast_2d(self.loadings)
        n_components, n_features = loadings.shape
        shown = np.sort(np.argsort(-np.abs(loadings).max(axis=0))[: self.max_features])
        places = -np.arange(len(shown))
        names = self.component_names or [f"PC{k + 1}" for k in range(n_components)]
        marks: list[Mark] = [Rule(0, color=GREY, dash="-", width=1)]
        for k, (name, weights) in enumerate(zip(names, loadings[:, shown], strict=True)):
            heights = places - 0.7 * ((k + 0.5) / n_components - 0.5)
            color, marker = group_style(k)
            marks.append(Lines(horizontal_segments(heights, 0, weights), color=color))
            marks.append(Dots(weights, heights, name=name, color=color, marker=marker, area=18))
        features = self.feature_names
        labels = shorten_all(f"x{j}" if features is None else str(features[j]) for j in shown)
        part = f"Heaviest {len(shown)} of {n_features:,} columns"
        y = Axis(
            "Column" if len(shown) == n_features else part,
            limits=(0.5 - len(shown), 0.5),
            ticks=dict(zip(places.tolist(), labels, strict=True)),
        )
        return Chart(marks, Axis("Weight in the component"), y)
