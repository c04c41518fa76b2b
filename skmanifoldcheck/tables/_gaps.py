"""Finding gaps, and leaving out the rows or columns that hold them."""

import numpy as np
import pandas as pd

from skmanifoldcheck._rows import wild_radii
from skmanifoldcheck._words import counted, listed, named_row
from skmanifoldcheck.tables._measurements import Measurements

_CHEAP_SHARE = 0.05  # of the rows, whose loss is better than any guess
_GAPPY_SHARE = 0.2  # of a column
_FILL_VALUE = 1e15  # such as 1e20 or 9.97e36 stand for "missing", if the rest is far smaller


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
            f"To keep the rows, columns with many gaps were set aside: {listed(names, 5)}. "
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
        names = table.row_names[table.rows[lost]]
        which = listed((named_row(table.row_noun, name) for name in names), 5)
        verb = "was" if lost.sum() == 1 else "were"
        table.steps.append(f"{counted(lost.sum(), 'row')} {verb} left out {why}: {which}.")
        table.keep_rows(~lost)
