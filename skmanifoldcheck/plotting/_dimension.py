"""The dimension at each scale."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skmanifoldcheck.plotting._display import EstimatorDisplay
from skmanifoldcheck.plotting.charts import (
    GREY,
    Axis,
    Chart,
    Dots,
    Line,
    Mark,
    Rule,
)


@dataclass(eq=False, repr=False)
class DimensionDisplay(EstimatorDisplay):
    """The dimension that neighbourhoods of growing size suggest.

    Small ones see noise and large ones see curvature; the dimension is read between.
    `from_estimator` takes a :class:`~skmanifoldcheck.MultiscaleID`.

    Parameters
    ----------
    scales : array-like of shape (n_scales,)
        The rows in a neighbourhood.
    dimensions : array-like of shape (n_scales,)
        The dimension at each scale.
    scale : int, optional
        The scale at which the dimension was read, if there is one.
    dimension : float, optional
        The estimate itself, drawn as a level line.

    Examples
    --------
    >>> from skmanifoldcheck.plotting import DimensionDisplay
    >>> list(DimensionDisplay([10, 20, 40], [5, 1, 2], scale=20).plot().artists_)
    ['Read at 20 rows']
    """

    scales: ArrayLike
    dimensions: ArrayLike
    _: KW_ONLY
    scale: int | None = None
    dimension: float | None = None

    @classmethod
    def _read(cls, estimator: Any) -> dict[str, Any]:
        curve = {"scales": estimator.scales_, "dimensions": estimator.dimensions_}
        return curve | {"scale": estimator.scale_, "dimension": estimator.dimension_}

    def chart(self) -> Chart:
        marks: list[Mark] = [Line(self.scales, self.dimensions), Dots(self.scales, self.dimensions)]
        if self.scale is not None:
            marks.append(Rule(self.scale, name=f"Read at {self.scale:,} rows"))
        if self.dimension is not None:
            name = f"The estimate, {self.dimension:.3g}"
            marks.insert(0, Rule(self.dimension, axis="y", name=name, color=GREY, dash=":"))
        limits = 0, 1.1 * np.max(self.dimensions, initial=self.dimension or 1)
        y = Axis("Dimension seen at that scale", limits=limits, kind="count")
        return Chart(marks, Axis("Rows in a neighbourhood", kind="log"), y)
