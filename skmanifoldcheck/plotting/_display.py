"""What all Displays share: the axes, the legend, and text that is never read as markup."""

from abc import ABC, abstractmethod
from typing import Any, Self

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, MaxNLocator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

# Without these, matplotlib typesets whatever lies between two dollar signs.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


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

    def plot(self, ax: Axes | None = None, *, legend: bool = True) -> Self:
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
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.figure(layout="constrained").add_subplot()
        self.ax_ = ax
        self.figure_: Any = ax.figure
        self.artists_: dict[str, Any] = {
            name: artist for name, artist in self._draw(ax).items() if name
        }
        if legend:
            self._explain(ax)
        return self

    @abstractmethod
    def _draw(self, ax: Axes) -> dict[str, Artist]:
        """Draw on the axes, and return the artists by their names in the legend, or "" for none."""

    def _explain(self, ax: Axes) -> None:
        add_legend(ax, self.artists_, beside=self._fills_axes)


class EstimatorDisplay(Display):
    """A Display whose numbers are all attributes of one fitted estimator."""

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: Axes | None = None, **options: Any) -> Self:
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


def add_legend(ax: Axes, artists: dict[str, Artist], *, beside: bool = False) -> None:
    """Name the artists in a legend, inside the axes or beside them."""
    if not artists:
        return
    # The names are set afterwards, since a legend may skip those with a leading underscore.
    legend = ax.legend(
        list(artists.values()),
        [""] * len(artists),
        loc="upper left" if beside else "best",
        bbox_to_anchor=(1, 1) if beside else None,
        fontsize="small",
        frameon=not beside,
    )
    for text, name in zip(legend.get_texts(), artists, strict=True):
        text.set(text=shorten(name, 48), **LITERAL)


def name_axes(ax: Axes, x: str, y: str) -> None:
    """Label both axes."""
    ax.xaxis.label.set(text=x, **LITERAL)
    ax.yaxis.label.set(text=y, **LITERAL)


def count_along(axis: Axis) -> None:
    """Put an axis's ticks at whole numbers."""
    axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def logarithmic_x(ax: Axes) -> None:
    """Make the x axis logarithmic, with its ticks in plain numbers and not too close."""
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1, 3)))
    ax.xaxis.set_major_formatter("{x:,g}")
    ax.minorticks_off()


def shorten(name: str, width: int = 24) -> str:
    """Cut the middle out of a long name, since names often differ only at their end."""
    half = width // 2
    return name if len(name) <= width else f"{name[: half - 1]}…{name[-half:]}"


def fitted(estimator: Any) -> Any:
    """Return a fitted estimator itself, or the last step of a fitted Pipeline."""
    if isinstance(estimator, Pipeline):
        return fitted(estimator[-1])
    check_is_fitted(estimator)
    return estimator


def pc_name(number: int, share: float) -> str:
    """Name a principal component, with its share of the variance."""
    return f"PC{number} ({share:.1%} of variance)"


def component_name(estimator: Any, column: int) -> str:
    """Name one output column of a fitted transformer."""
    if hasattr(estimator, "components_") and hasattr(estimator, "explained_variance_ratio_"):
        number = column + 1 + getattr(estimator, "skip_components", 0)
        return pc_name(number, estimator.explained_variance_ratio_[column])
    if hasattr(estimator, "kl_divergence_"):
        return f"t-SNE {column + 1}"
    return f"{type(estimator).__name__} axis {column + 1}"
