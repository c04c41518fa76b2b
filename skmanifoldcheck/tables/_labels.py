"""Finding and tidying the labels."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from skmanifoldcheck.tables._columns import MOST_GROUPS, Column, is_grouping
from skmanifoldcheck.tables._names import words_of
from skmanifoldcheck.tables._prepared import NO_LABEL
from skmanifoldcheck.tables._roles import CLASS_WORDS, is_named_as_groups

_MOST_LEVELS = 30  # numbers with more are a quantity


def checked_labels(y: Any, n_rows: int) -> np.ndarray:
    """The labels as text, or as floats if they are a quantity."""
    labels = column_or_1d(np.asarray(y))
    if len(labels) != n_rows:
        raise ValueError(f"There are {len(labels):,} labels for {n_rows:,} rows.")
    is_categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    if labels.dtype.kind in "iuf" and not is_categorical and len(pd.unique(labels)) > _MOST_LEVELS:
        return labels.astype(float)
    texts = labels.astype(str)
    return np.where(np.isin(texts, ("None", "nan", "<NA>", "")), NO_LABEL, texts)


def likeliest_label(columns: Sequence[Column]) -> Column | None:
    """Of the columns that sort rows into a few groups, the first named as a class, or the first."""
    groupings = [column for column in columns if _makes_groups(column)]
    named = [column for column in groupings if CLASS_WORDS.intersection(words_of(column.name))]
    return next(iter(named + groupings), None)


def _makes_groups(column: Column) -> bool:
    n_filled = len(column.words) + len(column.values)
    n_groups = column.words.nunique() + len(pd.unique(column.values))
    return 2 * n_filled >= len(column.numbers) and is_grouping(n_groups, n_filled)


def labels_in(column: Column) -> tuple[pd.Series, list[str]]:
    """A column's labels, where a rare spelling such as "Male." joins "male"; and notes on those."""
    is_varied = not len(column.texts) and len(pd.unique(column.values)) > MOST_GROUPS
    if is_varied and not is_named_as_groups(column.name):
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
