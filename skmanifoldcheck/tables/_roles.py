"""Telling measurements from labels and names."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.tables._cells import any_number
from skmanifoldcheck.tables._columns import Column
from skmanifoldcheck.tables._names import words_of

TEXT, ROW_NUMBERS, IDENTIFIERS, CODES = "text", "row numbers", "identifiers", "group codes"
YEARS, DATES, FLAG, EMPTY = "years", "dates", "a two-valued flag", "empty"
PLACES, MAP, SURVEY = "geographic coordinates", "a map, see --map", "survey metadata"

_ID_WORDS = {"id", "ids", "uid", "barcode"}
_COUNTERS = {"", "no", "nr", "num", "number", "index", "idx", "code"}
_KEY_ENDINGS = ("id", "no", "nr", "num", "code")  # as in patid, but also in lipid
_SUBJECTS = {
    *("row", "sample", "specimen", "subject", "patient", "participant", "individual", "animal"),
    *("child", "case", "obs", "observation", "record", "name", "catalog", "catalogue", "serial"),
}
CLASS_WORDS = {"label", "class", "target", "species", "group", "cluster", "type", "category"}
_GROUP_WORDS = CLASS_WORDS | {
    *("sex", "gender", "batch", "condition", "treatment", "genotype", "site", "pair"),
    *("replicate", "cohort", "month", "diagnosis", "region", "district", "country"),
    *("race", "ethnicity"),
}
# What this reader, pandas, pyarrow and readr call an index that was saved without a name.
_SAVED_INDEX = re.compile(
    r"\(index\)|Unnamed: 0(\.\d)?|level_\d|__index_level_\d__|\.\.\.1|[Rr]ow[._]?names"
)
_PLACE = re.compile(r"(?i).*(latitude|longitude|easting|northing).*|(.*[ _.])?(lat|lon|lng|long)")
_MAP = re.compile(r"(?i)(X_)?(umap|t[-_]?sne)[ _.-]?[0-3xyz]")
_SCORE = re.compile(
    r"(?i)(X_)?(pc|pca|pco|pcoa|comp|component|dim|axis|n?mds|lsi|harmony|scvi|latent|emb|embedding"
    r"|umap|t[-_]?sne)[ _.-]?\d+"
)
_QUALTRICS = {"responseid", "status", "progress", "duration (in seconds)", "finished"}
_LAST_IN_CALENDAR = {"quarter": 4, "month": 12, "week": 53, "weekday": 7, "day": 366}
# How many such columns a table may have, and how many others it needs, for them to be set aside.
_MOST_AND_FEWEST = {ROW_NUMBERS: (2, 2), CODES: (3, 2), PLACES: (6, 4), MAP: (12, 2)}
_MANY_COLUMNS, _MANY_VALUES = 20, 20
_TOP = 64  # rows that show most columns to be no whole numbers, which spares reading the rest
# Numbers in a form that is not read: (3), 3-, <3, 3 ± 1, or two with a missed separator.
_MISWRITTEN = re.compile(r"\(N\)|N-|[<>≤≥~] ?N|N ?(±|[;\t]) ?N".replace("N", r"-?\d[\d.,]*"))


def reasons_to_leave_out(columns: Sequence[Column]) -> list[str | None]:
    """For each column, why it is no measurement, or None if it is one."""
    reasons = [_reason(column) for column in columns]
    for reason, together in ((SURVEY, _survey_metadata), (DATES, _parts_of_dates)):
        for j in together(columns):
            reasons[j] = reasons[j] or reason
    left = [j for j, reason in enumerate(reasons) if reason is None]
    whole = [j for j in left if _is_whole(columns[j])]
    # Among their own kind, as ranks, ratings or a grid are, these are ordinary measurements.
    suspects = {
        ROW_NUMBERS: [j for j in whole if _counts_rows(columns[j])],
        CODES: [j for j in whole if _is_balanced(columns[j])],
        PLACES: _places([columns[j] for j in left], left),
        MAP: [j for j in left if is_map_name(columns[j].name)],
    }
    for reason, found in suspects.items():
        most, fewest_others = _MOST_AND_FEWEST[reason]
        if len(found) <= most and len(left) - len(found) >= fewest_others:
            for j in found:
                reasons[j] = reason
    # Among counts or pixels, a column of 0 and 1 is only a faint one.
    coarse = [j for j in whole if len(left) >= _MANY_COLUMNS or not _is_finely_graded(columns[j])]
    if len(left) - len(coarse) >= 2:
        coarse = [j for j in coarse if reasons[j] is None]
        flags = [j for j in coarse if np.ptp(columns[j].values) == 1]
        if reasons.count(None) - len(coarse) >= max(2, len(coarse) - len(flags), len(flags)):
            for j in flags:
                reasons[j] = FLAG
    return reasons


def is_score_name(name: str) -> bool:
    """Whether the name is that of a component or of an embedding's axis."""
    return bool(_SCORE.fullmatch(name))


