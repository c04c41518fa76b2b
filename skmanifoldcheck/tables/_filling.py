"""Filling gaps from similar rows."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._rows import distinct_rows
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck._words import counted
from skmanifoldcheck.tables._measurements import Measurements

_N_DRAWN = 3  # nearest rows, among which a donor is drawn
_N_CANDIDATES = 24
_MAX_SMOOTHED = 50_000  # rows with gaps; each costs a small linear system
_MIN_DONORS = 1000
_TIE, _TINY = 1e-5, 1e-30  # distances that are this close, in proportion or to 0, are equal
_MAX_PAIRS = 400_000_000


def fill_gaps(table: Measurements, standardize: bool) -> None:
    """Give each gap the value of a donor, drawn from the nearest rows that have one.

    This is nearest-neighbour hot-deck imputation. A mean would pile the filled rows up where no
    measured row need lie; a donor's value keeps each column's spread, and the gaps between groups.
    """
    values = table.values
    gaps = np.isnan(values)
    probe = np.ma.masked_invalid(table.probe())
    center = probe.mean(axis=0).filled(0)
    spans = np.abs(probe - center).max(axis=0).filled(0)
    spans[spans == 0] = spans.max() or 1
    unit = spans * ((probe - center) / spans).std(axis=0).filled(0) if standardize else spans.max()
    unit = np.where(unit > 0, unit, spans)
    for block in row_blocks(*values.shape):
        np.copyto(values[block], center, where=gaps[block])

    # Donors and draws go by the rows' contents, so that their order does not matter.
    takers = np.flatnonzero(gaps.any(axis=1))
    limit = max(_MIN_DONORS, _MAX_PAIRS // len(takers))
    first, inverse, _ = distinct_rows(values, shuffle=True)
    rng = np.random.default_rng(0)
    order = rng.permutation(inverse.argsort(kind="stable"))
    # A value is drawn as often as it occurs, but copies of a row with gaps would crowd out donors.
    donors = order[np.isin(order, first) | np.isin(order, takers, invert=True)][:limit]
    # Each row has a run of lots of its own, which decide between equally near donors.
    lots = 1 + _TIE * rng.random(len(values) + len(donors), dtype=np.float32)
    lots, places = sliding_window_view(lots, len(donors)), order.argsort()
    sums = np.einsum("ij,j", values, np.broadcast_to(1 / unit, len(center)))
    turns = np.unique(sums, return_inverse=True)[1] % _N_DRAWN
    # A donor's own gaps blur the distance to it, so those are filled first.
    for rows, unfilled in ((np.intersect1d(donors, takers), gaps[donors]), (takers, False)):
        scaled = (values[donors] - center) / unit
        squares = scaled**2 + unfilled * scaled.var(axis=0)  # as expected, where there is a gap
        terms = np.hstack([scaled, squares]).T.astype(np.float32)
        for block in row_blocks(len(rows), len(donors) + 4 * values.shape[1]):
            part = rows[block]
            known = ~gaps[part]
            weights = np.hstack([-2 * known * (values[part] - center) / unit, known])
            distances = weights.astype(np.float32) @ terms  # less the row's own square
            distances += _TINY
            distances *= lots[places[part]]
            candidates = donors[_nearest(distances)]
            _copy_from_donors(values, gaps, part, candidates, turns[part])
    if len(takers) <= _MAX_SMOOTHED:
        in_order = takers[sums[takers].argsort()]
        _redraw_smoothly(
            values, gaps & _is_continuous(table.probe()), in_order, first[:limit], unit
        )
    table.steps.append(
        f"{counted(gaps.sum(), 'gap')} ({gaps.mean():.1%} of the cells) in "
        f"{counted(len(takers), 'row')} were filled from the most similar rows. "
        "To undo: remove those rows, or leave out columns with --exclude."
    )


def _nearest(distances: np.ndarray) -> Indices:
    count = min(_N_CANDIDATES, distances.shape[1])
    nearest = distances.argpartition(count - 1, axis=1)[:, :count]
    order = np.take_along_axis(distances, nearest, axis=1).argsort(axis=1)
    return np.take_along_axis(nearest, order, axis=1)


def _copy_from_donors(
    values: Floats, gaps: np.ndarray, rows: Indices, candidates: Indices, turns: Indices
) -> None:
    """For each gap, take the candidate whose turn it is among those that have the value."""
    takers, columns = np.nonzero(gaps[rows])
    ranks = np.cumsum(~gaps[candidates[takers], columns[:, None]], axis=1)
    wanted = np.clip(turns[takers] + 1, None, ranks[:, -1])
    chosen = candidates[takers, (ranks >= wanted[:, None]).argmax(axis=1)]
    values[rows[takers], columns] = values[chosen, columns]


def _is_continuous(probe: Floats) -> np.ndarray:
    """Other columns, such as ratings and counts, keep to the values that they have."""
    return (np.diff(np.sort(probe, axis=0), axis=0) > 0).mean(axis=0) > 0.5


def _redraw_smoothly(
    values: Floats, cells: np.ndarray, rows: Indices, donors: Indices, unit: Floats
) -> None:
    """Draw the cells again, from a Gaussian fitted to the nearest rows, given the row's others.

    A row filled from a donor is its near twin, and twins deepen the sample's chance valleys. Here
    a random mixture of the neighbours is moved, by ridge regression, to match the known cells.
    """
    origin = values[donors].mean(axis=0)
    pool = (values[donors] - origin) / unit
    norms = np.einsum("ij,ij->i", pool, pool)
    k = min(_N_CANDIDATES, len(pool) // 8)
    if k < 4:
        return
    rng = np.random.default_rng(0)
    for block in row_blocks(len(rows), len(pool) + k * pool.shape[1]):
        part = rows[block]
        points = (values[part] - origin) / unit
        near = pool[_nearest(norms - 2 * points @ pool.T)[:, :k]]
        middle = near.mean(axis=1)
        near -= middle[:, None]
        known = near * ~cells[part, None]
        gram = known @ known.mT
        gram += np.eye(k) * (0.05 * np.trace(gram, axis1=1, axis2=2)[:, None, None] / k + 1e-300)
        weights = rng.normal(size=(len(part), 1, k)) / np.sqrt(k)
        misfit = (points - middle)[:, None] - weights @ near
        weights += np.linalg.solve(gram, known @ misfit.mT).mT
        drawn = (middle + (weights @ near)[:, 0]) * unit + origin
        values[part] = np.where(cells[part], drawn, values[part])
