"""The null share and false discovery rates of a mixture that was fitted to p-values.

One Beta describes true effects only roughly. So the model gives the shape of each estimate, and
counts of the p-values set its level.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.mixture._beta import Components
from skmanifoldcheck.mixture._likelihood import posterior
from skmanifoldcheck.mixture._observations import Rows

_UPPER_TAIL, _FLAT_TAIL = 0.5, 0.2  # shares of a null's p-values, from the top
_USUAL_RATES = (0.01, 0.25)
_FEWEST_DISCOVERIES = 10


class Null(NamedTuple):
    """The share of null rows, and what a row's density divides to give its local rate."""

    share: float
    density: float

    @classmethod
    def of(cls, components: Components, rows: Rows) -> "Null":
        # A pile on 1, as discrete tests give, is null but no part of the uniform's density.
        pile = float(components.weights @ (1 - components.mass[:, 2].prod(axis=1)))
        density = float(np.clip(_null_density(components, rows, pile), 1e-12, 1 - pile))
        return cls(density + pile, density * _optimism(components, rows, density))


def _null_density(components: Components, rows: Rows, pile: float) -> float:
    """Storey's count of the upper p-values, less what the model says they still fall by."""
    weights, a, b, mass = components

    def mean_density(tail: float) -> float:
        return weights @ np.prod(mass[:, 2] * betainc(b, a, tail ** (1 / a.shape[1])), 1) / tail

    offsets = rows.unit - (1 - _UPPER_TAIL ** (1 / a.shape[1]))
    step = np.maximum(rows.intervals.resolution.step, 1e-12)  # a rounded value may straddle the cut
    above = np.average((offsets / step + 0.5).clip(0, 1).prod(axis=1), weights=rows.weights)
    return (above - pile) / _UPPER_TAIL - (mean_density(_UPPER_TAIL) - mean_density(_FLAT_TAIL))


def _optimism(components: Components, rows: Rows, null_density: float) -> float:
    """The factor on the local rates under which no list at a usual rate is longer than Storey's."""
    largest = np.minimum(np.max(rows.unit + rows.intervals.resolution.step / 2, axis=1), 1)
    order = largest.argsort()
    found = np.cumsum(rows.weights[order])
    counted = null_density * largest[order] ** rows.unit.shape[1] * found[-1] / found
    local = local_rates(posterior(components, rows)[0], null_density)
    stated = np.cumsum((local * rows.weights)[order]) / found
    low, high = _USUAL_RATES
    usual = (counted >= low) & (counted <= high) & (found >= _FEWEST_DISCOVERIES)
    return float(np.max(counted[usual] / np.maximum(stated[usual], low / 10), initial=1))


def local_rates(log_density: Floats, null_density: float) -> Floats:
    return np.exp(np.minimum(np.log(null_density) - log_density, 0))
