"""Histograms, with the laws fitted to them."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from itertools import cycle
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage, stats
from sklearn.pipeline import Pipeline

from skmanifoldcheck._validation import Floats, Table, check_number, validate_table
from skmanifoldcheck.plotting._display import ChartDisplay, EstimatorDisplay, fitted
from skmanifoldcheck.plotting.charts import (
    COLORS,
    INK,
    PALE,
    Axis,
    Bars,
    Chart,
    Line,
    Mark,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_N_POINTS = 400


@dataclass(eq=False, repr=False)
class _DensityDisplay(ChartDisplay):
    values: ArrayLike
    _: KW_ONLY
    support: tuple[float, float]
    densities: Mapping[str, ArrayLike]
    name: str
    values_name: str = "Data"

    def chart(self) -> Chart:
        values = np.asarray(self.values)
        n_bins = int(np.clip(np.sqrt(len(values)), 8, 40))
        counts, edges = np.histogram(values, n_bins, self.support)
        heights = counts / (max(len(values), 1) * np.diff(edges))
        marks: list[Mark] = [Bars(edges, heights, name=self.values_name, color=PALE)]
        styles = zip(cycle((INK, *COLORS[:6])), cycle(("-", "--", "-.", ":")))
        for (name, density), (color, dash) in zip(self.densities.items(), styles, strict=False):
            grid = _midpoints(self.support, np.size(density))
            marks.append(Line(grid, density, name=name, color=color, dash=dash))
        # A density may be infinite at an edge, so the histogram sets the height.
        y = Axis("Density", limits=(0, 1.3 * heights.max() or 1))
        return Chart(marks, Axis(self.name, limits=self.support), y)


@dataclass(eq=False, repr=False)
class CosineDistanceDisplay(_DensityDisplay, EstimatorDisplay):
    """The cosine distances between rows, with the arcsine law of a circle and both mixtures.

    A U shape shows that the rows' directions lie near a plane, which is as true of a flat
    blob as of a ring. `from_estimator` takes a :class:`~skmanifoldcheck.CircleModel`.

    Parameters
    ----------
    values : array-like of shape (n_pairs,)
        The distances.
    densities : mapping of str to array-like
        Each curve's heights, at the middles of equal steps across the support.
    support : pair of float, default=(0, 2)
        The ends of the x axis.
    name, values_name : str
        The names of the x axis and of the histogram.

    Examples
    --------
    >>> from skmanifoldcheck import CircleModel
    >>> from skmanifoldcheck.datasets import make_shape
    >>> from skmanifoldcheck.plotting import CosineDistanceDisplay
    >>> model = CircleModel().fit(make_shape("ring", 88, random_state=0).X)
    >>> list(CosineDistanceDisplay.from_estimator(model).densities)
    ['Smoothed', 'Arcsine law of a circle', 'Beta mixture', 'Gaussian mixture']
    """

    _: KW_ONLY
    support: tuple[float, float] = (0, 2)
    name: str = "Cosine distance between two rows"
    values_name: str = "Pairs of rows"

    @classmethod
    def _read(cls, estimator: Any) -> dict[str, Any]:
        grid = _midpoints(cls.support, _N_POINTS)
        densities = {
            "Smoothed": _kernel_density(estimator.distances_, cls.support),
            "Arcsine law of a circle": estimator.arcsine_pdf(grid),
        }
        mixtures = {"Beta": estimator.beta_mixture_, "Gaussian": estimator.gaussian_mixture_}
        for name, mixture in mixtures.items():
            if mixture is not None:
                densities[f"{name} mixture"] = np.exp(mixture.score_samples(grid[:, None]))
        return {"values": estimator.distances_, "densities": densities}


@dataclass(eq=False, repr=False)
class MixtureDisplay(_DensityDisplay):
    """One column's values, with a fitted Beta mixture and its components.

    Parameters
    ----------
    values : array-like of shape (n_samples,)
        The values to count.
    densities : mapping of str to array-like
        Each curve's heights, at the middles of equal steps across the support.
    support : pair of float
        The ends of the x axis.
    name, values_name : str
        The names of the x axis and of the histogram.

    Examples
    --------
    >>> import numpy as np
    >>> from skmanifoldcheck import BetaMixture
    >>> from skmanifoldcheck.plotting import MixtureDisplay
    >>> X = np.random.default_rng(0).beta(2, 5, size=(500, 1))
    >>> list(MixtureDisplay.from_estimator(BetaMixture(1).fit(X), X).artists_)
    ['Data', 'Mixture', 'Component 0 (100%)']
    """

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Table, *, column: int = 0, ax: "Axes | None" = None, **options: Any
    ) -> Self:
        """Plot a mixture over the data. Boundary mass is left out, and the legend gives its share.

        Parameters
        ----------
        estimator : BetaMixture, or a Pipeline that ends in one
            The fitted mixture.
        X : array-like of shape (n_samples, n_features)
            The data.
        column : int, default=0
            Which of the mixture's columns to show.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            Passed to the constructor.

        Returns
        -------
        display : MixtureDisplay
        """
        mixture = fitted(estimator)
        if isinstance(estimator, Pipeline) and len(estimator) > 1:
            X = estimator[:-1].transform(X)
        check_number(column, "column", integer=True, low=0, high=mixture.n_features_in_ - 1)
        values = validate_table(mixture, X, reset=False)[:, column]
        low, high = mixture.support_[column]
        grid = _midpoints((low, high), _N_POINTS)
        inner = mixture.weights_ * (1 - mixture.component_mass_[:, column].sum(axis=1))
        shapes = zip(inner / inner.sum(), mixture.a_[:, column], mixture.b_[:, column], strict=True)
        parts = {
            f"Component {k} ({weight:.0%})": weight * stats.beta.pdf(grid, a, b, low, high - low)
            for k, (weight, a, b) in enumerate(shapes)
        }
        inside = (low < values) & (values < high)
        names = getattr(mixture, "feature_names_in_", None)
        drawn: dict[str, Any] = {
            "support": (low, high),
            "densities": {"Mixture": sum(parts.values())} | parts,
            "name": "Value" if names is None else names[column],
            "values_name": "Data"
            if inside.all()
            else f"Data, less {1 - inside.mean():.1%} on the edges",
        }
        return cls(values[inside], **drawn | options).plot(ax)


def _midpoints(support: tuple[float, float], n_steps: int) -> Floats:
    return np.linspace(*support, 2 * n_steps + 1)[1::2]


def _kernel_density(values: Floats, support: tuple[float, float]) -> Floats:
    """A Gaussian kernel estimate with Scott's width, reflected so that no mass leaks out."""
    density, edges = np.histogram(values, _N_POINTS, support, density=True)
    width = values.std() * len(values) ** -0.2 / (edges[1] - edges[0])
    return ndimage.gaussian_filter1d(density, max(width, 1), mode="reflect")
