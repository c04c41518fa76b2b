"""Gaps: leaving out the rows or columns that hold them, or filling them from similar rows."""

import numpy as np
import pandas as pd

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._rows import distinct_rows, wild_radii
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.tables._measurements import Measurements, counted, listed

_CHEAP_SHARE = 0.05  # of the rows, whose loss is better than any guess
_GAPPY_SHARE = 0.2  # of a column
_FILL_VALUE = 1e15  # such as 1e20 or 9.97e36 stand for "missing", if the rest is far smaller
_N_DRAWN = 3  # nearest rows, among which a donor is drawn
_N_CANDIDATES = 24
_MIN_DONORS = 1000
_MAX_PAIRS = 400_000_000


def mark_gaps(table: Measurements, index: pd.Index) -> bool:
    """Refuse infinities, turn fill values into gaps, and tell whether there is any gap."""
    values = table.values.data if table.is_sparse else table.values
    if not values.size or max(values.max(), -values.min()) < _FILL_VALUE:  # false for NaN
        return False
    if table.is_sparse:
        if (bad := ~np.isfinite(values)).any():
            row = np.searchsorted(table.values.indptr, bad.argmax(), side="right") - 1
            raise ValueError(f"Row {index[row]} of the sparse matrix holds NaN or infinity.")
        return False
    sizes = np.fmax(np.fmax.reduce(values), -np.fmin.reduce(values))
    filled = []
    for j in np.flatnonzero(sizes >= _FILL_VALUE):
        column, name = values[:, j], table.columns[j]
        if np.isinf(sizes[j]):
            raise ValueError(
                f"Row {index[np.isinf(column).argmax()]} of column {name!r} is infinite; correct "
                "that cell, empty it, or leave the column out with --exclude."
            )
        halves = np.nan_to_num(column / 2 - np.nanmedian(column / 2))
        wild = np.flatnonzero(wild_radii(np.abs(halves)) & (np.abs(column) >= _FILL_VALUE))
        filled += [f"{column[i]:.3g} in row {index[i]} of column {name!r}" for i in wild]
        column[wild] = np.nan
    if filled:
        table.steps.append(f"Absurdly large values were taken for gaps: {listed(filled, 3)}.")
    return bool(np.isnan(values.max()))


def drop_gaps(table: Measurements, *, may_drop_columns: bool) -> bool:
    """Leave out what is cheap to lose or too empty to fill; tell whether gaps remain."""
    gaps = np.isnan(table.values)
    shares = gaps.mean(axis=0)
    gappy = shares == 1
    if may_drop_columns:
        gappy |= shares > 0.5
        suspects = gappy | (shares > max(_GAPPY_SHARE, 2 * np.quantile(shares, 0.25)))
        gappy = next((g for g in (suspects, gappy) if (~g).sum() >= 2), shares == 1)
    if gappy.any():
        names = [f"{table.columns[j]} ({shares[j]:.0%})" for j in np.flatnonzero(gappy)]
        table.steps.append(
            f"To keep the rows, columns with many gaps were set aside: {listed(names)}. "
            "To undo: name all that you want with --columns, or columns=."
        )
        table.keep_columns(~gappy, "many gaps")
        gaps = gaps[:, ~gappy]
    counts = np.count_nonzero(gaps, axis=1)
    is_cheap = np.count_nonzero(counts) <= _CHEAP_SHARE * len(counts)
    lost = counts > (0 if is_cheap else gaps.shape[1] / 2)
    leave_out(table, lost, "for a gap" if is_cheap else "for gaps in most columns")
    return bool(counts[~lost].any())


def leave_out(table: Measurements, lost: np.ndarray, why: str) -> None:
    if lost.any():
        names = listed(table.row_names[table.rows[lost]])
        verb = "was" if lost.sum() == 1 else "were"
        table.steps.append(f"{counted(lost.sum(), 'row')} {verb} left out {why}: {names}.")
        table.keep_rows(~lost)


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
    donors = distinct_rows(values, shuffle=True).first[
        : max(_MIN_DONORS, _MAX_PAIRS // len(takers))
    ]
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
            candidates = donors[_nearest(weights.astype(np.float32) @ terms)]
            _copy_from_donors(values, gaps, part, candidates, turns[part])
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
