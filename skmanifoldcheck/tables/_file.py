"""A file that is being read, and what the user said about it."""

from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple

import pandas as pd

from skmanifoldcheck._validation import check_size

MAX_CELLS = 500_000_000


class File(NamedTuple):
    """``open`` gives the bytes, unpacked if ``path`` is compressed."""

    path: Path
    open: Callable[[], IO[bytes]]


class Hints(NamedTuple):
    """None leaves it to be found."""

    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None


def check_cells(n_cells: int) -> None:
    check_size(n_cells, MAX_CELLS, "Reading", "give it a sample of the rows", unit="cells")


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """Number the rows from 1, as a file's are."""
    frame.index = pd.RangeIndex(1, len(frame) + 1, name="row")
    return frame
