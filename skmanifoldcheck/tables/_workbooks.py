"""Spreadsheet workbooks."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from skmanifoldcheck.tables._cells import any_number
from skmanifoldcheck.tables._file import File, Hints
from skmanifoldcheck.tables._header import Row
from skmanifoldcheck.tables._names import pick
from skmanifoldcheck.tables._sheet import HEAD_ROWS, block_rows, read_header, read_sheet
from skmanifoldcheck.tables._triangles import is_triangle, read_triangle


def read_workbook(file: File, hints: Hints) -> pd.DataFrame:
    try:
        with file.open() as stream, CalamineWorkbook.from_filelike(stream) as book:
            name = _sheet_name(file, book, hints.sheet)
            rows = _sheet_rows(file, book, name)
            notes = [f"The sheet {name!r} was read."] * (len(book.sheet_names) > 1)
    except CalamineError as error:
        raise OSError(error) from None
    if hints.header_row is None and is_triangle(rows[:HEAD_ROWS]):
        return read_triangle(rows)
    header = read_header(rows[:HEAD_ROWS], hints)
    size = block_rows(len(rows[0]))
    starts = range(header.first_row - 1, len(rows), size)
    blocks = (pd.DataFrame(rows[start : start + size], dtype=object) for start in starts)
    blocks = (_typed(block) for block in blocks)
    return read_sheet(replace(header, notes=notes + header.notes), blocks, "row")


def _typed(block: pd.DataFrame) -> pd.DataFrame:
    """Columns of plain numbers become arrays; pandas would overflow on some dates and durations."""
    plain = [j for j, cells in block.items() if all(type(cell) is float for cell in cells)]
    return block.astype(dict.fromkeys(plain, float)) if plain else block


def _sheet_rows(
    file: File, book: CalamineWorkbook, name: str, most: int | None = None
) -> list[list[Any]]:
    """The cells, where one that is merged down several rows stands in each of them."""
    merged = []
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    try:
        rows = sheet.to_python(skip_empty_area=False, nrows=most)
    except BaseException as error:  # a panic in calamine is no Exception
        if type(error).__name__ not in ("OverflowError", "PanicException"):
            raise
        rows = _rows_with_impossible_dates(file, name, most)
    for (top, left), (bottom, _) in merged:
        with suppress(IndexError):  # the range lies outside of the cells read
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return rows


def _rows_with_impossible_dates(file: File, name: str, most: int | None) -> list[list[Any]]:
    """openpyxl is slower, but reads a date or duration that is out of range as an error cell."""
    import openpyxl

    with file.open() as stream, warnings.catch_warnings(action="ignore"):
        sheet = openpyxl.load_workbook(stream, data_only=True)[name]
        rows = sheet.iter_rows(max_row=most and min(most, sheet.max_row), values_only=True)
        return [["" if cell is None else cell for cell in row] for row in rows]


def _sheet_name(file: File, book: CalamineWorkbook, wanted: str | None) -> str:
    """The sheet asked for, or the one visible sheet that holds a table of numbers."""
    if wanted is not None:
        return book.sheet_names[pick(wanted, book.sheet_names, "sheet")]
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if len(names) == 1:
        return names[0]
    tables = [n for n in names if _rows_of_numbers(_sheet_rows(file, book, n, HEAD_ROWS)) > 3]
    if len(tables) != 1:
        raise ValueError(
            f"The workbook has {'several sheets' if tables else 'no visible sheet'} of numbers "
            f"({', '.join(tables or book.sheet_names)}); choose one with --sheet."
        )
    return tables[0]


def _rows_of_numbers(head: Sequence[Row]) -> int:
    return sum(sum(any_number(cell) is not None for cell in row) > 1 for row in head)
