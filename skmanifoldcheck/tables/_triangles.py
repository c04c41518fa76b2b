"""Distances written as one triangle, in text or a workbook."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.tables._cells import any_number, to_text
from skmanifoldcheck.tables._file import check_cells
from skmanifoldcheck.tables._header import Row

_MIN_STEPS = 3
_BLANKS = frozenset(("", "-", "NA", "NaN", "nan"))


class _Line(NamedTuple):
    first: str
    rest: Floats | None  # None unless they are all numbers


def is_triangle(head: Sequence[Row]) -> bool:
    """Whether most rows are one cell longer than the last, or most are one cell shorter."""
    lengths = [len(cells) for cells in map(_written, head) if cells]
    steps = np.diff(lengths[len(lengths) // 3 :])
    most = max((steps == 1).sum(), (steps == -1).sum())
    return bool(most >= _MIN_STEPS and most > 0.7 * len(steps) and np.ptp(lengths) >= most)


def read_triangle(rows: Iterable[Row]) -> pd.DataFrame:
    """The square matrix, from either triangle, with or without its diagonal and names."""
    lines, lengths = [], []
    for cells in filter(None, map(_written, rows)):
        check_cells(len(cells) ** 2)
        lines.append(_Line(to_text(cells[0]), _numbers(cells[1:])))
        lengths.append(len(cells))
    step = int(np.sign(np.median(np.diff(lengths))))
    while (
        len(lines) > 2 and lengths[-1] - lengths[-2] != step and not _has_values(lines[-1])
    ):  # a footnote
        del lines[-1], lengths[-1]
    start = len(lines) - 1
    while start and lengths[start] - lengths[start - 1] == step and _is_data(lines[start - 1]):
        start -= 1
    names, values = _names_and_values(lines[start:])
    is_upper = step < 0
    if is_upper:  # back to front, it is a lower triangle
        names, values = names[::-1], [row[::-1] for row in values[::-1]]
    values = [row for row in values if len(row)]
    is_whole = all(len(row) == i for i, row in enumerate(values, 1))
    if not is_whole or len(values) < _MIN_STEPS or any(map(_has_values, lines[:start])):
        raise ValueError(
            "The rows form a triangle, but not a whole one of numbers; mend it, or save the "
            "distances as a square table."
        )
    diagonal = {row[-1] for row in values}
    has_diagonal = diagonal in ({0.0}, {1.0}, {100.0})  # the last two are similarities
    size = len(values) + (not has_diagonal)
    square = np.zeros((size, size))
    for i, row in enumerate(values, not has_diagonal):
        square[i, : len(row)] = square[: len(row), i] = row
    if names and len(names) < size:  # the row without distances is named in the header alone
        above = "" if is_upper or not start else lines[start - 1].first
        names = [above or "(unnamed)", *names]
    order = slice(None, None, -1 if is_upper else 1)
    labels = names[-size:][order] or [str(i) for i in range(1, size + 1)]
    return pd.DataFrame(square[order, order], labels, labels, copy=False)


def _written(row: Row) -> list[object]:
    return [
        cell for cell in row if (cell.strip() if isinstance(cell, str) else cell) not in _BLANKS
    ]


def _numbers(cells: Sequence[object]) -> Floats | None:
    try:
        return np.array([str(cell).replace(",", ".") for cell in cells], dtype=float)
    except ValueError:
        return None


def _is_data(line: _Line) -> bool:
    """A header may be numbers too, but they count."""
    return line.rest is not None and not _counts(line.rest)


def _has_values(line: _Line) -> bool:
    return line.rest is not None and len(line.rest) > 1 and _is_data(line)


def _counts(numbers: Floats) -> bool:
    return len(numbers) > _MIN_STEPS and bool((np.diff(numbers) == 1).all())


def _names_and_values(lines: Sequence[_Line]) -> tuple[list[str], list[Floats]]:
    firsts = np.array([any_number(line.first) for line in lines], dtype=float)
    rests = [np.zeros(0) if line.rest is None else line.rest for line in lines]
    are_numbered = len(set(firsts)) == len(firsts) and (np.floor(firsts) == firsts).all()
    if np.isnan(firsts).mean() > 0.5 or _counts(firsts) or (are_numbered and all(map(len, rests))):
        return [line.first for line in lines], rests
    return [], [np.r_[first, rest] for first, rest in zip(firsts, rests, strict=True)]
