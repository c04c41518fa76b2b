"""The density ratio of each border or hole, against that of data without it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck.plotting._display import ChartDisplay
from skmanifoldcheck.plotting.charts import (
    GREEN,
    INK,
    ORANGE,
    PALE,
    RED,
    Axis,
    Band,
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

_STYLES = {"separate": (GREEN, "o"), "undecided": (ORANGE, "^"), "connected": (RED, "s")}
_MAX_RATIOS = 15
_MAX_NAME = 14  # letters
_MAX_RATIO = 2  # an interval may have no upper end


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
        What data without the structure gives, with a line for each value.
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
            source, labels = result, [f"{noun} {k + 1}" for k in range(len(result.ratio))]
        else:
            source = pairs[pairs.adjacent].nlargest(_MAX_RATIOS, "ratio")
            names = shorten_all(map(str, [*source.a, *source.b]), _MAX_NAME)
            labels = [f"{a} | {b}" for a, b in zip(names, names[len(source) :], strict=False)]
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
            "name": "Density ratio",
        }
        return cls(ratio, **drawn | options)

    def chart(self) -> Chart:
        values, nulls = np.ravel(self.statistic), np.ravel(self.null_statistics)
        places, limits = -np.arange(len(values), dtype=float), (0.3 - len(values), 0.7)
        marks: list[Mark] = [Rule(0, color=PALE, dash="-")]
        if self.threshold is not None:
            marks.append(
                Band(
                    0, self.threshold, name=f"Within chance, up to {self.threshold:.3g}", color=PALE
                )
            )
        if len(nulls):
            paths = horizontal_segments(nulls, *limits)[..., ::-1]
            name, opacity = "Without the structure", len(nulls) ** -0.5
            marks.append(Lines(paths, name=name, color=RED, dash="--", opacity=opacity))
        if self.intervals is not None:
            paths = horizontal_segments(places, *np.transpose(self.intervals))
            marks.append(Lines(paths, name="Confidence interval", color=INK))
        observed = f"Observed, {values[0]:.3g}" if len(values) == 1 else "Observed"
        for status, rows, color, marker in groups(self.statuses, len(values)):
            name = status.capitalize() or observed
            color, marker = _STYLES.get(status, (color, marker))
            marks.append(
                Dots(values[rows], places[rows], name=name, color=color, marker=marker, area=50)
            )
        ticks = dict(zip(places.tolist(), shorten_all(self.labels, 32), strict=False))
        return Chart(marks, Axis(self.name), Axis("", limits=limits, ticks=ticks))
