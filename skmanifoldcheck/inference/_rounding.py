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
        values, level, counts = np.unique(distinct[:, j], return_inverse=True, return_counts=True)
        if len(values) > 2:
            starts, widths = _intervals(values, counts)
        else:
            # Two levels show no grid, so the other columns say whether they are coarse answers.
            # If so they overlap, lest the columns that go with them turn their step into a valley.
            grid = np.delete(resolutions, j).max() if len(known) > 2 else 0.0
            reach = np.clip(2 * grid, 1e-6 * np.ptp(values), np.ptp(values))
            starts, widths = values - reach, np.full(2, 2 * reach)
        spread[:, j] = starts[level] + widths[level] * rng.random(len(level))
    return spread, rows


def _intervals(levels: Floats, counts: Indices) -> tuple[Floats, Floats]:
    """The start and width of the interval that each level of a column stands for."""
    steps = np.diff(levels)
    # A level reaches halfway to the next, but no further than the step on its other side, lest it
    # fill a real gap.
    down, up = np.r_[steps[0], steps], np.r_[steps, steps[-1]]
    below, above = np.minimum(down / 2, up), np.minimum(up / 2, down)
    # A pile at the lowest level, like the zero of log counts, stands for all below the next.
    if counts[0] >= MIN_ROWS:
        above[0] = steps[0] - below[1]
    widths = below + above
    # A dip of one or two levels is an answer that people avoid, and its levels are narrowed.
    due = grey_closing(np.pad(counts / widths.clip(1e-300), 2), size=3)[2:-2] * widths
    lost = np.where(due >= MIN_ROWS, widths * (1 - counts / due.clip(1)), 0)
    starts = levels - below - (lost.cumsum() - lost)
    return starts + np.average(lost.cumsum() - lost / 2, weights=counts), widths - lost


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