def is_map_name(name: str) -> bool:
    return bool(_MAP.fullmatch(name))


def is_saved_index(name: str) -> bool:
    return bool(_SAVED_INDEX.fullmatch(name))


def names_rows(name: str) -> bool:
    """Whether the name is that of an index or identifier."""
    return is_saved_index(name) or _reason_in_name(name) in (IDENTIFIERS, ROW_NUMBERS)


def _reason(column: Column) -> str | None:
    if column.is_empty:
        return EMPTY
    numbers, words = column.numbers, column.words
    by_name = _reason_in_name(column.name)
    if len(words) and (by_name in (IDENTIFIERS, CODES) or not _is_meant_as_numbers(column)):
        return TEXT
    if by_name == DATES and (column.values > 10_000).all():  # serial or run-together
        return DATES
    if is_saved_index(column.name):
        return ROW_NUMBERS
    if _is_whole(column):
        if len(numbers) >= 3 and all((np.diff(p) == 1).all() for p in (numbers[:_TOP], numbers)):
            return ROW_NUMBERS
        if by_name == YEARS and _are_years(column):
            return YEARS
        if by_name in (IDENTIFIERS, CODES):
            return by_name
        if by_name == ROW_NUMBERS and _distinct(column.values):
            return ROW_NUMBERS
        if column.name.lower().endswith(_KEY_ENDINGS) and _orders_rows(column):
            return IDENTIFIERS
    return None


def _reason_in_name(name: str) -> str | None:
    """What the name suggests. The values must bear it out: "NO" may be nitric oxide."""
    words = words_of(name)
    if not words:
        return ROW_NUMBERS if name == "#" else None
    if words[-1] in _ID_WORDS or words[0] in _ID_WORDS or words[1:][-1:] == ["nr"]:
        return IDENTIFIERS
    if words[0] in _SUBJECTS and " ".join(words[1:]) in _COUNTERS:
        return IDENTIFIERS
    if any("".join(words).removesuffix(ending) in _SUBJECTS for ending in _KEY_ENDINGS):
        return IDENTIFIERS
    if " ".join(words) in _COUNTERS:
        return ROW_NUMBERS
    if {"date", "datetime", "timestamp"}.intersection(words):
        return DATES
    if "yr" in words or any(word.endswith("year") for word in words):
        return YEARS
    subject = words[:-1] if len(words) > 1 and words[-1] in _COUNTERS else words
    return CODES if len(subject) <= 2 and subject[-1] in _GROUP_WORDS else None


