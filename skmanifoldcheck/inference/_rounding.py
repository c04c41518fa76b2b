"""Undoing rounding, whose gaps and spikes are no structure."""

import numpy as np
from scipy.ndimage import grey_closing
from scipy.spatial import KDTree

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import metric_space

MIN_ROWS = 8  # fewer rows than this are outliers: no cluster, and no pile at one value
_N_PROBES = 200  # rows at which the spacing of a table is measured


def unround(distinct: Floats, copies: Indices, rng: np.random.Generator) -> tuple[Floats, Indices]:
    """Rows as they might have been before rounding, and the distinct row that each comes from.

    The distinct rows are in random order. Their copies count once, unless the grid is so crowded
    that rows coincide by chance, or copies are nearly all that the table has.
    """
    rows = np.arange(len(distinct))
    if len(distinct) < 2:
        return distinct, rows
    known = distinct[: _N_PROBES**2]
    levels = [np.unique(column) for column in known.T]
    # Unrounded values recur neither in different rows nor, as a rule, ten times over.
    enough = max(0.9 * len(known), 0.1 * copies[: len(known)].sum())
    rounded = [j for j, values in enumerate(levels) if 1 < len(values) < enough]
    step = 0.0 if rounded else _lattice_step(known)
    if copies.max() > 1 and (step or (rounded and _is_crowded(known, levels))):
        rows = rng.permutation(np.repeat(rows, copies))
        distinct = distinct[rows]
    if step:
        return distinct + rng.normal(scale=step / 2, size=distinct.shape), rows
    spread = distinct.copy() if rounded else distinct
    resolutions = np.array([np.median(np.diff(v)) if len(v) > 1 else 0 for v in levels])
    for j in rounded:
        spread[:, j] = _spread(distinct[:, j], np.delete(resolutions, j).max(initial=0), rng)
    return spread, rows


def _spread(column: Floats, other_step: float, rng: np.random.Generator) -> Floats:
    """Each value drawn evenly from the interval that its level stands for."""
    levels, level, counts = np.unique(column, return_inverse=True, return_counts=True)
    steps = np.diff(levels)
    # A level reaches halfway to the next, but no further than the step on its other side, lest it
    # fill a real gap. Two levels show no grid of their own, and borrow that of the other columns.
    first, last = steps[[0, -1]] if len(steps) > 1 else (2 * other_step or 1e-6 * steps[0],) * 2
    down, up = np.r_[first, steps], np.r_[steps, last]
    below, above = np.minimum(down / 2, up), np.minimum(up / 2, down)
    # A pile at the lowest level, like the zero of log counts, stands for all below the next.
    if counts[0] >= MIN_ROWS and len(steps) > 1:
        above[0] = steps[0] - below[1]
    widths = below + above
    # A dip of one or two levels is an answer that people avoid, and its levels are narrowed.
    due = grey_closing(np.pad(counts / widths.clip(1e-300), 2), size=3)[2:-2] * widths
    lost = np.where(due >= MIN_ROWS, widths * (1 - counts / due.clip(1)), 0)
    starts = levels - below - (lost.cumsum() - lost)
    starts += counts @ (lost.cumsum() - lost / 2) / len(column)
    return starts[level] + (widths - lost)[level] * rng.random(len(column))


def _is_crowded(distinct: Floats, levels: list[Floats]) -> bool:
    """Whether most rows have another within one level in every column."""
    if len(distinct) < MIN_ROWS:
        return True
    ranks = np.column_stack([*map(np.searchsorted, levels, distinct.T)])
    gaps = KDTree(ranks).query(ranks[:_N_PROBES], k=[2], p=np.inf, distance_upper_bound=1.5)[0]
    return bool(np.isfinite(gaps).mean() > 0.5)


def _lattice_step(distinct: Floats) -> float:
    """The distance at which most rows have three neighbours, as on a turned grid; or else 0.

    Even steps along a curve give two, and stay as they are: blurred, they would hide its gaps.
    """
    if len(distinct) < MIN_ROWS:
        return 0.0
    gaps = metric_space(distinct).query(distinct[:_N_PROBES], 4).distances[:, 1:]
    step = float(np.median(gaps[:, 0]))
    on_grid = np.isclose(gaps[:, 0], step, rtol=1e-4, atol=0) & (gaps[:, 2] < 1.5 * step)
    return step if on_grid.mean() > 0.5 else 0.0
