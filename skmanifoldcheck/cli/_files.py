"""Opening a file of any supported format as named columns, a block of rows at a time."""

import csv
import gzip
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import chardet
import clevercsv
import numpy as np
import pandas as pd
from pyarrow.parquet import ParquetFile
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from skmanifoldcheck.cli._cells import COMMON_GAPS, any_number, decimal_mark, is_code, to_text
from skmanifoldcheck.cli._header import Row, column_names, find_layout, top_of_columns
from skmanifoldcheck.cli._names import pick

_HEAD_ROWS = 300
_BLOCK_CELLS = 2**21
# What spreadsheets commonly save. A table has too few letters to tell rarer encodings apart.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp1250 cp1251 cp1252 cp932 cp949 gb18030"


class Hints(NamedTuple):
    """What the user said about the file; None leaves it to be found."""

    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Grid:
    """The cells below the header. A block may be wider than ``names``, if rows overflow it."""

    names: list[str]
    blocks: Iterable[pd.DataFrame]
    first_row: int = 1  # as a spreadsheet numbers it
    decimal: str = "."
    handmade: bool = False  # it may have empty rows, totals and footnotes
    notes: list[str] = field(default_factory=list)


def open_grid(path: Path, hints: Hints) -> Grid:
    """Choose the reader by how the file begins, since suffixes often mislead."""
    with path.open("rb") as file:
        start = file.read(8)
    reader = next(reader for magic, reader in _READERS.items() if start.startswith(magic))
    return reader(path, hints)


