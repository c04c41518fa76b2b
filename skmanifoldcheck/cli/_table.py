"""From a file to the measurements, labels and row names that are analysed."""

import csv
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from pyarrow import ArrowException
from python_calamine import CalamineError

from skmanifoldcheck._validation import Indices
from skmanifoldcheck.cli import _roles
from skmanifoldcheck.cli._cells import any_number
from skmanifoldcheck.cli._columns import Column, Sheet, overflow, read_sheet
from skmanifoldcheck.cli._files import Hints, open_grid
from skmanifoldcheck.cli._names import pick, pick_all

_DAMAGE = (ArrowException, CalamineError, csv.Error, EOFError, OSError, UnicodeError, zlib.error)


@dataclass(frozen=True)
class Choice:
    """The columns that the user named."""

    label: str | None = None
    columns: Sequence[str] = ()
    exclude: Sequence[str] = ()


@dataclass(frozen=True)
class Measurements:
    """Complete rows of numbers, indexed by name, and an account of everything else."""

    frame: pd.DataFrame
    labels: pd.Series | None
    row_numbers: Indices
    n_rows_left_out: int
    columns_left_out: dict[str, str]
    notes: list[str]


def read_file(path: Path, hints: Hints) -> Sheet:
    """The file's columns. What a library raises on a damaged file becomes one sentence."""
    if not path.is_file():
        problem = "is not a file" if path.exists() else "does not exist"
        raise ValueError(f"{str(path)!r} {problem}; give a table, or try --example wine.")
    try:
        return read_sheet(open_grid(path, hints))
    except pd.errors.ParserError as error:
        if row := re.search(r"fields in line (\d+)", str(error)):
            raise overflow(int(row[1])) from None
        raise _unreadable(path, error) from None
    except _DAMAGE as error:
        raise _unreadable(path, error) from None


def _unreadable(path: Path, error: Exception) -> ValueError:
    cause = str(error).splitlines()[0].rstrip(".")
    return ValueError(f"{path.name!r} cannot be read ({cause}); save it again as CSV or xlsx.")


def choose_measurements(sheet: Sheet, choice: Choice, min_rows: int) -> Measurements:
    """Give every column its role, and leave out the rows that have a gap in a measurement."""
    columns = _named(sheet.columns)
    reasons = _reasons(columns, choice)
    used = [column for column in columns if reasons[column.name] is None]
    if len(used) < 2:
        found = f"only {used[0].name!r} is one" if used else "none was found"
        raise ValueError(
            f"A 2-D plot needs two columns of measurements, and {found}; "
            "name them with --columns, or check --separator and --header-row."
        )
    for column in used:
        _require_numbers(column, sheet.row_numbers)
    rows = _complete_rows(used, min_rows)
    values = np.empty((len(rows), len(used)))
    for j, column in enumerate(used):
        values[:, j] = column.numbers[rows]

    spare = [column for column in columns if reasons[column.name] in _DESCRIPTIVE]
    label = next((c for c in columns if reasons[c.name] == _LABEL), None)
    label = label or _roles.likeliest_label(spare)
    labels, label_notes = (None, []) if label is None else _labels(label.take(rows))
    names = _row_names(spare, rows, sheet.row_numbers)
    frame = pd.DataFrame(values, index=names, columns=[c.name for c in used], copy=False)
    left_out = {name: reason for name, reason in reasons.items() if reason}
    n_left_out = len(sheet.row_numbers) - len(rows)
    notes = sheet.notes + label_notes
    return Measurements(frame, labels, sheet.row_numbers[rows], n_left_out, left_out, notes)


_LABEL = "the label"
_DESCRIPTIVE = (_roles.TEXT, _roles.IDENTIFIERS, _roles.ROW_NUMBERS, _roles.CODES, _roles.FLAG)


def _named(columns: Sequence[Column]) -> list[Column]:
    """Give every column a name of its own, and drop those with neither name nor content."""
    has_header = any(column.name for column in columns)
    named: dict[str, Column] = {}
    for position, column in enumerate(columns, start=1):
        if column.name or len(column.values) or len(column.texts):
            nameless = _roles.NAMELESS_FIRST if has_header and not named else f"column {position}"
            name = column.name or nameless
            while name in named:
                name = f"{name} (column {position})"
            named[name] = replace(column, name=name)
    return list(named.values())


def _reasons(columns: Sequence[Column], choice: Choice) -> dict[str, str | None]:
    """Why each column is left out, or None. The user's word overrides what is found."""
    names = [column.name for column in columns]
    reasons = _roles.reasons_to_leave_out(columns)
    if choice.columns:
        wanted = set(pick_all(choice.columns, names))
        reasons = [None if j in wanted else r or "not in --columns" for j, r in enumerate(reasons)]
    for j in pick_all(choice.exclude, names):
        reasons[j] = "excluded"
    if choice.label is not None:
        reasons[pick(choice.label, names, "column")] = _LABEL
    return dict(zip(names, reasons, strict=True))


def _require_numbers(column: Column, row_numbers: Indices) -> None:
    if len(column.words):
        row, word = column.words.index[0], column.words.iloc[0]
        cure = "check --decimal" if any_number(word) is not None else "empty it"
        problem = f"holds {word[:40]!r}, which is not a number; correct that cell, {cure},"
    elif (infinite := np.isinf(column.numbers)).any():
        row, problem = infinite.argmax(), "is infinite; correct that cell, empty it,"
    else:
        return
    raise ValueError(
        f"Row {row_numbers[row]} of column {column.name!r} {problem} "
        "or leave the column out with --exclude."
    )


def _complete_rows(used: Sequence[Column], min_rows: int) -> Indices:
    has_gap = np.zeros(len(used[0].numbers), dtype=bool)
    for column in used:
        has_gap |= np.isnan(column.numbers)
    rows = np.flatnonzero(~has_gap)
    if len(has_gap) < min_rows:
        raise ValueError(f"The table has too few rows ({len(has_gap)}); give at least {min_rows}.")
    if len(rows) < min_rows:
        worst = min(used, key=lambda column: len(column.values))
        raise ValueError(
            f"Only {len(rows)} of {len(has_gap)} rows have no gap; fill the gaps, or use --exclude "
            f"on the columns with most, starting with {worst.name!r}."
        )
    return rows


def _labels(column: Column) -> tuple[pd.Series, list[str]]:
    """The labels, where a rare spelling such as "Male." joins the usual "male"."""
    if _roles.is_quantity(column):
        return pd.Series(column.numbers, name=column.name), []
    labels = column.spelled().rename(column.name)
    counts = Counter(labels.dropna())
    usual: dict[str, str] = {}
    slips = {}
    for spelling, count in counts.most_common():
        key = unicodedata.normalize("NFKC", spelling).casefold().rstrip(".")
        if count <= counts[usual.setdefault(key, spelling)] / 15:
            slips[spelling] = usual[key]
    notes = [f"The label {slip!r} was read as {meant!r}." for slip, meant in slips.items()]
    return labels.replace(slips), notes


def _row_names(spare: Sequence[Column], rows: Indices, row_numbers: Indices) -> pd.Index:
    """The first column that tells every row apart, words before numbers; else the file's rows."""
    for column in sorted(spare, key=lambda column: not len(column.words)):
        if len(column.words) + len(column.values) >= len(rows):
            names = pd.Index(column.spelled().iloc[rows])
            if names.is_unique and not names.hasnans:
                return names
    return pd.Index(row_numbers[rows])
