"""From a grid of cells to a frame of numbers and words, without empty rows, totals or footnotes."""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd
from tqdm import tqdm

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck._words import listed
from skmanifoldcheck.tables._cells import decimal_mark, to_text
from skmanifoldcheck.tables._columns import NO_TEXTS, Column, parse_cells, without_unit
from skmanifoldcheck.tables._file import Hints, check_cells
from skmanifoldcheck.tables._header import Row, column_names, find_layout, top_of_columns
from skmanifoldcheck.tables._names import distinct_names
from skmanifoldcheck.tables._origin import Origin, with_origin

HEAD_ROWS = 300
_BLOCK_CELLS = 2**21
_FOOTER_ROWS = 10
_NAME = re.compile(r"[\w.-]*")
_SUMMARY = re.compile(r"(grand )?(totals?|mean|average|median|sum)( \W.*|\W)?", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """What the top rows of a sheet announce."""

    names: list[str]
    first_row: int  # of data, as a spreadsheet numbers it
    decimal: str
    notes: list[str]


def read_header(head: Sequence[Row], hints: Hints, separator: str | None = None) -> Header:
    if not any(to_text(cell) for row in head for cell in row):
        raise ValueError("The file holds no table; check that it was saved in full.")
    header, start = find_layout(head, hints.header_row)
    body = head[start:]
    decimal = hints.decimal or decimal_mark(top_of_columns(body), separator)
    notes = ["Commas were read as decimal marks."] * (decimal == ",")
    if header is None and hints.header_row is None:
        notes.append("No header was found, so columns go by number (see --header-row).")
    if any(any(map(to_text, row)) for i, row in enumerate(head[:start]) if i != header):
        where = "" if header is None else f", under the names in row {header + 1}"
        notes.append(f"The data were read from row {start + 1} on{where} (see --header-row).")
    names = column_names([] if header is None else head[header], body)
    return Header(names, start + 1, decimal, notes)


def block_rows(width: int) -> int:
    return max(1000, _BLOCK_CELLS // width)


def read_sheet(header: Header, blocks: Iterable[pd.DataFrame], row_noun: str) -> pd.DataFrame:
    """Parse every cell once. A block may be wider than the header, if rows overflow it."""
    columns, filled = _read_blocks(header, blocks)
    notes = header.notes
    if (repeats := _repeated_headers(columns)).size:
        filled[repeats] = False
        skipped = listed(map(str, repeats + header.first_row), 3)
        notes = [*notes, f"Rows that repeat the header were skipped: {skipped}."]
    if not (rows := np.flatnonzero(filled)).size:
        raise ValueError("The table has no rows below its header; check that it was saved in full.")
    _keep(columns, rows)
    if (end := _footer_start(columns)) < len(rows):
        skipped = f"{len(rows) - end} in all, from {rows[end] + header.first_row} on"
        notes = [*notes, f"Rows at the foot were taken for totals or notes and skipped: {skipped}."]
        rows = rows[:end]
        _keep(columns, np.arange(end))
    used = [j for j, column in enumerate(columns) if column.name or not column.is_empty]
    names = distinct_names({j: columns[j].name for j in used})
    cells = {names[j]: without_unit(columns[j], header.decimal).cells() for j in used}
    frame = pd.DataFrame(cells, pd.Index(rows + header.first_row, name=row_noun), copy=False)
    return with_origin(frame, Origin(notes=notes, decimal=header.decimal))


def _repeated_headers(columns: Sequence[Column]) -> Indices:
    """Rows with every column's own name, as files have that were joined end to end."""
    found = None
    for column in columns:
        if column.name:
            rows = column.texts.index[column.texts == column.name].to_numpy(np.intp)
            found = rows if found is None else np.intersect1d(found, rows)
            if not found.size:
                break
    return np.empty(0, np.intp) if found is None else found


def _keep(columns: list[Column], rows: Indices) -> None:
    """One column at a time, so that the table is never held twice."""
    for j, column in enumerate(columns):
        columns[j] = column.take(rows)


class _Growing:
    """A column while it is read. Its numbers grow in place, so they are never held twice."""

    def __init__(self, name: str) -> None:
        self._name, self._numbers = name, array("d")
        self._texts: list[pd.Series] = []

    def extend(self, numbers: Floats, texts: pd.Series) -> None:
        if len(texts):
            self._texts.append(texts.set_axis(texts.index + len(self._numbers)))
        self._numbers.frombytes(numbers.astype(float, copy=False).tobytes())

    def finish(self) -> Column:
        texts = pd.concat(self._texts) if self._texts else NO_TEXTS
        return Column(self._name, np.frombuffer(self._numbers), texts)


def _read_blocks(header: Header, blocks: Iterable[pd.DataFrame]) -> tuple[list[Column], np.ndarray]:
    """The columns, and which rows have anything written in them."""
    growing = [_Growing(name) for name in header.names]
    filled = np.zeros(0, dtype=bool)
    for block in tqdm(blocks, "Reading", unit=" blocks", delay=1, leave=False, disable=None):
        start = len(filled)
        filled = np.pad(filled, (0, len(block)))
        check_cells(len(filled) * len(growing))
        for column, (_, cells) in zip_longest(growing, block.items()):
            numbers, texts, present = parse_cells(cells, header.decimal)
            filled[start:] |= present
            if column is not None:
                column.extend(numbers, texts)
            elif present.any():
                raise overflow(header.first_row + start + int(present.argmax()))
    return [column.finish() for column in growing], filled


def overflow(row: int) -> ValueError:
    return ValueError(
        f"Row {row} has more cells than the header has names; "
        "mend that row, or give the right --separator or --header-row."
    )


def _footer_start(columns: Sequence[Column]) -> int:
    """Where the footnotes begin, or a row of totals or means."""
    n_rows = end = len(columns[0].numbers)
    tail = range(max(n_rows - _FOOTER_ROWS, n_rows // 2 + 1), n_rows)
    wordy = [column.words for column in columns if len(column.words)]
    for row in reversed(tail):
        word = _own_word(wordy, row)
        is_last = row == end - 1
        is_note = is_last and not _NAME.fullmatch(word) and _has_no_number(columns, row)
        if is_note or _SUMMARY.fullmatch(word) or (is_last and _is_sum(columns, row)):
            end = row
    return end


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
