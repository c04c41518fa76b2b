"""Telling a square table of distances from one of measurements."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.tables._columns import Column, matrix_of
from skmanifoldcheck.tables._measurements import Choice
from skmanifoldcheck.tables._names import pick_all
from skmanifoldcheck.tables._prepared import MIN_ROWS

_AS_MEASURED = "give --columns '*' (columns='*' in Python) to take its columns as measurements"
_MIN_TELLING = 10  # rows, below which a diagonal of zeros may be chance


def find_distances(
    columns: Sequence[Column], index: pd.Index, choice: Choice
) -> tuple[list[str], Floats] | None:
    """The columns of a frame that make a square of distances, and that square, if any do."""
    if choice.columns and not choice.is_precomputed:
        return None
    numeric = [column for column in columns if not len(column.words)]
    if choice.columns:
        numeric = [numeric[j] for j in pick_all(choice.columns, [c.name for c in numeric])]
    if 2 * len(numeric) > len(index):
        texts = [column.words for column in columns if len(column.words) == len(index)]
        numeric = _in_row_order(numeric, [index, *texts])
    if len(numeric) == len(index) + 1:  # the first holds the rows' numbers
        numeric = numeric[1:]
    if choice.is_precomputed or (len(numeric) == len(index) and _may_be_distances(numeric)):
        square = as_distances(matrix_of(numeric), told=choice.is_precomputed, strict=True)
        return None if square is None else ([column.name for column in numeric], square)
    return None


def _in_row_order(columns: list[Column], row_names: Sequence[Any]) -> list[Column]:
    """The columns that are named after the rows, by any list of their names; else all."""
    by_name = {column.name: column for column in columns}
    for names in row_names:
        if len(by_name.keys() & set(names)) > max(MIN_ROWS - 1, 0.8 * len(names)):
            if missing := [name for name in names if name not in by_name]:
                raise ValueError(
                    "The columns are named after the rows, as those of distances are, but there "
                    f"is none for {missing[0]!r}; add it, remove that row, or {_AS_MEASURED}."
                )
            return [by_name[name] for name in names]
    return columns


def _may_be_distances(columns: Sequence[Column]) -> bool:
    """A quick look at a corner of a square table, which spares the copy of most."""
    if len(columns) < MIN_ROWS:
        return False
    corner = np.array([column.numbers[:MIN_ROWS] for column in columns[:MIN_ROWS]], dtype=float)
    return not np.nan_to_num(corner.diagonal()).any() or _is_symmetric(corner)


def as_distances(square: Floats, *, told: bool, strict: bool) -> Floats | None:
    """The full matrix, if the table holds distances or the caller has ``told`` that it does.

    With ``strict``, a table that relates its rows to each other in another way is refused.
    """
    if square.shape[0] != square.shape[1]:
        raise ValueError(
            f"A precomputed distance matrix must be square; got {square.shape[0]:,} rows and "
            f"{square.shape[1]:,} columns of numbers."
        )
    is_hollow = not np.nan_to_num(square.diagonal()).any()
    if is_hollow:
        square = _mirrored(square)
    is_symmetric = _is_symmetric(square)
    is_unsigned = is_hollow and not (square < 0).any()
    is_full = 2 * np.count_nonzero(square > 0) > square.size - len(square)
    if told or (is_unsigned and is_symmetric and is_full):
        if not np.isfinite(square).all():
            row, column = np.argwhere(~np.isfinite(square))[0] + 1
            raise ValueError(
                f"The distance from sample {row} to sample {column} is missing, NaN or infinite; "
                "give it, or remove one of the two."
            )
        return square
    if strict and is_symmetric:
        raise ValueError(
            "The table is symmetric, as similarities, correlations or links are, but holds no "
            f"distances; convert it to distances, such as 1 - similarity, or {_AS_MEASURED}."
        )
    if strict and is_unsigned and is_full and len(square) >= _MIN_TELLING:
        raise ValueError(
            "The table is square with zeros on its diagonal, as distances are, but is not "
            f"symmetric; make it so, or {_AS_MEASURED}."
        )
    return None


def _mirrored(square: Floats) -> Floats:
    """A copy in which a triangle that is all blank or zero is filled from the other."""
    below = np.tri(len(square), k=-1, dtype=bool)
    is_written = (square != 0) & ~np.isnan(square)
    if not is_written.T[below].any():
        square = np.where(below, square, square.T)
    elif not is_written[below].any():
        square = np.where(below, square.T, square)
    else:
        square = square.copy()
    np.fill_diagonal(square, 0)
    return square


def _is_symmetric(square: Floats) -> bool:
    parts = (square[:MIN_ROWS, :MIN_ROWS], square)
    return all(np.allclose(p, p.T, rtol=1e-6, atol=0, equal_nan=True) for p in parts)