def _block_rows(width: int) -> int:
    return max(1000, _BLOCK_CELLS // width)


def _in_blocks(rows: Sequence[Row] | np.ndarray) -> Iterator[pd.DataFrame]:
    size = _block_rows(len(rows[0])) if len(rows) else 1
    return (pd.DataFrame(rows[start : start + size]) for start in range(0, len(rows), size))


def _under_header(head: Sequence[Row], hints: Hints, separator: str | None = None) -> Grid:
    """The grid that the top rows announce, as yet without its blocks."""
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
    return Grid(names, [], start + 1, decimal, handmade=True, notes=notes)


def _read_text(path: Path, hints: Hints, opener: Callable[..., IO[Any]] = open) -> Grid:
    encoding = hints.encoding or _encoding(opener(path, "rb"))
    text = partial(opener, path, "rt", encoding=encoding, errors="replace")
    with text() as file:
        lines = [line.replace("\0", "") for line in islice(file, _HEAD_ROWS)]
    separator = hints.separator or _separator(lines)
    head = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    grid = _under_header(head, hints, separator)
    body = head[grid.first_row - 1 :]
    width = max([len(grid.names), *map(len, body)]) + 1  # the spare column catches a long row
    codes = [j for j, column in enumerate(top_of_columns(body)) if any(map(is_code, column))]

    def blocks() -> Iterator[pd.DataFrame]:
        with text() as file:
            yield from pd.read_csv(
                file,
                sep=separator,
                skipinitialspace=True,
                skiprows=grid.first_row - 1,
                names=range(width),
                index_col=False,
                dtype=dict.fromkeys(codes, str),
                decimal=grid.decimal,
                # The first column keeps its spelled gaps, which tell such a row from an empty one.
                na_values={j: COMMON_GAPS if j else [""] for j in range(width)},
                keep_default_na=False,
                skip_blank_lines=False,
                low_memory=False,
                chunksize=_block_rows(width),
            )

    return replace(grid, blocks=blocks())


def _encoding(file: IO[bytes]) -> str:
    """Show the detector the top of the file, then the first lines that ASCII does not cover."""
    with file:
        lines = file.readlines(20)
        lines += islice((line for line in file if not line.isascii()), 1000)
    found = chardet.detect(b"".join(lines), include_encodings=_ENCODINGS.split())["encoding"]
    if found is None:
        raise ValueError("The file is no table; give delimited text, a workbook, Parquet or npy.")
    return found


def _separator(lines: list[str]) -> str:
    """Titles and column names hold all kinds of marks, so the lines below them decide."""
    lines = [line for line in lines if line.strip()]
    sample = "".join(line[:2000].rstrip("\n") + "\n" for line in lines[len(lines) // 3 :][:20])
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=list(",;\t| "))
    return (dialect and dialect.delimiter) or "\t"


def _read_workbook(path: Path, hints: Hints) -> Grid:
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        name = _sheet_name(book, hints.sheet)
        rows = _sheet_rows(book, name)
        notes = [f"The sheet {name!r} was read."] * (len(book.sheet_names) > 1)
    grid = _under_header(rows[:_HEAD_ROWS], hints)
    body = rows[grid.first_row - 1 :]
    return replace(grid, blocks=_in_blocks(body), notes=notes + grid.notes)


def _sheet_rows(book: CalamineWorkbook, name: str, most: int | None = None) -> Sequence[Row]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return sheet.to_python(skip_empty_area=False, nrows=most)


def _sheet_name(book: CalamineWorkbook, wanted: str | None) -> str:
    """The sheet asked for, or the one visible sheet that holds a table of numbers."""
    if wanted is not None:
        return book.sheet_names[pick(wanted, book.sheet_names, "sheet")]
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if len(names) == 1:
        return names[0]
    tables = [name for name in names if _rows_of_numbers(_sheet_rows(book, name, _HEAD_ROWS)) > 3]
    if len(tables) != 1:
        raise ValueError(
            f"The workbook has {'several sheets' if tables else 'no visible sheet'} of numbers "
            f"({', '.join(tables or book.sheet_names)}); choose one with --sheet."
        )
    return tables[0]


def _rows_of_numbers(head: Sequence[Row]) -> int:
    return sum(sum(any_number(cell) is not None for cell in row) > 1 for row in head)


def _read_parquet(path: Path, hints: Hints) -> Grid:
    def blocks() -> Iterator[pd.DataFrame]:
        with path.open("rb") as file, ParquetFile(file, pre_buffer=False) as table:
            for batch in table.iter_batches(use_threads=False):
                frame = batch.to_pandas(ignore_metadata=True)
                yield pd.concat([_unpacked(column) for _, column in frame.items()], axis=1)

    return replace(grid_of(next(blocks(), pd.DataFrame())), blocks=blocks())


def _unpacked(column: pd.Series) -> pd.DataFrame:
    """A column of vectors, as embeddings are stored, becomes a column for each entry."""
    if column.dtype != object or not isinstance(next(iter(column.dropna()), None), np.ndarray):
        return column.to_frame()
    vectors = column.dropna()
    entries = pd.DataFrame(vectors.tolist(), index=vectors.index).reindex(column.index)
    return entries.add_prefix(f"{column.name} ")


def _read_array(path: Path, hints: Hints) -> Grid:
    try:
        array = np.load(path, mmap_mode="r")
    except ValueError:
        raise ValueError(
            "The array is cut short or holds objects; save it again as numbers."
        ) from None
    if array.dtype.names:
        return grid_of(pd.DataFrame(array))
    if array.dtype.kind not in "biuf" or array.ndim == 0 or array.size == 0:
        raise ValueError(f"The array is {array.dtype} of shape {array.shape}; save real numbers.")
    rows = array.reshape(len(array), -1)
    blocks = (block.astype(float) for block in _in_blocks(rows))
    notes = [f"Each {array.shape[1:]} array was read as one row."] * (array.ndim > 2)
    return Grid([""] * rows.shape[1], blocks, notes=notes)


def grid_of(frame: pd.DataFrame) -> Grid:
    """The grid of a table that has names and types already."""
    return Grid([to_text(name) for name in frame.columns], [frame])


_READERS: dict[bytes, Callable[[Path, Hints], Grid]] = {
    b"PK\x03\x04": _read_workbook,
    b"\xd0\xcf\x11\xe0": _read_workbook,
    b"PAR1\x15": _read_parquet,
    b"\x93NUMPY": _read_array,
    b"\x1f\x8b": partial(_read_text, opener=gzip.open),
    b"": _read_text,
}
