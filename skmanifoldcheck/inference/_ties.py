"""Undoing rounding, lattices and repeated rows, whose gaps and spikes are no structure."""

import numpy as np
from scipy.spatial import KDTree

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import metric_space

_PROBES = 200  # rows at which the spacing of a table is measured


def spread_ties(X: Floats, rng: np.random.Generator) -> tuple[Floats, Indices]:
    """Rows as they might have been before rounding or copying, and the rows of X they stand for.

    Copies of a row count once, unless the grid is so crowded that rows coincide by chance.
    The result does not depend on the order of the rows.
    """
    spans = np.ptp(X, axis=0)
    keys = np.rint((X - X.min(axis=0)) / np.where(spans, spans, 1) * 2**36)  # blind to round-off
    _, first, copies = np.unique(keys, axis=0, return_index=True, return_counts=True)
    distinct = X[first]
    if len(distinct) < 3:
        return distinct, first
    columns = [np.unique(column, return_inverse=True) for column in distinct.T]
    levels, ranks = zip(*columns, strict=True)
    # Unrounded values recur neither in different rows nor, as a rule, ten times over.
    enough = max(0.9 * len(distinct), 0.1 * len(X))
    rounded = [j for j, values in enumerate(levels) if len(values) < enough]
    if not rounded:
        step = _lattice_step(distinct)
        if not step:
            return distinct, first
    rows = np.arange(len(distinct))
    if copies.max() > 1 and (not rounded or _is_crowded(np.column_stack(ranks))):
        rows = np.repeat(rows, copies // np.gcd.reduce(copies))
    spread = distinct[rows]
    if not rounded:
        return spread + rng.normal(scale=step / 2, size=spread.shape), first[rows]
    for j in rounded:
        level = ranks[j][rows]
        below, above = _reach(levels[j], np.bincount(level))
        spread[:, j] += rng.uniform(-below[level], above[level])
    return spread, first[rows]


def _reach(levels: Floats, counts: Indices) -> tuple[Floats, Floats]:
    """How far each level extends down and up: halfway to the next, but not into a real gap."""
    if len(levels) == 1:
        return np.zeros(1), np.zeros(1)
    steps = np.diff(levels)
    down, up = np.r_[steps[0], steps], np.r_[steps, steps[-1]]
    below, above = np.minimum(down / 2, up), np.minimum(up / 2, down)
    # A repeated lowest level, like the zero of log counts, stands for all below the next.
    if counts[0] > 1:
        above[0] = steps[0] - below[1]
    return below, above


def _is_crowded(ranks: np.ndarray) -> bool:
    """Whether most rows have another within one level in every column."""
    probes = ranks[:: -(-len(ranks) // _PROBES)]
    gaps = KDTree(ranks).query(probes, k=[2], p=np.inf, distance_upper_bound=1.5)[0]
    return bool(np.isfinite(gaps).mean() > 0.5)


def _lattice_step(distinct: Floats) -> float:
    """The distance at which most rows have their nearest neighbour, or 0 if there is none."""
    probes = distinct[:: -(-len(distinct) // _PROBES)]
    gaps = metric_space(distinct).query(probes, 2).distances[:, 1]
    step = float(np.median(gaps))
    return step if np.isclose(gaps, step, rtol=1e-4, atol=0).mean() > 0.5 else 0.0
