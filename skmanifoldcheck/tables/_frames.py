"""The measurements, labels and names in a frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype

from skmanifoldcheck._validation import Floats, Table
from skmanifoldcheck.tables import _roles
from skmanifoldcheck.tables._cells import any_number, decimal_mark, to_text
from skmanifoldcheck.tables._columns import (
    NO_TEXTS,
    Column,
    as_numbers,
    matrix_of,
    parse_cells,
    without_unit,
)
from skmanifoldcheck.tables._distances import find_distances
from skmanifoldcheck.tables._labels import labels_in, likeliest_label
from skmanifoldcheck.tables._measurements import Choice, MapName, Measurements, own_values
from skmanifoldcheck.tables._names import distinct_names, pick, pick_all
from skmanifoldcheck.tables._origin import Origin
from skmanifoldcheck.tables._vectors import is_nested, vectors_in

_LABEL, _SUBJECT, _MAP, _EXCLUDED = "the label", "averaged by", "a map", "excluded"
_EXTRA, _NESTED, _BESIDE_VECTORS = "another array", "nested values", "beside the vectors"
# Columns that may label or name the rows, and those by which a cluster may be explained.
_SPARE = (_roles.TEXT, _roles.IDENTIFIERS, _roles.ROW_NUMBERS, _roles.CODES, _roles.FLAG, _EXTRA)
_ANNOTATING = (*_SPARE, _roles.YEARS, _LABEL, _SUBJECT, _EXCLUDED, _BESIDE_VECTORS)
Reasons = dict[str, str | None]  # why each column is left out, or None if it is measured


@dataclass
class _Parsed:
    """A frame's columns, with each vector's entries as columns of their own."""

    columns: list[Column] = field(default_factory=list)
    reasons: Reasons = field(default_factory=dict)  # those that the types settle
    vectors: list[list[str]] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def named(self, typed: str) -> Column:
        return self.columns[pick(typed, self.names, "column")]

    def of_map(self, key: MapName) -> list[Column]:
        return [
            self.columns[j] for j in pick_all([key] if isinstance(key, str) else key, self.names)
        ]


def frame_measurements(frame: pd.DataFrame, choice: Choice, origin: Origin) -> Measurements:
    """Give every column its role, and copy the numbers of those that are measured."""
    frame = _with_plain_names(frame)
    is_sparse = np.array([isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes], dtype=bool)
    is_sparse &= 2 * is_sparse.sum() > len(is_sparse)
    parsed = _parse(frame.loc[:, ~is_sparse] if is_sparse.any() else frame, choice, origin)
    reasons = _found_reasons(parsed, origin)
    if is_sparse.any():
        reasons = _only(list(frame.columns[is_sparse]), reasons, "beside the sparse columns")
    if choice.columns:
        reasons = _only(_wanted(choice, reasons), reasons, "not in --columns")
    chosen = _chosen_reasons(choice, parsed, list(reasons))
    reasons |= chosen

    free = [column for column in parsed.columns if column.name not in chosen]
    if square := find_distances(free, frame.index, choice):
        used, values = [], square[1]
        reasons = _only(square[0], reasons, "beside the distances")
    else:
        used = [name for name, reason in reasons.items() if reason is None]
        values = _values(frame, parsed, used)

    entries = {name for vector in parsed.vectors for name in vector}
    aside = [c for c in parsed.columns if reasons[c.name] in _ANNOTATING and c.name not in entries]
    spare = [column for column in aside if reasons[column.name] in _SPARE]
    label = parsed.named(choice.label) if choice.label else likeliest_label(spare)
    labels, notes = (None, []) if label is None else labels_in(label)
    subject = parsed.named(choice.subject) if choice.subject else None
    return Measurements(
        values,
        used,
        _row_names(spare, frame.index),
        annotations=pd.DataFrame({column.name: column.cells() for column in aside}),
        left_out={name: reason for name, reason in reasons.items() if reason},
        labels=labels,
        subjects=None if subject is None else subject.spelled().rename(subject.name),
        maps={key: matrix_of(parsed.of_map(key)) for key in choice.maps},
        kind="the entries of vectors" * entries.issuperset(used),
        is_distances=square is not None,
        notes=notes,
    )


def _with_plain_names(frame: pd.DataFrame) -> pd.DataFrame:
    """The same cells under distinct names in text, and without the reader's record."""
    if isinstance(frame.columns, pd.RangeIndex):
        names = [f"x{j}" for j in frame.columns]
    else:
        parts = (name if isinstance(name, tuple) else (name,) for name in frame.columns)
        names = [" ".join(map(to_text, part)) for part in parts]
    frame = frame.copy(deep=False)
    frame.attrs = {}
    frame.columns = list(distinct_names(dict(enumerate(names))).values())
    return frame


