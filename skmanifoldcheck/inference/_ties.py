"""Undoing rounding, lattices and repeated rows, whose gaps and spikes are no structure."""

import numpy as np
from scipy.spatial import KDTree

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.distances import metric_space

_PROBES = 200  # rows at which the spacing of a table is measured


def spread_ties(X: Floats, rng: np.random.Generator) -> Floats:
    """Rows like those of X, as they might have been before rounding or copying.

    Copies of a row count once, unless the grid is so crowded that rows coincide by chance.
    The result does not depend on the order of the rows.
    """
    distinct, copies = np.unique(X, axis=0, return_counts=True)
    if len(distinct) < 3:
        return distinct
    levels, ranks = zip(*(np.unique(c, return_inverse=True) for c in distinct.T), strict=True)
    # A column of measurements repeats a value only by accident.
    rounded = [j for j, values in enumerate(levels) if len(values) < 0.9 * len(distinct)]
    if not rounded:
        step = _lattice_step(distinct)
        if not step:
            return distinct
    rows = np.arange(len(distinct))
    if copies.max() > 1 and (not rounded or _is_crowded(np.column_stack(ranks))):
        rows = np.repeat(rows, copies // np.gcd.reduce(copies))
    spread = distinct[rows]
    if not rounded:
        return spread + rng.normal(scale=step / 2, size=spread.shape)
    for j in rounded:
        below, above = _reach(levels[j])
        level = ranks[j][rows]
        spread[:, j] += rng.uniform(-below[level], above[level])
    return spread


def _reach(levels: Floats) -> tuple[Floats, Floats]:
    """How far each level extends down and up: halfway to the next, but not into a real gap."""
    if len(levels) == 1:
        return np.zeros(1), np.zeros(1)
    steps = np.pad(np.diff(levels), 1, mode="reflect" if len(levels) > 2 else "edge")
    down, up = steps[:-1], steps[1:]
    down[0], up[-1] = up[0], down[-1]
    return np.minimum(down / 2, up), np.minimum(up / 2, down)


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
