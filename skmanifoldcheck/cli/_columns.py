"""From a grid of cells to columns of numbers and words, without empty rows, totals or footnotes."""

import re
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype
from tqdm import tqdm

from skmanifoldcheck._validation import Floats, Indices, check_size
from skmanifoldcheck.cli._cells import is_code, is_gap, split_unit, to_number, to_text
from skmanifoldcheck.cli._files import Grid

MAX_CELLS = 500_000_000
_WAY_OUT = "give it a sample of the rows"
MOST_GROUPS = 20
_FOOTER_ROWS = 10
_NAME = re.compile(r"[\w.-]*")
_SUMMARY = re.compile(r"(grand )?(totals?|mean|average|median|sum)( \W.*|\W)?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Column:
    """``numbers`` is NaN at gaps and words; ``texts`` has the words and codes, by position."""

    name: str
    numbers: Floats
    texts: pd.Series

    @cached_property
    def words(self) -> pd.Series:
        return (
            self.texts[np.isnan(self.numbers[self.texts.index])] if len(self.texts) else self.texts
        )

    @property
    def values(self) -> Floats:
        return self.numbers[~np.isnan(self.numbers)]

    def spelled(self) -> pd.Series:
        """Every cell as text, and None at a gap."""
        codes, numbers = pd.factorize(self.numbers)
        cells = np.array([*map(to_text, numbers), None], dtype=object)[codes]
        cells[self.texts.index] = self.texts
        return pd.Series(cells, dtype=object)

    def take(self, rows: Indices) -> "Column":
        """Only those rows, given in rising order."""
        if len(rows) == len(self.numbers):
            return self
        texts = self.texts
        if len(texts):
            texts = texts[texts.index.isin(rows)]
            texts = texts.set_axis(np.searchsorted(rows, texts.index))
        return Column(self.name, self.numbers[rows], texts)


@dataclass(frozen=True)
class Sheet:
    """Columns of equal length, and the file's own number for each row."""

    columns: list[Column]
    row_numbers: Indices
    notes: list[str]

    def take(self, rows: Indices) -> "Sheet":
        return Sheet([c.take(rows) for c in self.columns], self.row_numbers[rows], self.notes)


_NO_TEXTS = pd.Series([], index=np.array([], dtype=np.intp), dtype=object)


class _Growing:
    """A column while it is read. Its numbers grow in place, so they are never held twice."""

    def __init__(self, name: str) -> None:
        self._name, self._numbers = name, array("d")
        self._texts: list[pd.Series] = []

    def extend(self, numbers: Floats, texts: pd.Series) -> None:
        if len(texts):
            self._texts.append(texts.set_axis(texts.index + len(self._numbers)))
        self._numbers.frombytes(numbers.tobytes())

    def finish(self) -> Column:
        texts = pd.concat(self._texts) if self._texts else _NO_TEXTS
        return Column(self._name, np.frombuffer(self._numbers), texts)


def read_sheet(grid: Grid) -> Sheet:
    """Parse every cell once."""
    columns, filled = _read_blocks(grid)
    if not filled.any():
        raise ValueError("The table has no rows below its header; check that it was saved in full.")
    sheet = Sheet(columns, np.arange(len(filled)) + grid.first_row, grid.notes)
    if grid.handmade:
        sheet = _without_footer(sheet.take(np.flatnonzero(filled)))
    return replace(sheet, columns=[_without_unit(c, grid.decimal) for c in sheet.columns])


def _read_blocks(grid: Grid) -> tuple[list[Column], np.ndarray]:
    """The columns, and which rows have anything written in them."""
    growing = [_Growing(name) for name in grid.names]
    filled = np.zeros(0, dtype=bool)
    for block in tqdm(grid.blocks, "Reading", unit=" blocks", delay=1, leave=False, disable=None):
        start = len(filled)
        filled = np.pad(filled, (0, len(block)))
        check_size(len(filled) * len(growing), MAX_CELLS, "The command", _WAY_OUT, unit="cells")
        if block.shape[1] != len(growing) and not grid.handmade:
            raise ValueError("The vectors in a column differ in length; make them all equal.")
        for column, (_, cells) in zip_longest(growing, block.items()):
            numbers, texts, present = _parse(cells, grid.decimal)
            filled[start:] |= present
            if column is not None:
                column.extend(numbers, texts)
            elif present.any():
                raise overflow(grid.first_row + start + int(present.argmax()))
    return [column.finish() for column in growing], filled


def is_grouping(n_levels: int, n_rows: int) -> bool:
    """Whether so many distinct values sort the rows into a few groups."""
    return 2 <= n_levels <= min(MOST_GROUPS, n_rows / 3)


def overflow(row: int) -> ValueError:
    return ValueError(
        f"Row {row} has more cells than the header has names; "
        "mend that row, or give the right --separator or --header-row."
    )


def _parse(cells: pd.Series, decimal: str) -> tuple[Floats, pd.Series, np.ndarray]:
    """One block of one column: its numbers, its texts, and where anything at all is written."""
    if is_any_real_numeric_dtype(cells.dtype):
        numbers = cells.to_numpy(dtype=float, na_value=np.nan)
        return numbers, _NO_TEXTS, ~np.isnan(numbers)
    codes, distinct = pd.factorize(cells.to_numpy(dtype=object))
    readings = [*(_read(cell, decimal) for cell in distinct), (None, "")]  # code -1 is a blank
    numbers = np.array([number for number, _ in readings], dtype=float)[codes]
    texts = np.array([text for _, text in readings], dtype=object)[codes]
    present = ~np.isnan(numbers) | (texts != "")
    kept = np.flatnonzero(np.array([not is_gap(text) for _, text in readings])[codes])
    return numbers, pd.Series(texts[kept], index=kept, dtype=object), present


def _read(cell: object, decimal: str) -> tuple[float | None, str]:
    number = to_number(cell, decimal)
    return number, to_text(cell) if number is None or is_code(cell) else ""


def _without_unit(column: Column, decimal: str) -> Column:
    """Read "3.5 mm" as a number, where most cells carry that unit; "24h" and "48h" stay labels."""
    words = column.words
    if not len(words) or 2 * len(words) < len(column.values):
        return column
    units = Counter(split_unit(word)[1] for word in words.iloc[:1000])
    unit, count = units.most_common(1)[0]
    if not unit or 2 * count <= units.total() or is_grouping(words.nunique(), len(words)):
        return column
    numbers = column.numbers.copy()
    parts = map(split_unit, words)
    numbers[words.index] = [to_number(text, decimal) if u == unit else None for text, u in parts]
    return replace(column, numbers=numbers)


def _without_footer(sheet: Sheet) -> Sheet:
    """Drop footnotes, and everything from a row of totals or means on."""
    n_rows = end = len(sheet.row_numbers)
    tail = range(max(n_rows - _FOOTER_ROWS, n_rows // 2 + 1), n_rows)
    wordy = [column.words for column in sheet.columns if len(column.words)]
    for row in reversed(tail):
        word = _own_word(wordy, row)
        is_last = row == end - 1
        is_note = is_last and not _NAME.fullmatch(word) and _has_no_number(sheet.columns, row)
        if is_note or _SUMMARY.fullmatch(word) or (is_last and _is_sum(sheet.columns, row)):
            end = row
    if end == n_rows:
        return sheet
    note = f"Rows from {sheet.row_numbers[end]} on were taken for totals or notes and skipped."
    return replace(sheet.take(np.arange(end)), notes=[*sheet.notes, note])


def _own_word(wordy: Sequence[pd.Series], row: int) -> str:
    """The row's first word, unless it recurs, as a label does: "average" beside "poor"."""
    words = next((words for words in wordy if row in words.index), None)
    return "" if words is None or (words == words[row]).sum() > 1 else words[row]


def _has_no_number(columns: Sequence[Column], row: int) -> bool:
    return all(np.isnan(column.numbers[row]) for column in columns)


def _is_sum(columns: Sequence[Column], row: int) -> bool:
    """Whether most of the row's numbers, and at least two, are the sums of those above."""
    sums = np.array([[c.numbers[row], np.nansum(c.numbers[:row])] for c in columns]).T
    with np.errstate(invalid="ignore"):
        matches = ((sums[0] != 0) & (np.abs(sums[0] - sums[1]) < 1e-3 * np.abs(sums[1]))).sum()
    return bool(row >= 5 and matches >= 2 and 2 * matches > (~np.isnan(sums[0])).sum())
