"""Writing a file whole or not at all."""

import shutil
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from skmanifoldcheck._validation import Indices


def write_whole(path: str | PathLike[str], text: str) -> None:
    """Write UTF-8 text beside ``path``, then move it into place, keeping the old file's mode."""
    target = Path(path).resolve()
    try:
        with TemporaryDirectory(dir=target.parent, prefix=".") as folder:  # only its owner enters
            draft = Path(folder, target.name)
            draft.write_text(text, encoding="utf-8", newline="")
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def write_rows(
    path: str | PathLike[str], columns: Mapping[str, np.ndarray], file_rows: Indices | None
) -> None:
    """Write a report's row table as CSV, with a byte-order mark, by which Excel knows UTF-8."""
    rows = pd.DataFrame(columns)
    rows.insert(0, "file_row", np.arange(1, len(rows) + 1) if file_rows is None else file_rows)
    for name, column in rows.select_dtypes(exclude=["number", "bool"]).items():
        rows[name] = column.map(_as_text)
    rows = rows.rename(columns=_as_text)
    write_whole(path, "\ufeff" + rows.to_csv(index=False, float_format="%.8g", lineterminator="\n"))


def _as_text(cell: object) -> object:
    """An apostrophe stops a spreadsheet from running text as a formula."""
    is_formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if is_formula else cell
