"""Persistence diagrams and barcodes."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skmanifoldcheck.plotting._display import EstimatorDisplay
from skmanifoldcheck.plotting.charts import (
    COLORS,
    GREY,
    INK,
    Axis,
    Chart,
    Dots,
    Line,
    Lines,
    Mark,
    Rule,
    group_style,
    horizontal_segments,
)

_FEATURES = {0: "Pieces (H0)", 1: "Loops (H1)", 2: "Voids (H2)"}


@dataclass(eq=False, repr=False)
class _BarsDisplay(EstimatorDisplay):
    diagrams: Sequence[NDArray]
    _: KW_ONLY
    max_bars: int

    @classmethod
    def _read(cls, estimator: Any) -> dict[str, Any]:
        return {"diagrams": estimator.diagrams_}

    def _longest_bars(self) -> tuple[list[NDArray], float]:
        """Return each degree's longest bars, and the scale at which endless ones are cut."""
        diagrams = [np.asarray(bars, dtype=float).reshape(-1, 2) for bars in self.diagrams]
        ends = np.concatenate(diagrams)
        cut = 1.1 * (ends[np.isfinite(ends)].max(initial=0) or 1.0)
        longest = [bars[np.argsort(bars[:, 0] - bars[:, 1])[: self.max_bars]] for bars in diagrams]
        return [np.minimum(bars, cut) for bars in longest], cut

    def _name(self, degree: int) -> str:
        total = len(self.diagrams[degree])
        cut = f", {self.max_bars:,} of {total:,}" if total > self.max_bars else ""
        return _FEATURES.get(degree, f"H{degree}") + cut


@dataclass(eq=False, repr=False)
class PersistenceDiagramDisplay(_BarsDisplay):
    """The distance at which each piece, loop and void appears, against where it vanishes.

    Points far above the diagonal last long. That alone does not make them real:
    see :func:`~skmanifoldcheck.inference.loop_test`.
    `from_estimator` takes a :class:`~skmanifoldcheck.RipsPersistence`.

    Parameters
    ----------
    diagrams : sequence of ndarray of shape (n_bars, 2)
        Births and deaths for each degree from 0.
    max_bars : int, default=2000
        The most points drawn for one degree. The longest-lived are kept.

    Examples
    --------
    >>> from skmanifoldcheck.plotting import PersistenceDiagramDisplay
    >>> diagrams = [[[0, 0.2], [0, float("inf")]], [[0.3, 1.7]]]
    >>> list(PersistenceDiagramDisplay(diagrams).plot().artists_)
    ['Pieces (H0)', 'Loops (H1)', 'Never vanishes']
    """

    _: KW_ONLY
    max_bars: int = 2000

    def chart(self) -> Chart:
        diagrams, cut = self._longest_bars()
        marks: list[Mark] = [Line([0, cut], [0, cut], color=GREY, width=1)]
        for degree, bars in enumerate(diagrams):
            color, marker = group_style(degree)
            marks.append(
                Dots(*bars.T, name=self._name(degree), color=color, marker=marker, area=18)
            )
        marks.append(Rule(cut, axis="y", name="Never vanishes", color=INK, dash=":", width=1))
        return Chart(
            marks, Axis("Distance at which it appears"), Axis("Distance at which it vanishes")
        )


@dataclass(eq=False, repr=False)
class BarcodeDisplay(_BarsDisplay):
    """One bar for each piece, loop and void, over the distances at which it exists.

    `from_estimator` takes a :class:`~skmanifoldcheck.RipsPersistence`.

    Parameters
    ----------
    diagrams : sequence of ndarray of shape (n_bars, 2)
        Births and deaths for each degree from 0.
    max_bars : int, default=20
        The most bars drawn for one degree. The longest are kept.

    Examples
    --------
    >>> from skmanifoldcheck.plotting import BarcodeDisplay
    >>> diagrams = [[[0, 0.2], [0, float("inf")]], [[0.3, 1.7]]]
    >>> list(BarcodeDisplay(diagrams, max_bars=1).plot().artists_)
    ['Pieces (H0), 1 of 2', 'Loops (H1)', 'Never vanishes']
    """

    _: KW_ONLY
    max_bars: int = 20

    _fills_axes = True

    def chart(self) -> Chart:
        diagrams, cut = self._longest_bars()
        marks: list[Mark] = []
        top = 0
        for degree, bars in enumerate(diagrams):
            paths = horizontal_segments(top - np.arange(len(bars)), *bars.T)
            marks.append(Lines(paths, name=self._name(degree), color=COLORS[degree], width=2))
            top -= len(bars) + 2
        marks.append(Rule(cut, name="Never vanishes", color=INK, dash=":", width=1))
        x = Axis("Distance within which rows are joined")
        return Chart(marks, x, Axis("Longest-lived first", ticks={}))
