"""The one way from a file to a table."""

import csv
import lzma
import zlib
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd

from skmanifoldcheck._validation import check_choice, check_number
from skmanifoldcheck.tables._file import File, Hints
from skmanifoldcheck.tables._formats import read_file
from skmanifoldcheck.tables._orientation import oriented
from skmanifoldcheck.tables._origin import origin_of, with_origin

_DAMAGE = (
    *(BadZipFile, csv.Error, EOFError, lzma.LZMAError, OSError, pd.errors.ParserError),
    *(RuntimeError, UnicodeError, zlib.error),  # zipfile's word for a password is RuntimeError
)


def read_table(
    path: str | PathLike[str],
    *,
    transpose: bool | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Any:
    """Read a file as the command does, into a table with a row for each sample.

    Every row and column of data is kept, with its text and gaps; `ManifoldCheck` chooses among
    them. Each option is found from the file unless it is given.

    Parameters
    ----------
    path : str or path
        Delimited text, a workbook, Parquet, Feather, npy, npz, mat, Matrix Market, ARFF or h5ad;
        or Cell Ranger's folder. The file may be compressed or zipped.
    transpose : bool, optional
        Whether the file's columns are the samples, as in a table of genes by samples.
    sheet : str, optional
        The sheet of a workbook, the array of an npz or mat file, or the file in a zip.
    header_row : int, optional
        The row of column names, counted from 1; 0 if there is none.
    separator : str, optional
    decimal : {".", ","}, optional
    encoding : str, optional

    Returns
    -------
    DataFrame or AnnData
        An AnnData for h5ad. A frame's index is the file's own numbering of its rows, or the
        samples' names if they headed its columns. A large sparse matrix keeps sparse columns, and
        a triangle of distances becomes square. ``attrs`` carries the reader's notes.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "birds.csv")
    ...     _ = path.write_text("Birds\\nname;wing;mass\\nA;7,5;21\\nB;n/a;24\\nC;8,1;23\\n")
    ...     birds = read_table(path)
    >>> birds["wing"].to_dict()
    {3: 7.5, 4: nan, 5: 8.1}
    """
    if decimal is not None:
        check_choice(decimal, "decimal", (".", ","))
    if header_row is not None:
        check_number(header_row, "header_row", integer=True, low=0)
    if separator is not None and len(separator) != 1:
        raise ValueError(f"separator must be one character; got {separator!r}.")
    given = Path(path)
    path = next(given.glob("matrix.mtx*"), given) if given.is_dir() else given
    if not path.is_file():
        problem = "is not a file" if path.exists() else "does not exist"
        raise ValueError(f"{str(path)!r} {problem}; give a table, or try --example wine.")
    hints = Hints(sheet, header_row, separator, decimal, encoding)
    try:
        table = read_file(File(path, lambda: path.open("rb")), hints)
    except _DAMAGE as error:
        cause = (str(error) or "it ends early").splitlines()[0].rstrip(".")
        raise ValueError(f"{path.name!r} cannot be read ({cause}); save it again.") from None
    if not len(table):
        raise ValueError("The table has no rows; check that it was saved in full.")
    table = oriented(table, transpose)
    name = given.name.encode(errors="replace").decode()  # a file's name need not be valid Unicode
    return with_origin(table, replace(origin_of(table), name=name))