def _is_meant_as_numbers(column: Column) -> bool:
    """Numbers fill half of the column or are more varied than its words, or those nearly are."""
    words, values = column.words, column.values
    if 2 * (len(column.texts) - len(words)) > min(len(values), 100):  # codes: 007, 008, 008A
        return False
    if not len(values) and words.nunique() <= 10 and words.str.match("[<>≤≥]").any():  # bands
        return False
    nearly = [any_number(w) is not None or bool(_MISWRITTEN.fullmatch(w)) for w in words.iloc[:200]]
    if len(values) >= len(words) or np.mean(nearly) > 0.5:
        return True
    return len(values) > 10 and len(pd.unique(values)) > max(10, words.nunique())


def _is_whole(column: Column) -> bool:
    if column.numbers.dtype.kind in "iu":
        return True
    parts = (column.numbers[:_TOP], column.numbers)
    return not any((np.floor(part) < part).any() for part in parts) and len(column.values) > 0


def _is_finely_graded(column: Column) -> bool:
    return len(pd.unique(column.values)) > _MANY_VALUES


def _distinct(values: Floats) -> bool:
    return len(pd.unique(values)) == len(values)


def _counts_rows(column: Column) -> bool:
    """Many values that follow each other, with no tie: measurements so close together would tie."""
    top = column.numbers[:_TOP]
    if not _distinct(top[~np.isnan(top)]):
        return False
    steps = np.diff(np.sort(column.values))
    return bool(
        len(steps) >= 14 and steps.all() and (steps == 1).sum() >= min(20, 0.75 * len(steps))
    )


def _orders_rows(column: Column) -> bool:
    """Whether the table is sorted by the column, through many values, as it is by its key."""
    steps = np.diff(column.values)
    return bool((steps >= 0).all() and np.count_nonzero(steps) >= 14)


def _are_years(column: Column) -> bool:
    """Under a longer name, such as "visits per year", small numbers may be a rate."""
    is_bare = words_of(column.name) in (["year"], ["yr"])
    return is_bare or bool(1700 < column.values.min() <= column.values.max() < 2200)


def _parts_of_dates(columns: Sequence[Column]) -> list[int]:
    """Days, weeks and so on, beside a month or a year. A day alone may be a length of time."""
    units = {j: unit for j, column in enumerate(columns) if (unit := _calendar_unit(column))}
    found = set(units.values())
    return list(units) if len(found) > 1 and found & {"month", "year"} else []


def _calendar_unit(column: Column) -> str | None:
    """The part of a date that the name says the column is, if its values can be that."""
    words = words_of(column.name)
    unit = next((word for word in words if word in {"year", *_LAST_IN_CALENDAR}), None)
    if unit is None or "per" in words or column.is_empty:
        return None
    if len(column.words):  # such as May
        return unit
    if not _is_whole(column):
        return None
    if unit == "year":
        return unit if _are_years(column) else None
    return (
        unit if 1 <= column.values.min() <= column.values.max() <= _LAST_IN_CALENDAR[unit] else None
    )


def _survey_metadata(columns: Sequence[Column]) -> list[int]:
    """Each of these names is ordinary, but not beside the others."""
    found = [j for j, column in enumerate(columns) if column.name.lower() in _QUALTRICS]
    return found if len(found) >= len(_QUALTRICS) - 1 else []


def _is_balanced(column: Column) -> bool:
    """Five values or more, each exactly as common as the next: a design, as of states by years."""
    top = pd.unique(column.numbers[: 10 * _TOP])
    first, last = (np.count_nonzero(column.numbers == value) for value in top[[0, -1]])
    if first != last or first < 2:
        return False
    counts = np.unique(column.values, return_counts=True)[1]
    return len(counts) >= 5 and counts.sum() >= 20 and bool((counts == first).all())


def _places(columns: Sequence[Column], positions: Sequence[int]) -> list[int]:
    """Coordinates come in pairs: "long" alone may be a length."""
    found = [j for j, c in zip(positions, columns, strict=True) if _PLACE.fullmatch(c.name)]
    return found if len(found) > 1 else []


def is_named_as_groups(name: str) -> bool:
    """Whether numbers under this name would be codes rather than a quantity."""
    return _reason_in_name(name) is not None
