"""A table prepared for EM: its rows, the summaries of them, and the model that they allow."""

from typing import NamedTuple

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.mixture._likelihood import Model
from skmanifoldcheck.mixture._observations import (
    Rows,
    binned,
    merge_copies,
    systematic_sample,
    thinned,
    variance_floor,
)
from skmanifoldcheck.mixture._resolution import Resolution

_SHAPE_ROWS = 0.05  # the weight of the prior on shapes; that on masses is one row


class TrainingSet(NamedTuple):
    rows: Rows
    summary: Rows  # what the starts climb on: a few thousand rows, with rounded cells as exact
    model: Model

    @classmethod
    def of(
        cls,
        unit: Floats,
        weights: Floats,
        reg_covar: float,
        *,
        keep_mass: bool,
        learned: bool,
        uniform: bool,
    ) -> "TrainingSet":
        unit, weights = merge_copies(unit, weights)
        chosen, counts = systematic_sample(weights)
        resolution = Resolution.of(
            unit,
            weights,
            (unit[chosen], counts),
            keep_mass=keep_mass,
            learned=learned,
            p_values=uniform,
        )
        rows = Rows.of(resolution.for_density(unit), weights, resolution)
        summary = thinned(rows, chosen, counts) if unit.shape[1] > 1 else binned(rows)
        if resolution.step.any():
            summary = Rows.of(summary.unit, summary.weights, resolution.unrounded())
        floor = variance_floor(summary.statistics, summary.weights, resolution.least_gap, reg_covar)
        n_rows = max(weights.sum(), len(weights))
        means = (summary.statistics @ summary.weights / weights.sum()).reshape(3, -1)
        priors = resolution.shares / n_rows, means * resolution.own_mass * (_SHAPE_ROWS / n_rows)
        return cls(rows, summary, Model(resolution, floor, *priors, uniform))
