"""A sweep over t-SNE's perplexity."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from skmanifoldcheck.plotting._display import Display, logarithmic_x, name_axes
from skmanifoldcheck.plotting._style import GREY, RULE, groups


@dataclass(eq=False, repr=False)
class PerplexityDisplay(Display):
    """Each perplexity's score, marked by what its map shows, so that a finding's range is seen.

    Parameters
    ----------
    perplexities : array-like of shape (n_maps,)
        In rising order.
    scores : array-like of shape (n_maps,)
        Higher is better.
    findings : array-like of str of shape (n_maps,), optional
        What each map shows.

    Examples
    --------
    >>> from skmanifoldcheck.plotting import PerplexityDisplay
    >>> display = PerplexityDisplay([5, 15, 30], [0.6, 0.8, 0.7], findings=["arc", "ring", "ring"])
    >>> list(display.plot().artists_)
    ['arc', 'ring', 'Best score, at 15']
    """

    perplexities: ArrayLike
    scores: ArrayLike
    _: KW_ONLY
    findings: ArrayLike | None = None

    @classmethod
    def from_result(cls, result: Any, *, ax: Axes | None = None) -> Self:
        """Plot a sweep.

        Parameters
        ----------
        result : PerplexitySweep
            What :func:`~skmanifoldcheck.inference.select_perplexity` returned.
        ax : matplotlib.axes.Axes, optional
            Where to draw.

        Returns
        -------
        display : PerplexityDisplay
        """
        findings = [
            f"Clusters: {n_clusters}, loops: {n_loops}"
            for n_clusters, n_loops in zip(result.n_clusters, result.n_loops, strict=True)
        ]
        return cls(result.perplexities, result.scores, findings=findings).plot(ax)

    def _draw(self, ax: Axes) -> dict[str, Artist]:
        x, y = np.asarray(self.perplexities), np.asarray(self.scores)
        ax.plot(x, y, color=GREY, linewidth=1, zorder=0)
        artists: dict[str, Artist] = {
            name: ax.scatter(x[rows], y[rows], s=45, color=color, marker=marker)
            for name, rows, color, marker in groups(self.findings, len(x))
        }
        best = x[np.nanargmax(y)]
        artists[f"Best score, at {best:.3g}"] = ax.axvline(best, zorder=0, **RULE)
        logarithmic_x(ax)
        name_axes(ax, "Perplexity", "Score of the map (higher is better)")
        return artists
