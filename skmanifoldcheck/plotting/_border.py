"""The rows across a border between two groups."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck.plotting._display import ChartDisplay
from skmanifoldcheck.plotting.charts import (
    PALE,
    RED,
    Axis,
    Band,
    Bars,
    Chart,
    groups,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_BINS = 60
_TALLEST = 2  # times the lower peak
_TAIL = 0.005  # of each side's rows, which may lie beyond the histogram


@dataclass(eq=False, repr=False)
class BorderDisplay(ChartDisplay):
    """A histogram of the rows across the border between two groups, with the valley marked.

    Parameters
    ----------
    scores : array-like of shape (n_rows,)
        Each row's place along the line from one group to the other.
    valley : pair of float
        The stretch of that line that was tested.
    labels : array-like of shape (n_rows,), optional
        Each row's group. The groups' bars are stacked.
    colors : dict, optional
        A colour for each group, by its label as text.

    Examples
    --------
    >>> from skmanifoldcheck.plotting import BorderDisplay
    >>> display = BorderDisplay([0, 1, 1, 5, 6], valley=(2, 4), labels=list("aaabb"))
    >>> sorted(display.plot().artists_)
    ['Where the valley was tested', 'a', 'b']
    """

    scores: ArrayLike
    _: KW_ONLY
    valley: tuple[float, float]
    labels: ArrayLike | None = None
    colors: dict[str, str] | None = None

    _fills_axes = True

    @classmethod
    def from_result(
        cls, result: Any, a: Any = 0, b: Any = 1, *, ax: "Axes | None" = None, **options: Any
    ) -> Self:
        """Plot one border of a test.

        Parameters
        ----------
        result : ClusterTest or SeparationTest
            What `cluster_test` or `separation_test` returned.
        a, b : default=0, 1
            The two groups, as in a row of its ``borders`` or ``pairs``.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            Passed to the constructor.

        Returns
        -------
        display : BorderDisplay
        """
        return cls.of(result, a, b, **options).plot(ax)

    @classmethod
    def of(
        cls, result: Any, a: Any = 0, b: Any = 1, *, names: Sequence[str] = (), **options: Any
    ) -> Self:
        """As `from_result`, but draw nothing yet. ``names`` are those of the clusters."""
        profile = result.scores(a, b)
        drawn: dict[str, Any] = {"valley": profile.valley}
        if hasattr(result, "borders"):
            names = names or [f"cluster {number}" for number in range(result.count)]
            own = result.labels[profile.rows]
            drawn["labels"] = np.select([own == a, own == b], [names[a], names[b]], "others")
            drawn["colors"] = {"others": PALE}
        return cls(profile.scores, **drawn | options)

    def chart(self) -> Chart:
        scores = np.asarray(self.scores, dtype=float)
        edges = self._edges(scores)
        band = Band(*self.valley, name="Where the valley was tested", color=RED, opacity=0.16)
        top = self._top(scores, edges)
        stacked, heights = [], np.zeros(len(edges) - 1)
        for name, rows, color, _ in groups(self.labels, len(scores)):
            heights = heights + np.histogram(scores[rows], edges)[0]
            color = (self.colors or {}).get(name, color)
            stacked.append(Bars(edges, heights.clip(max=top), name=name, color=color))
        name = "Rows" if heights.max() <= top else "Rows (cut off at the top)"
        y = Axis(name, limits=(0, 1.04 * min(top, heights.max()) or 1), kind="count")
        return Chart([band, *stacked[::-1]], Axis("Discriminant score"), y)

    def _top(self, scores: np.ndarray, edges: np.ndarray) -> float:
        """The valley is judged against the lower peak, which a far taller one must not flatten."""
        sides = scores[scores < self.valley[0]], scores[scores > self.valley[1]]
        lower, higher = sorted(np.histogram(side, edges)[0].max() for side in sides)
        return _TALLEST * float(lower) if higher > 2 * _TALLEST * lower > 0 else np.inf

    def _edges(self, scores: np.ndarray) -> np.ndarray:
        """Even bins, of which one or more make up the valley unless it is very narrow."""
        low, high = self.valley
        sides = [side for side in (scores[scores < low], scores[scores > high]) if side.size]
        ends = np.hstack(
            [
                low,
                high,
                *(np.quantile(side, [_TAIL, 1 - _TAIL], method="nearest") for side in sides),
            ]
        )
        width = (np.ptp(ends) or 1) / np.clip(2 * np.sqrt(len(scores)), 10, _MAX_BINS)
        if n_inside := round((high - low) / width):
            width = (high - low) / n_inside
        first, last = (ends.min() - low) // width, (ends.max() - low) // width + 1
        return low + width * np.arange(first, last + 1)
