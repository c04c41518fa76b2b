"""Columns whose cells hold more than one value, as embeddings are stored."""

import re
from statistics import mode

import numpy as np
import pandas as pd

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.tables._cells import is_gap

_WRITTEN = re.compile(r"\s*(?:array\(|tensor\()?[\[{(]\s*([-+]?[\d.][^\]})]*[\s,][^\]})]*)[\]})]")


def is_nested(cells: pd.Series) -> bool:
    """Whether any cell is a list, an array, a mapping or the like."""
    return cells.dtype.kind == "O" and not all(map(pd.api.types.is_hashable, cells))


def vectors_in(cells: pd.Series) -> Floats | None:
    """The cells as the rows of a matrix, if they are lists of numbers or spell such lists."""
    if cells.dtype.kind != "O" or isinstance(cells.dtype, pd.CategoricalDtype):
        return None
    first = next((cell for cell in cells if not _is_blank(cell)), None)
    if _vector(first) is None:
        if isinstance(first, str) and _WRITTEN.match(first) and "..." in first:
            raise ValueError(
                f"The vectors in column {cells.name!r} were shortened with '...' when they were "
                "saved; save them again as lists, or leave the column out with --exclude."
            )
        return None
    vectors = {row: _vector(cell) for row, cell in enumerate(cells) if not _is_blank(cell)}
    lengths = {row: 0 if vector is None else len(vector) for row, vector in vectors.items()}
    length = mode(lengths.values())
    odd = [row for row in lengths if lengths[row] != length]
    if not length or 10 * len(odd) > len(lengths):  # lists of tokens or tags
        return None
    if odd:
        raise ValueError(
            f"Row {cells.index[odd[0]]} of column {cells.name!r} is no vector of {length} numbers, "
            "as the others are; correct that cell, or leave the column out with --exclude."
        )
    matrix = np.full((len(cells), length), np.nan)
    for row, vector in vectors.items():
        matrix[row] = vector
    return matrix


def _is_blank(cell: object) -> bool:
    if isinstance(cell, str):
        return len(cell) < 20 and is_gap(cell.strip())
    return pd.api.types.is_scalar(cell) and pd.isna(cell)


def _vector(cell: object) -> np.ndarray | None:
    try:
        if isinstance(cell, str):
            match = _WRITTEN.match(cell)
            return match and np.array(match[1].replace(",", " ").split(), dtype=float)
        vector = np.asarray(cell)
    except ValueError:
        return None
    return vector if vector.ndim == 1 and len(vector) and vector.dtype.kind in "iuf" else None
