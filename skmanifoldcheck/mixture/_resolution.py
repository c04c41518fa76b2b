"""What a recorded value stands for: itself, the interval it was rounded from, or an edge."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from skmanifoldcheck._validation import Floats

Mask = NDArray[np.bool_]

_ROWS_PER_LEVEL = 1.5  # a column with as many is rounded
_MAX_LEVELS = 256  # among more, the density at a level is its interval's mean
# A value was nudged off an edge if it lies this near it, and is isolated or a pile.
_NUDGE, _ISOLATED, _PILE = 0.0101, 10, 3
_SINGLE_PRECISION = 3e-7
_ROWS_FOR_OWN_MASS = 5  # fewer on its edges cannot tell a column's components apart


@dataclass(frozen=True)
class Resolution:
    """Arrays with two rows have one for the lower and one for the upper edge of each column."""

    least_gap: Floats  # between two values of a column
    step: Floats  # the width of the interval that an inner value stands for, or 0
    nudge: Floats  # a value this near an edge lies on it
    reach: Floats  # a value on an edge may come from this far inside
    outermost: Floats  # the inner training values nearest to the edges
    mass: Floats  # the share of the training values on each edge that may have a point mass
    own_mass: Mask  # the columns in which each component has a mass of its own

    @classmethod
    def of(
        cls,
        unit: Floats,
        weights: Floats,
        sample: tuple[Floats, Floats],
        *,
        keep_mass: bool,
        learned: bool,
        p_values: bool,
    ) -> "Resolution":
        """Read the training rows; ``sample`` is some of them, and how often each occurs."""
        nudge = np.zeros((2, unit.shape[1])) if learned else _nudges(unit, *sample, p_values)
        on_edge = _on_edges(unit, nudge)
        rows = np.flatnonzero(on_edge.any(axis=(0, 2)))
        counts = np.maximum(weights[rows], 1) @ on_edge[:, rows]
        mass = weights[rows] @ on_edge[:, rows] / weights.sum() * keep_mass
        if learned:  # every column has a least and a greatest value: only a pile of them is mass
            mass *= counts > 1
        outermost = _outermost(unit, ~(on_edge[0] | on_edge[1]))
        least_gap, n_levels, per_level = _levels(_snapped(sample[0], nudge), sample[1])
        step = least_gap * (per_level >= _ROWS_PER_LEVEL)
        reach = np.where(nudge < step / 2, step / 2, nudge + step / 2)
        if p_values:  # a p-value of 0 is merely too small to write, and is no null's
            mass[0], reach[0] = 0, np.where(reach[0] > 0, reach[0], outermost[0] * (counts[0] > 0))
        own_mass = (np.sum(counts * (mass > 0), axis=0) >= _ROWS_FOR_OWN_MASS) & (len(step) > 1)
        step = step * (n_levels <= _MAX_LEVELS)
        return cls(least_gap, step, nudge, reach, outermost, mass, own_mass)

    @property
    def shares(self) -> Floats:
        """The shares of the lower edge, the upper edge and the inside, as (3, n_columns)."""
        return np.vstack([self.mass, np.maximum(1 - self.mass.sum(axis=0), np.finfo(float).eps)])

    def unrounded(self) -> "Resolution":
        """The same with every value taken as exact, which is quicker and nearly as good."""
        return replace(self, step=0 * self.step, reach=self.reach * (self.mass == 0))

    def count_masses(self, n_components: int) -> int:
        return int(np.sum((self.mass > 0) * np.where(self.own_mass, n_components, 1)))

    def for_density(self, unit: Floats) -> Floats:
        """Values on an edge that has no probability become the nearest training value."""
        return self._moved(unit, (self.mass == 0) & (self.reach == 0))

    def for_membership(self, unit: Floats) -> Floats:
        """So do those whose mass all components share, which would tell them nothing."""
        return self._moved(unit, np.where(self.mass > 0, ~self.own_mass, self.reach == 0))

    def _moved(self, unit: Floats, edges: Mask) -> Floats:
        return _snapped(unit, self.nudge, np.where(edges, self.outermost, [[0], [1]]))


def _on_edges(unit: Floats, nudge: Floats) -> Mask:
    # Stacked in the table's own layout: sums down a few columns are slow in any other.
    return np.stack([unit <= nudge[0], unit >= 1 - nudge[1]])


def _snapped(unit: Floats, nudge: Floats, to: Floats | tuple[int, int] = (0, 1)) -> Floats:
    low, high = _on_edges(unit, nudge)
    if not (low.any() or high.any()):
        return unit
    snapped = np.where(low, to[0], unit)
    np.copyto(snapped, to[1], where=high)
    return snapped


def _outermost(unit: Floats, inside: Mask) -> Floats:
    if not inside.any():
        raise ValueError("All values of X lie on the edges of the support: no shape to fit.")
    lowest, highest = np.where(inside, unit, 1).min(axis=0), (unit * inside).max(axis=0)
    return np.where(inside.any(axis=0), [lowest, highest], 0.5)


def _levels(sample: Floats, counts: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's least gap beyond round-off, its inner levels, and the rows to such a level."""
    ordered = np.sort(sample.T, axis=1)
    gaps = np.diff(ordered, axis=1)
    rises = gaps > 1e-14 * ordered[:, 1:]
    least = gaps.min(axis=1, where=rises, initial=1) * rises.any(axis=1)
    n_levels = 1 + rises.sum(axis=1) - (ordered[:, 0] == 0) - (ordered[:, -1] == 1)
    return least, n_levels, counts @ ((sample > 0) & (sample < 1)) / np.maximum(n_levels, 1)


def _nudges(unit: Floats, sample: Floats, counts: Floats, p_values: bool) -> Floats:
    """How far inside each edge someone has put the values that lay on it, or 0.

    Such a value is the column's extreme, and near the edge. It is either a pile among values
    that are not tied, or far nearer the edge than the next, and repeated, a power of ten or
    the round-off of a scaler.
    """
    extremes = np.array([unit.min(axis=0), 1 - unit.max(axis=0)])
    near = (extremes > 0) & (extremes <= _NUDGE)
    if not near.any():
        return np.zeros_like(extremes)
    distances = np.array([sample, 1 - sample])
    at_extreme = distances <= extremes[:, None]
    copies = counts @ at_extreme
    per_level, tied = np.ones(unit.shape[1]), (near & (copies > 1)).any(axis=0)
    per_level[tied] = _levels(_snapped(sample[:, tied], (extremes * near)[:, tied]), counts)[2]
    pile = (copies >= _PILE * per_level) & ((per_level < _ROWS_PER_LEVEL) | p_values)
    following = distances.min(axis=1, where=~at_extreme, initial=1)
    exponents = np.log10(np.where(near, extremes, 1))
    is_round = np.abs(exponents - exponents.round()) < 1e-4
    is_round_off = (extremes < _SINGLE_PRECISION) & (following > np.sqrt(_SINGLE_PRECISION))
    isolated = (following > _ISOLATED * extremes) & ((copies > 1) | is_round | is_round_off)
    return extremes * (near & (pile | isolated))
