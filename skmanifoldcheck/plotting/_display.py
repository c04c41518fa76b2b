"""What all Displays share. Until one is drawn, matplotlib is not imported."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Self

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from skmanifoldcheck.plotting.charts import Chart, pc_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Display(ABC):
    """A figure's numbers, and the way to draw them on one matplotlib axes.

    Attributes
    ----------
    ax_ : matplotlib.axes.Axes
        The axes drawn on.
    figure_ : matplotlib.figure.Figure
        The figure that holds them.
    artists_ : dict of str to matplotlib.artist.Artist
        What was drawn, by its name in the legend.
    """

    _fills_axes = False  # so that no corner is free for the legend

    def plot(self, ax: "Axes | None" = None, *, legend: bool = True) -> Self:
        """Draw the figure.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, a new figure.
        legend : bool, default=True
            Whether to add the legend and any colour bar.

        Returns
        -------
        self
        """
        from skmanifoldcheck.plotting._matplotlib import new_axes

        self.ax_ = new_axes(self._projection()) if ax is None else ax
        self.figure_: Any = self.ax_.figure
        self.artists_: dict[str, Any] = {
            name: artist for name, artist in self._draw(self.ax_).items() if name
        }
        if legend:
            self._explain(self.ax_)
        return self

    def _projection(self) -> str | None:
        return None

    @abstractmethod
    def _draw(self, ax: "Axes") -> dict[str, Any]:
        """Draw on the axes, and return the artists by their names in the legend, or "" for none."""

    def _explain(self, ax: "Axes") -> None:
        from skmanifoldcheck.plotting._matplotlib import add_legend

        add_legend(ax, self.artists_, beside=self._fills_axes)


class ChartDisplay(Display):
    """A Display that is one `Chart`, so that the report's page can draw it too."""

    @abstractmethod
    def chart(self) -> Chart:
        """Return the figure's marks and axes, without drawing them."""

    def _draw(self, ax: "Axes") -> dict[str, Any]:
        from skmanifoldcheck.plotting._matplotlib import draw_chart

        return draw_chart(ax, self.chart())


class EstimatorDisplay(ChartDisplay):
    """A Display whose numbers are all attributes of one fitted estimator."""

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: "Axes | None" = None, **options: Any) -> Self:
        """Plot what an estimator has learned.

        Parameters
        ----------
        estimator : estimator, or a Pipeline that ends in one
            Fitted, and of the kind that the class's description names.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            Passed to the constructor.

        Returns
        -------
        display
        """
        return cls.of(estimator, **options).plot(ax)

    @classmethod
    def of(cls, estimator: Any, **options: Any) -> Self:
        """As `from_estimator`, but draw nothing until `plot` is called."""
        return cls(**cls._read(fitted(estimator)) | options)

    @classmethod
    @abstractmethod
    def _read(cls, estimator: Any) -> dict[str, Any]:
        """Return the constructor's arguments."""


def fitted(estimator: Any) -> Any:
    """Return a fitted estimator itself, or the last step of a fitted Pipeline."""
    if isinstance(estimator, Pipeline):
        return fitted(estimator[-1])
    check_is_fitted(estimator)
    return estimator


def component_name(estimator: Any, column: int) -> str:
    """Name one output column of a fitted transformer."""
    if hasattr(estimator, "components_") and hasattr(estimator, "explained_variance_ratio_"):
        number = column + 1 + getattr(estimator, "skip_components", 0)
        return pc_name(number, estimator.explained_variance_ratio_[column])
    if hasattr(estimator, "kl_divergence_"):
        return f"t-SNE {column + 1}"
    return f"{type(estimator).__name__} axis {column + 1}"
