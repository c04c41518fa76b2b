"""Finding the column names, and the first row of data, in the top rows of a sheet."""

from collections.abc import Sequence
from itertools import zip_longest
from statistics import mode
from typing import NamedTuple

import numpy as np

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.tables._cells import any_number, is_gap, split_unit, to_text

_COLUMNS_SEEN = 60
Row = Sequence[object]


class Layout(NamedTuple):
    """Positions from 0 of the header, if there is one, and of the first row of data."""

    header: int | None
    start: int


def find_layout(head: Sequence[Row], header_row: int | None) -> Layout:
    """The header is the fullest row of words over the number columns, above the data.

    ``header_row`` overrides the search: it counts from 1, and 0 means that there is none.
    """
    if header_row is not None:
        if header_row > len(head):
            raise ValueError(f"--header-row must be one of the first {len(head)} rows.")
        return Layout(header_row - 1 if header_row else None, header_row)
    columns = [[to_text(cell) for cell in column] for column in top_of_columns(head)]
    texts = np.array(columns, dtype=object).T
    numbers = np.array([_numbers(column) for column in columns], dtype=float).T
    is_word = np.isnan(numbers) & ~np.vectorize(is_gap)(texts)
    numeric = _number_columns(~np.isnan(numbers), is_word)
    if not numeric.any():
        header = int(is_word.sum(axis=1).argmax())
        return Layout(header, header + 1)

    n_words = is_word.sum(axis=1)
    numbers, is_word, written = numbers[:, numeric], is_word[:, numeric], texts[:, numeric]
    is_number = ~np.isnan(numbers)
    wordy = is_word.any(axis=1) & ((~is_number & (written != "")).mean(axis=1) > 0.5)
    if above := np.flatnonzero(wordy[: _first_run(_is_rich(is_number))]).tolist():
        return Layout(max(above, key=lambda row: len(set(texts[row]) - {""})), above[-1] + 1)
    first = int((_is_rich(is_number) | (is_number.any(axis=1) & ~is_word.any(axis=1))).argmax())
    if _is_scale(written[first], numbers[first], numbers[first + 1 :]):
        return Layout(first, first + 1)
    if first and n_words[first - 1] > 1 and is_word[first - 1].any():  # names, but too few of them
        return Layout(first - 1, first)
    return Layout(None, first)


def top_of_columns(rows: Sequence[Row]) -> list[Row]:
    """The first few columns of the rows: enough to tell their kind, however wide the table."""
    return list(zip_longest(*(row[:_COLUMNS_SEEN] for row in rows), fillvalue=""))


def _numbers(texts: Sequence[str]) -> list[float | None]:
    """A column's numbers. "24h" is one among others in hours, and a name above plain ones."""
    parts = [split_unit(text) for text in texts]
    numbers = [(any_number(text), unit) for text, unit in parts]
    units = [unit for number, unit in numbers if number is not None]
    usual = mode(units[::-1]) if units else ""
    return [number if unit == usual else None for number, unit in numbers]


def _number_columns(is_number: np.ndarray, is_word: np.ndarray) -> np.ndarray:
    """The columns that hold more numbers than words, in the rows richest in numbers."""
    rich = _is_rich(is_number)
    return is_number[rich].sum(axis=0) > is_word[rich].sum(axis=0)


def _is_rich(is_number: np.ndarray) -> np.ndarray:
    counts = is_number.sum(axis=1)
    return 2 * counts > counts.max()


def _first_run(rich: np.ndarray) -> int:
    """Where three rows in a run are rich in numbers: a line of export details may be so too."""
    runs = rich[:-2] & rich[1:-1] & rich[2:]
    return int(runs.argmax() if runs.any() else rich.argmax())


def _is_scale(texts: np.ndarray, top: Floats, below: Floats) -> bool:
    """Whether a top row of numbers names the columns, as years, wavelengths or 0 1 2 do."""
    known = ~np.isnan(top)
    has_words = not all(map(is_gap, texts[~known]))
    texts, top, below = texts[known], top[known], below[:, known]
    if len(below) < 2 or len(top) < 2:
        return False
    steps = np.diff(top)
    ordered = (steps > 0).all() or (steps < 0).all()
    even = ordered and np.allclose(steps, steps[0]) and not np.allclose(np.diff(below[0]), steps)
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    far = ((top < 2 * low - high) | (top > 2 * high - low)).mean() > 0.5
    whole = all(text.isdigit() for text in texts) and len(set(top)) == len(top)
    over_fractions = whole and (below != np.round(below)).mean() > 0.5
    return bool(
        (ordered and has_words)
        or (ordered and len(top) > 3 and (even or far))
        or (whole and even and far)
        or (over_fractions and (far or (steps == 1).all()))
        or list(texts) == ["0", "1", "2"]
    )


def column_names(header: Row, body: Sequence[Row]) -> list[str]:
    """One name for each column, empty where the header gives none."""
    names = [to_text(cell) for cell in header]
    if names:  # numpy writes its header as a comment
        names = names[1:] if names[0] == "#" and _lengths(body) == {len(names) - 1} else names
        names[0] = names[0].removeprefix("# ") if names[0].count(" ") == 1 else names[0]
        if _lengths(body) == {len(names) + 1} and _starts_with_row_names(body):
            return ["", *names]
        return names
    return [""] * max(_lengths(body), default=0)


def _lengths(rows: Sequence[Row]) -> set[int]:
    return {len(row) for row in rows if len(row) > 1 or (row and to_text(row[0]))}


def _starts_with_row_names(body: Sequence[Row]) -> bool:
    """R leaves the column of row names out of the header."""
    rows = [row for row in body if len(row) > 1]
    return any(row[-1] != "" for row in rows) and len({row[0] for row in rows}) == len(rows)
