"""Andrews curves."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from skmanifoldcheck._validation import check_table
from skmanifoldcheck.plotting._display import ChartDisplay
from skmanifoldcheck.plotting.charts import (
    INK,
    Axis,
    Chart,
    Lines,
    groups,
    positions,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(eq=False, repr=False)
class AndrewsDisplay(ChartDisplay):
    """Each row as a wave whose Fourier coefficients are its measurements.

    Rows that lie close give curves that stay close, so clusters show as bands. The
    first columns set the slowest waves, which makes PCA scores a good input.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows.
    labels : array-like of shape (n_samples,), optional
        Each row's group, shown by colour.
    highlight : array-like, default=()
        Positions, or a mask, of rows to draw in black.
    max_curves : int, default=300
        The most rows drawn beside the highlighted ones. Each group keeps its share.

    References
    ----------
    D. F. Andrews (1972), Plots of high-dimensional data.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from skmanifoldcheck.plotting import AndrewsDisplay
    >>> list(AndrewsDisplay.from_data(*load_iris(return_X_y=True)).artists_)
    ['0', '1', '2']
    """

    X: ArrayLike
    _: KW_ONLY
    labels: ArrayLike | None = None
    highlight: ArrayLike = ()
    max_curves: int = 300

    _fills_axes = True

    @classmethod
    def from_data(
        cls, X: ArrayLike, y: ArrayLike | None = None, *, ax: "Axes | None" = None, **options: Any
    ) -> Self:
        """Plot a table's curves.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, usually standardised.
        y : array-like of shape (n_samples,), optional
            Labels to colour by.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            Passed to the constructor.

        Returns
        -------
        display : AndrewsDisplay
        """
        return cls(X, labels=y, **options).plot(ax)

    def chart(self) -> Chart:
        X = check_table(self.X, min_rows=1)
        share = min(1, self.max_curves / len(X))
        marks = []
        for name, rows, color, _ in groups(self.labels, len(X)):
            drawn = np.random.default_rng(0).permutation(rows)[: max(1, round(share * len(rows)))]
            marks.append(Lines(_curves(X[drawn]), name=name, color=color, width=0.7, opacity=0.5))
        if len(rows := positions(self.highlight, len(X))):
            marks.append(Lines(_curves(X[rows]), name="Highlighted rows", color=INK, width=1.2))
        ticks = {-np.pi: "\N{MINUS SIGN}π", 0: "0", np.pi: "π"}
        x = Axis("Position along the curve", limits=(-np.pi, np.pi), ticks=ticks)
        return Chart(marks, x, Axis("Height of each row's curve"))


def _curves(X: NDArray) -> NDArray:
    """Return the (t, f(t)) points of x1 / sqrt(2) + x2 sin t + x3 cos t + x4 sin 2t + ..."""
    columns = np.arange(X.shape[1])[:, None]
    t = np.linspace(-np.pi, np.pi, int(np.clip(8 * X.shape[1], 64, 1024)) + 1)
    phase = (columns + 1) // 2 * t
    waves = np.where(columns % 2, np.sin(phase), np.cos(phase))
    waves[0] /= np.sqrt(2)
    return np.stack(np.broadcast_arrays(t, X @ waves), axis=-1)
