"""Telling measurements from labels and names."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.cli._cells import any_number
from skmanifoldcheck.cli._columns import MOST_GROUPS, Column, is_grouping
from skmanifoldcheck.cli._names import words_of

TEXT, ROW_NUMBERS, IDENTIFIERS, CODES = "text", "row numbers", "identifiers", "group codes"
YEARS, DATES, FLAG, EMPTY, SPARSE = "years", "dates", "a two-valued flag", "empty", "mostly empty"

_ID_WORDS = {"id", "ids", "uid", "barcode"}
_COUNTERS = {"", "no", "nr", "num", "number", "index", "idx", "code"}
_SUBJECTS = {
    *("row", "sample", "specimen", "subject", "patient", "participant", "individual", "animal"),
    *("child", "case", "obs", "observation", "record", "name", "catalog", "catalogue", "serial"),
}
_CLASS_WORDS = {"label", "class", "target", "species", "group", "cluster", "type", "category"}
_GROUP_WORDS = _CLASS_WORDS | {
    *("sex", "gender", "batch", "condition", "treatment", "genotype", "site", "pair"),
    *("replicate", "cohort", "month", "diagnosis"),
}
NAMELESS_FIRST = "(index)"
# What this reader, pandas, pyarrow and readr call an index that was saved without a name.
_SAVED_INDEX = re.compile(r"\(index\)|Unnamed: 0(\.\d)?|level_\d|__index_level_\d__|\.\.\.1")
# Numbers in a form that is not read: (3), 3-, <3, 3 ± 1, or two with a missed separator.
_MISWRITTEN = re.compile(r"\(N\)|N-|[<>≤≥~] ?N|N ?(±|[;\t]) ?N".replace("N", r"-?\d[\d.,]*"))


def reasons_to_leave_out(columns: Sequence[Column]) -> list[str | None]:
    """For each column, why it is no measurement, or None if it is one."""
    reasons = [_reason(column) for column in columns]
    left = {j: columns[j].values for j, reason in enumerate(reasons) if reason is None}
    # Among ranks, ratings or counts, these two patterns are ordinary measurements.
    shuffled = [j for j, values in left.items() if _counts_rows(values)]
    if len(shuffled) == 1:
        reasons[shuffled[0]] = ROW_NUMBERS
    whole = [j for j, values in left.items() if _is_whole(values)]
    flags = [j for j in whole if np.ptp(left[j]) == 1]
    if len(left) - len(whole) >= max(2, len(whole) - len(flags), len(flags)):
        for j in flags:
            reasons[j] = FLAG
    return reasons


def _reason(column: Column) -> str | None:
    values, words = column.values, column.words
    if not len(values) + len(words):
        return EMPTY
    by_name = _reason_in_name(column.name)
    if len(words) and (by_name in (IDENTIFIERS, CODES) or not _is_meant_as_numbers(column)):
        return TEXT
    if by_name == DATES and len(values) and values.min() > 10_000:  # serial or run-together dates
        return DATES
    if _is_whole(values):
        if len(values) >= 3 and (np.diff(values) == 1).all():
            return ROW_NUMBERS
        if by_name == YEARS and 1700 < values.min() <= values.max() < 2200:
            return YEARS
        if by_name in (IDENTIFIERS, CODES):
            return by_name
        if _SAVED_INDEX.fullmatch(column.name) or (by_name == ROW_NUMBERS and _distinct(values)):
            return ROW_NUMBERS
    return SPARSE if 2 * (len(values) + len(words)) < len(column.numbers) else None


def _reason_in_name(name: str) -> str | None:
    """What the name suggests. The values must bear it out: "NO" may be nitric oxide."""
    words = words_of(name)
    if not words:
        return ROW_NUMBERS if name == "#" else None
    if words[-1] in _ID_WORDS or words[0] in _ID_WORDS:
        return IDENTIFIERS
    if words[0] in _SUBJECTS and " ".join(words[1:]) in _COUNTERS:
        return IDENTIFIERS
    if " ".join(words) in _COUNTERS:
        return ROW_NUMBERS
    if {"date", "datetime", "timestamp"}.intersection(words):
        return DATES
    if "year" in words or "yr" in words:
        return YEARS
    subject = words[:-1] if len(words) > 1 and words[-1] in _COUNTERS else words
    return CODES if len(subject) <= 2 and subject[-1] in _GROUP_WORDS else None


def _is_meant_as_numbers(column: Column) -> bool:
    """Numbers fill half of the column or are more varied than its words, or those nearly are."""
    words, values = column.words, column.values
    nearly = [any_number(w) is not None or bool(_MISWRITTEN.fullmatch(w)) for w in words.iloc[:200]]
    if len(values) >= len(words) or np.mean(nearly) > 0.5:
        return True
    return len(values) > 10 and len(pd.unique(values)) > max(10, words.nunique())


def _is_whole(values: Floats) -> bool:
    return len(values) > 0 and all((part == np.round(part)).all() for part in (values[:9], values))


def _distinct(values: Floats) -> bool:
    return len(pd.unique(values)) == len(values)


def _counts_rows(values: Floats) -> bool:
    """Distinct whole numbers packed as densely as row numbers after a sort and a few deletions."""
    n = len(values)
    return bool(
        n >= 15 and _is_whole(values) and n - 1 <= np.ptp(values) <= 1.25 * n and _distinct(values)
    )


def likeliest_label(columns: Sequence[Column]) -> Column | None:
    """Of the columns that sort rows into a few groups, the first named as a class, or the first."""
    groupings = [column for column in columns if _makes_groups(column)]
    named = [column for column in groupings if _CLASS_WORDS.intersection(words_of(column.name))]
    return next(iter(named + groupings), None)


def _makes_groups(column: Column) -> bool:
    n_filled = len(column.words) + len(column.values)
    n_groups = column.words.nunique() + len(pd.unique(column.values))
    return 2 * n_filled >= len(column.numbers) and is_grouping(n_groups, n_filled)


def is_quantity(column: Column) -> bool:
    """Whether, as a label, the column is a scale and not a set of groups."""
    values = column.values
    return (
        not len(column.words)
        and len(pd.unique(values)) > MOST_GROUPS
        and not _reason_in_name(column.name)
    )
