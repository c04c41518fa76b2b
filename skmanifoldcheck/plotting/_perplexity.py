"""A sweep over t-SNE's perplexity."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck.plotting._display import ChartDisplay
from skmanifoldcheck.plotting.charts import (
    GREY,
    Axis,
    Chart,
    Dots,
    Line,
    Mark,
    Rule,
    groups,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(eq=False, repr=False)
class PerplexityDisplay(ChartDisplay):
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
    def from_result(cls, result: Any, *, ax: "Axes | None" = None) -> Self:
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

    def chart(self) -> Chart:
        x, y = np.asarray(self.perplexities), np.asarray(self.scores)
        marks: list[Mark] = [Line(x, y, color=GREY, width=1)]
        for name, rows, color, marker in groups(self.findings, len(x)):
            marks.append(Dots(x[rows], y[rows], name=name, color=color, marker=marker, area=45))
        best = x[np.nanargmax(y)]
        marks.append(Rule(best, name=f"Best score, at {best:.3g}"))
        return Chart(
            marks, Axis("Perplexity", kind="log"), Axis("Score of the map (higher is better)")
        )