def _parse(frame: pd.DataFrame, choice: Choice, origin: Origin) -> _Parsed:
    parsed = _Parsed()
    texts = [j for j, dtype in enumerate(frame.dtypes) if dtype.kind == "O"][:60]
    top = (frame.iloc[:300, j].tolist() for j in texts)
    decimal = origin.decimal or decimal_mark(top, ",")
    for name, cells in frame.items():
        if isinstance(cells.dtype, pd.SparseDtype):
            cells = cells.sparse.to_dense()
        if cells.dtype.kind == "c":
            raise ValueError(f"Complex data not supported, as in column {name!r}.")
        if is_any_real_numeric_dtype(cells.dtype):
            parsed.columns.append(Column(name, as_numbers(cells), NO_TEXTS))
        elif name not in choice.exclude and (matrix := vectors_in(cells)) is not None:
            entries = [Column(f"{name} {j}", entry, NO_TEXTS) for j, entry in enumerate(matrix.T)]
            parsed.columns += entries
            parsed.vectors.append([entry.name for entry in entries])
        elif is_nested(cells):
            parsed.columns.append(Column(name, np.full(len(cells), np.nan), NO_TEXTS))
            parsed.reasons[name] = _NESTED
        else:
            column = Column(name, *parse_cells(cells, decimal)[:2])
            parsed.columns.append(column if origin.decimal else without_unit(column, decimal))
            if isinstance(cells.dtype, pd.CategoricalDtype) and not cells.dtype.ordered:
                parsed.reasons[name] = _roles.TEXT if len(column.words) else _roles.CODES
    return parsed


def _found_reasons(parsed: _Parsed, origin: Origin) -> Reasons:
    """Why each column is no measurement, or None, before the caller has a say."""
    settled = parsed.reasons | dict.fromkeys(origin.extras, _EXTRA)
    settled |= {name: None for vector in parsed.vectors for name in vector}
    open_columns = [column for column in parsed.columns if column.name not in settled]
    found = _roles.reasons_to_leave_out(open_columns)
    reasons = dict(zip((column.name for column in open_columns), found, strict=True)) | settled
    longest = max(parsed.vectors, key=len, default=[])
    if len(longest) > max(1, found.count(None)):
        reasons = _only(longest, reasons, _BESIDE_VECTORS)
    if list(reasons.values()).count(None) < 2:  # presences are all that there is to measure
        reasons |= {c.name: None for c in parsed.columns if _truths(c) is not None}
    return {name: reasons[name] for name in parsed.names}


def _truths(column: Column) -> Floats | None:
    """True and false as 1 and 0, if the column holds nothing else."""
    words = column.words
    if not len(words) or words.iloc[0].lower() not in ("true", "false") or len(column.values):
        return None
    numbers = column.numbers.copy()
    numbers[words.index] = words.str.lower().map({"true": 1, "false": 0})
    return None if np.isnan(numbers[words.index]).any() else numbers


def _only(measured: Sequence[str], reasons: Reasons, otherwise: str) -> Reasons:
    return {name: reason or otherwise for name, reason in reasons.items()} | dict.fromkeys(measured)


def _wanted(choice: Choice, reasons: Reasons) -> list[str]:
    """The columns that the caller named. A lone star is every column of numbers."""
    names = list(reasons)
    if list(choice.columns) == ["*"]:
        return [name for name in names if reasons[name] not in (_roles.TEXT, _roles.EMPTY, _NESTED)]
    return [names[j] for j in pick_all(choice.columns, names)]


def _chosen_reasons(choice: Choice, parsed: _Parsed, names: list[str]) -> Reasons:
    """The columns to which the caller gave another role."""
    reasons: Reasons = {names[j]: _EXCLUDED for j in pick_all(choice.exclude, names)}
    if not choice.columns:  # else a map may be two of the measured columns
        reasons |= {column.name: _MAP for key in choice.maps for column in parsed.of_map(key)}
    for typed, reason in ((choice.subject, _SUBJECT), (choice.label, _LABEL)):
        if typed is not None:
            reasons[parsed.named(typed).name] = reason
    return reasons


def _values(frame: pd.DataFrame, parsed: _Parsed, used: list[str]) -> Table:
    if len(used) < 2:
        found = f"only {used[0]!r} is one" if used else "none was found"
        raise ValueError(
            f"A 2-D plot needs two columns of measurements, and {found}; "
            "name them with --columns, check --separator and --header-row, or pivot a long table "
            "so that each sample has one row."
        )
    dense = dict(zip(parsed.names, parsed.columns, strict=True))
    if dense.keys().isdisjoint(used):
        return own_values(frame[used].sparse.to_coo())
    columns = [dense.get(name) or Column(name, as_numbers(frame[name]), NO_TEXTS) for name in used]
    return matrix_of([_numbers_only(column, frame.index) for column in columns])


def _numbers_only(column: Column, index: pd.Index) -> Column:
    if not len(column.words):
        return column
    if (truths := _truths(column)) is not None:
        return Column(column.name, truths, NO_TEXTS)
    row, word = column.words.index[0], column.words.iloc[0]
    cure = "check --decimal" if any_number(word) is not None else "empty it"
    raise ValueError(
        f"Row {index[row]} of column {column.name!r} holds {word[:40]!r}, which is not a number; "
        f"correct that cell, {cure}, or leave the column out with --exclude."
    )


def _row_names(spare: Sequence[Column], index: pd.Index) -> pd.Index:
    """An index of names; else the first column that tells all rows apart, words before numbers."""
    if index.dtype.kind in "iu":
        for column in sorted(spare, key=lambda column: not len(column.words)):
            cells = pd.Index(column.cells())
            if cells.is_unique and not cells.hasnans and not (column.values % 1).any():
                return pd.Index(column.spelled(), name=column.name)
    return index.to_flat_index()
