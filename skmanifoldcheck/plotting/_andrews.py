"""Andrews curves."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike, NDArray

from skmanifoldcheck._validation import check_table
from skmanifoldcheck.plotting._display import Display, name_axes
from skmanifoldcheck.plotting._style import INK, chosen, groups


@dataclass(eq=False, repr=False)
class AndrewsDisplay(Display):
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
        cls, X: ArrayLike, y: ArrayLike | None = None, *, ax: Axes | None = None, **options: Any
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

    def _draw(self, ax: Axes) -> dict[str, Artist]:
        X = check_table(self.X, min_rows=1)
        share = min(1, self.max_curves / len(X))
        artists: dict[str, Artist] = {}
        for name, rows, color, _ in groups(self.labels, len(X)):
            drawn = np.random.default_rng(0).permutation(rows)[: max(1, round(share * len(rows)))]
            lines = LineCollection(list(_curves(X[drawn])), color=color, lw=0.7, alpha=0.5)
            artists[name] = ax.add_collection(lines)
        if len(rows := chosen(self.highlight, len(X))):
            lines = LineCollection(list(_curves(X[rows])), color=INK, lw=1.2)
            artists["Highlighted rows"] = ax.add_collection(lines)
        ax.set_xticks(np.pi * np.arange(-1, 2), ["\N{MINUS SIGN}π", "0", "π"])
        ax.margins(x=0)
        name_axes(ax, "Position along the curve", "Height of each row's curve")
        return artists


def _curves(X: NDArray) -> NDArray:
    """Return the (t, f(t)) points of x1 / sqrt(2) + x2 sin t + x3 cos t + x4 sin 2t + ..."""
    columns = np.arange(X.shape[1])[:, None]
    t = np.linspace(-np.pi, np.pi, int(np.clip(8 * X.shape[1], 64, 1024)) + 1)
    phase = (columns + 1) // 2 * t
    waves = np.where(columns % 2, np.sin(phase), np.cos(phase))
    waves[0] /= np.sqrt(2)
    return np.stack(np.broadcast_arrays(t, X @ waves), axis=-1)
