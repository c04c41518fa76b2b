"""The evidence behind a test of shape: the rows across a border, and each density ratio."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck.plotting._display import ChartDisplay
from skmanifoldcheck.plotting.charts import (
    GREY,
    INK,
    PALE,
    RED,
    Axis,
    Band,
    Bars,
    Chart,
    Dots,
    Lines,
    Mark,
    Rule,
    groups,
    horizontal_segments,
    shorten_all,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_RATIOS = 15
_MAX_RATIO = 2  # an interval may have no upper end
_MAX_BINS = 60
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
        stacked, heights = [], np.zeros(len(edges) - 1)
        for name, rows, color, _ in groups(self.labels, len(scores)):
            heights = heights + np.histogram(scores[rows], edges)[0]
            stacked.append(
                Bars(edges, heights, name=name, color=(self.colors or {}).get(name, color))
            )
        x = Axis("Discriminant score")
        return Chart([band, *stacked[::-1]], x, Axis("Rows", limits=(0, None), kind="count"))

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


@dataclass(eq=False, repr=False)
class NullDisplay(ChartDisplay):
    """What a test measured, against what data without the structure gives.

    `from_result` draws the density ratio of each border or hole with its interval: 0 is a clean
    gap, and 1 is no dip at all. If the test has none, it draws the test's statistic.

    Parameters
    ----------
    statistic : float or array-like of shape (n_findings,)
        The values in the data.
    intervals : array-like of shape (n_findings, 2), optional
        Their confidence intervals.
    labels : sequence of str, default=()
        What each value belongs to.
    statuses : array-like of str of shape (n_findings,), optional
        What was concluded from each, shown by colour and marker.
    null_statistics : array-like, default=()
        The value under the null, or simulated values.
    threshold : float, optional
        The value past which the test rejects.
    name : str, default="Strength of the evidence"
        What the values measure.

    Examples
    --------
    >>> from skmanifoldcheck.plotting import NullDisplay
    >>> list(NullDisplay([0.2], intervals=[[0.1, 0.4]], null_statistics=[1]).plot().artists_)
    ['Without the structure', 'Confidence interval', 'Observed, 0.2']
    """

    statistic: ArrayLike
    _: KW_ONLY
    intervals: ArrayLike | None = None
    labels: Sequence[str] = ()
    statuses: ArrayLike | None = None
    null_statistics: ArrayLike = ()
    threshold: float | None = None
    name: str = "Strength of the evidence"

    @classmethod
    def from_result(cls, result: Any, *, ax: "Axes | None" = None, **options: Any) -> Self:
        """Plot the outcome of a test. Of many borders, the 15 shallowest are drawn.

        Parameters
        ----------
        result : ShapeTest or SeparationTest
            What `loop_test`, `void_test`, `cluster_test` or `separation_test` returned.
        ax : matplotlib.axes.Axes, optional
            Where to draw.
        **options
            Passed to the constructor.

        Returns
        -------
        display : NullDisplay
        """
        return cls.of(result, **options).plot(ax)

    @classmethod
    def of(cls, result: Any, **options: Any) -> Self:
        """As `from_result`, but draw nothing until `plot` is called."""
        pairs = getattr(result, "borders", getattr(result, "pairs", None))
        if pairs is None:
            noun = "Loop" if hasattr(result, "angles") else "Void"
            source, labels = (
                result,
                [f"{noun} {k + 1}" for k in range(len(result.ratio))],
            )
        else:
            source = pairs[pairs.adjacent].nlargest(_MAX_RATIOS, "ratio")
            labels = [f"{a} | {b}" for a, b in zip(source.a, source.b, strict=True)]
        if not labels:
            return cls(result.statistic, **{"threshold": result.threshold} | options)
        ratio, *interval = np.minimum(
            [source.ratio, source.ratio_low, source.ratio_high], _MAX_RATIO
        )
        drawn: dict[str, Any] = {
            "intervals": np.transpose(interval),
            "labels": labels,
            "statuses": getattr(source, "status", None),
            "null_statistics": [1],
            "name": "Density inside, over that beside it",
        }
        return cls(ratio, **drawn | options)

    def chart(self) -> Chart:
        values, nulls = np.ravel(self.statistic), np.ravel(self.null_statistics)
        places = -np.arange(len(values), dtype=float)
        marks: list[Mark] = [Rule(0, color=PALE, dash="-")]
        if self.threshold is not None:
            marks.append(
                Band(
                    0, self.threshold, name=f"Within chance, up to {self.threshold:.3g}", color=PALE
                )
            )
        if len(nulls) == 1:
            marks.append(Rule(nulls[0], name="Without the structure"))
        elif len(nulls):
            marks.append(
                Dots(nulls, 0 * nulls, name=f"{len(nulls):,} simulations without it", color=GREY)
            )
        if self.intervals is not None:
            paths = horizontal_segments(places, *np.transpose(self.intervals))
            marks.append(Lines(paths, name="Confidence interval", color=INK))
        observed = f"Observed, {values[0]:.3g}" if len(values) == 1 else "Observed"
        for status, rows, color, marker in groups(self.statuses, len(values)):
            name = status.capitalize() or observed
            marks.append(
                Dots(values[rows], places[rows], name=name, color=color, marker=marker, area=50)
            )
        ticks = dict(zip(places.tolist(), shorten_all(self.labels, 30), strict=False))
        return Chart(marks, Axis(self.name), Axis("", limits=(0.3 - len(values), 0.7), ticks=ticks))
