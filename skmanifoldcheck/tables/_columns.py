"""A column of cells, parsed into numbers and words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.tables._cells import is_code, is_gap, split_unit, to_number, to_text

MOST_GROUPS = 20
_BLOCK_ROWS = 4096
NO_TEXTS = pd.Series([], index=np.array([], dtype=np.intp), dtype=object)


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

    @property
    def is_empty(self) -> bool:
        return not len(self.texts) and all(
            np.isnan(part).all() for part in (self.numbers[:9], self.numbers)
        )

    def cells(self) -> np.ndarray:
        """The numbers, with any texts among them."""
        if not len(self.texts):
            return self.numbers
        cells = self.numbers.astype(object)
        cells[self.texts.index] = self.texts
        return cells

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


def is_grouping(n_levels: int, n_rows: int) -> bool:
    """Whether so many distinct values sort the rows into a few groups."""
    return 2 <= n_levels <= min(MOST_GROUPS, n_rows / 3)


def parse_cells(cells: pd.Series, decimal: str) -> tuple[Floats, pd.Series, np.ndarray]:
    """One block of one column: its numbers, its texts, and where anything at all is written."""
    if is_any_real_numeric_dtype(cells.dtype):
        numbers = as_numbers(cells)
        return numbers, NO_TEXTS, ~np.isnan(numbers)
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


def without_unit(column: Column, decimal: str) -> Column:
    """Read "3.5 mm" as a number, where most cells carry that unit; "24h" and "48h" stay labels."""
    words = column.words
    if not len(words) or 2 * len(words) < len(column.values):
        return column
    units = Counter(split_unit(word)[1] for word in words.iloc[:1000])
    unit, count = units.most_common(1)[0]
    if not unit or 2 * count <= units.total() or is_grouping(words.nunique(), len(words)):
        return column
    numbers = column.numbers.astype(float)
    parts = map(split_unit, words)
    numbers[words.index] = [to_number(text, decimal) if u == unit else None for text, u in parts]
    texts = column.texts.drop(words.index[~np.isnan(numbers[words.index])])
    return replace(column, numbers=numbers, texts=texts)


def as_numbers(cells: pd.Series) -> np.ndarray:
    """A numeric column, with no copy if NumPy holds it."""
    if isinstance(cells.dtype, np.dtype):
        return cells.to_numpy()
    return cells.to_numpy(dtype=float, na_value=np.nan)


def matrix_of(columns: Sequence[Column]) -> Floats:
    """Filled a block of rows at a time, which keeps the writes in the cache."""
    matrix = np.empty((len(columns[0].numbers) if columns else 0, len(columns)))
    for start in range(0, len(matrix), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        for j, column in enumerate(columns):
            matrix[block, j] = column.numbers[block]
    return matrix
