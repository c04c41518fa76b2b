"""Delimited text."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from io import TextIOWrapper
from itertools import islice
from statistics import mode
from typing import IO

import chardet
import clevercsv
import pandas as pd

from skmanifoldcheck.tables._cells import COMMON_GAPS, any_number, is_code
from skmanifoldcheck.tables._file import File, Hints
from skmanifoldcheck.tables._header import top_of_columns
from skmanifoldcheck.tables._sheet import HEAD_ROWS, block_rows, overflow, read_header, read_sheet
from skmanifoldcheck.tables._triangles import is_triangle, read_triangle

# What spreadsheets commonly save. A table has too few letters to tell rarer encodings apart.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp1250 cp1251 cp1252 cp932 cp949 gb18030"
_GEO_TABLE = "!series_matrix_table_begin"
_VECTOR = re.compile(r'"?\[[-+\d\s.,e]*\]"?')


def text_opener(file: File, hints: Hints) -> Callable[[], IO[str]]:
    encoding = hints.encoding or _encoding(file.open())
    return lambda: TextIOWrapper(file.open(), encoding, errors="replace")


def read_delimited(file: File, hints: Hints) -> pd.DataFrame:
    text = text_opener(file, hints)
    with text() as stream:
        lines = [line.replace("\0", "") for line in islice(stream, HEAD_ROWS)]
    geo = next((i for i, line in enumerate(lines) if line.startswith(_GEO_TABLE)), None)
    if geo is not None and hints.header_row is None:
        hints = hints._replace(header_row=geo + 2)
    separator = hints.separator or _separator(lines[geo:])
    with text() as stream:
        stray = _stray_quote(stream, separator, lines)
    quoting = csv.QUOTE_NONE if stray else csv.QUOTE_MINIMAL

    def rows(lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, quoting=quoting)  # type: ignore[arg-type]

    head = list(rows(lines))
    if hints.header_row is None and is_triangle(head):
        with text() as stream:
            return read_triangle(rows(stream))
    header = read_header(head, hints, separator)
    if stray:
        note = f"Quotation marks were read as plain text, since that in line {stray} stands alone."
        header = replace(header, notes=[*header.notes, note])
    body = head[header.first_row - 1 :]
    width = max([len(header.names), *map(len, body)]) + 1  # the spare column catches a long row
    codes = [j for j, column in enumerate(top_of_columns(body)) if any(map(is_code, column))]
    with text() as stream:
        try:
            blocks = pd.read_csv(
                stream,
                sep=separator,
                skipinitialspace=True,
                quoting=quoting,
                skiprows=header.first_row - 1,
                names=range(width),
                index_col=False,
                dtype=dict.fromkeys(codes, str),
                decimal=header.decimal,
                # The first column keeps its spelled gaps, which tell such a row from an empty one.
                na_values={j: COMMON_GAPS if j else [""] for j in range(width)},
                keep_default_na=False,
                skip_blank_lines=False,
                low_memory=False,
                chunksize=block_rows(width),
            )
            return read_sheet(header, blocks, "line")
        except pd.errors.ParserError as error:
            if row := re.search(r"fields in line (\d+)", str(error)):
                raise overflow(int(row[1])) from None
            raise


def _encoding(stream: IO[bytes]) -> str:
    """Show the detector the top of the file, then the first lines that ASCII does not cover."""
    with stream:
        lines = stream.readlines(20)
        lines += islice((line for line in stream if not line.isascii()), 1000)
    found = chardet.detect(b"".join(lines), include_encodings=_ENCODINGS.split())["encoding"]
    if found is None:
        raise ValueError("The file is no table in a format that is read; save it as CSV.")
    return found


def _separator(lines: list[str]) -> str:
    """Titles, column names and quoted cells hold all kinds of marks, so the rest decides."""
    text = re.sub(r'"[^"\n]*"', "q", _VECTOR.sub("v", "".join(lines)))
    lines = [line for line in re.sub(r"""["'\\]""", "q", text).split("\n") if line.strip()]
    sample = "".join(line[:2000] + "\n" for line in lines[len(lines) // 3 :][:20])
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=list(",;\t| "))
    return (dialect and dialect.delimiter) or "\t"


def _stray_quote(lines: Iterable[str], separator: str, top: list[str]) -> int | None:
    """The line of a quotation mark, such as a ditto, that would swallow whole rows as one cell."""

    def cells(line: str) -> list[str]:
        return line.split() if separator == " " else line.split(separator)

    width = mode([len(cells(line)) for line in top if line.strip()] or [0])
    opened, n_rows = None, 0
    for number, line in enumerate(lines, 1):
        is_odd = '"' in line and line.count('"') % 2 == 1
        if opened is None:
            if not (is_odd and _ends_in_quotes(line, separator)):
                continue
            opened, n_rows, is_odd = number, 0, False
        parts = cells(line)
        n_rows += len(parts) >= width - 1 and sum(any_number(p) is not None for p in parts) > 1
        if n_rows > 1:
            return opened
        if is_odd:
            opened = None
    return opened


def _ends_in_quotes(line: str, separator: str) -> bool:
    """An inch mark inside a cell opens nothing."""
    return len(list(csv.reader([line, "x"], delimiter=separator, skipinitialspace=True))) == 1
