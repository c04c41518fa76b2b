"""Whether a table's samples are its rows or, as in much of biology, its columns."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from skmanifoldcheck._validation import Floats
from skmanifoldcheck._words import listed
from skmanifoldcheck.tables._cells import any_number, to_text
from skmanifoldcheck.tables._names import distinct_names, words_of
from skmanifoldcheck.tables._origin import is_anndata, origin_of, with_origin
from skmanifoldcheck.tables._prepared import MIN_ROWS
from skmanifoldcheck.tables._roles import is_score_name, names_rows

# What heads a column of feature names, and what those names look like.
_FEATURE_HEADER = re.compile(
    r"(ensembl |hgnc |entrez )?(gene|transcript|probe ?(set)?|otu|asv|feature|peak|cpg|ilmn|hugo)"
    r"s? ?(id|name|symbol)?|id ref|symbol|clade name"
)
# These may as well be samples: a table of proteins and their properties.
_DOUBTFUL_HEADER = re.compile(r"(protein|metabolite|compound|taxon|taxa|variable|marker)s? ?.*")
_FEATURE_NAME = re.compile(
    r"ENS[A-Z]*[GT]\d{6,}.*|FBgn\d+|AT\dG\d{5}.*|cg\d{8}|ILMN_\d+|\d+_(\w_)?at|[kd]__.+"
    r"|(?i:(z?otu|asv|gene|probe)[ _.-]?\d+)"
)
_HOUSEKEEPING = {"ACTB", "GAPDH", "Actb", "Gapdh"}
_SAMPLE_NAME = re.compile(
    r"GSM\d+.*|[SED]RR\d+.*|TCGA[-.].+|GTEX[-.].+|.*[ACGT]{12,}.*|.+\.bam"
    r"|(?i:(sample|patient|subject|specimen)[ _.-]?\d+)"
)
_POSITIONS = {"chr", "chromosome", "start", "end", "length", "width", "position", "pos", "strand"}
_EDGE = 8  # columns at either end, among which the names of the rows are sought
_UNDO = "To undo: --no-transpose, or read_table(path, transpose=False)."


def oriented(table: Any, transpose: bool | None) -> Any:
    """The table with a row for each sample. ``transpose`` speaks of the file as it was saved."""
    origin = origin_of(table)
    if is_anndata(table):
        return table.T if transpose else table
    if origin.is_transposed:
        if transpose is False:
            return with_origin(_transposed(table, None)[0], replace(origin, steps=[]))
        return with_origin(table, replace(origin, steps=[f"{origin.steps[0]} {_UNDO}"]))
    if transpose is False:
        return with_origin(table, replace(origin, is_oriented=True))
    key = _name_column(table)
    sign = None if transpose else _sign_of_features(table, key)
    if not (transpose or sign):
        return table
    turned, dropped = _transposed(table.drop(columns=origin.extras), key)
    if len(turned) < MIN_ROWS and not transpose:
        raise ValueError(
            f"The rows seem to be features, as {sign}, which leaves only {len(turned)} samples; "
            "give --no-transpose to analyse the rows themselves."
        )
    step = f"The file's {len(turned):,} columns of numbers were taken as the samples"
    step += f", as {sign}. {_UNDO}" if sign else "."
    notes = [f"These columns are no samples: {listed(dropped)}."] * bool(dropped)
    origin = replace(origin, notes=origin.notes + notes, steps=[step], extras=[], is_oriented=True)
    return with_origin(turned, origin)


def doubt_of_orientation(values: Floats, rows: pd.Index, columns: Sequence[str]) -> list[str]:
    """A sentence for a table that may hold features in its rows, from a sample of ``values``."""
    if len(columns) < MIN_ROWS or all(str(name).isdigit() for name in rows[:10]):
        return []
    header = " ".join(words_of(str(rows.name or "")))
    is_named = _FEATURE_HEADER.fullmatch(header) or _DOUBTFUL_HEADER.fullmatch(header)
    # Features differ from each other far more than samples do, so the columns are near copies.
    with np.errstate(all="ignore"):
        filled = np.nan_to_num(values)
        are_copies = len(rows) > len(columns) and filled.mean(axis=1).var() > 0.7 * filled.var()
    if not (is_named or are_copies or _are_features(rows) or _mostly(_SAMPLE_NAME, columns)):
        return []
    return [
        "Each row was taken as a sample. If the rows are features, such as genes, give "
        "--transpose, or transpose the table in Python."
    ]


def _name_column(frame: pd.DataFrame) -> str | None:
    """The column that best names the rows: headed as features, else text, else identifiers."""
    names = [*frame.columns[:_EDGE], *frame.columns[: -_EDGE - 1 : -1]]
    headed = [name for name in names if _heads_features(name)]
    texts = [n for n in names if frame[n].notna().any() and not _holds_numbers(frame[n])]
    return next(iter(headed + texts + list(filter(names_rows, names))), None)


def _heads_features(name: str) -> bool:
    return bool(_FEATURE_HEADER.fullmatch(" ".join(words_of(name))))


def _holds_numbers(cells: pd.Series) -> bool:
    if is_numeric_dtype(cells):
        return cells.dtype != bool and bool(cells.notna().any())
    top = cells.dropna()[:50]
    return 2 * sum(any_number(cell) is not None for cell in top) > len(top)


def _sign_of_features(frame: pd.DataFrame, key: str | None) -> str | None:
    """How the file says that its rows are features, if it does."""
    columns = [name for name in frame.columns if name != key]
    if any(map(is_score_name, columns[-2:])):
        return None
    if _mostly(_SAMPLE_NAME, columns):
        return f"they have names such as {next(filter(_SAMPLE_NAME.fullmatch, columns))}"
    if key is None:
        return None
    if _heads_features(key):
        sign = f"the rows are headed {key!r}"
    elif _are_features(frame[key]):
        sign = f"the rows have names such as {to_text(frame[key].iloc[0])}"
    else:
        return None
    # Statistics about each gene, such as a fold change and a p-value, are no samples.
    top = frame.iloc[:1000]
    sizes = top[_sample_columns(top, key)].select_dtypes("number").astype(float).abs().mean()
    low, high = sizes.quantile([0.1, 0.9])
    is_named_once = 2 * frame[key].astype(str).nunique() > len(frame)
    return sign if is_named_once and len(sizes) > 1 and high <= 20 * low else None


def _are_features(names: Any) -> bool:
    return _mostly(_FEATURE_NAME, names) or not _HOUSEKEEPING.isdisjoint(map(str, names))


def _mostly(pattern: re.Pattern[str], names: Any) -> bool:
    top = list(names[:200])
    return 2 * sum(bool(pattern.fullmatch(str(name)[:100])) for name in top) > len(top)


def _sample_columns(frame: pd.DataFrame, key: str | None) -> list[str]:
    return [
        name
        for name, cells in frame.items()
        if name != key
        and _holds_numbers(cells)
        and not (names_rows(name) or name.lower() in _POSITIONS)
        and not _heads_features(name)
    ]


def _transposed(frame: pd.DataFrame, key: str | None) -> tuple[pd.DataFrame, list[str]]:
    """The samples as rows, and the columns that only described the features."""
    if key is not None:
        features = [to_text(name) for name in frame[key].fillna("")]
    elif frame.index.dtype.kind == "i":
        features = [f"row {number}" for number in frame.index]
    else:
        features = list(frame.index)
    names = list(distinct_names(dict(enumerate(features))).values())
    if all(isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes):
        return pd.DataFrame.sparse.from_spmatrix(frame.sparse.to_coo().T, frame.columns, names), []
    samples = _sample_columns(frame, key)
    turned = pd.DataFrame(frame[samples].to_numpy().T, samples, names, copy=False).infer_objects()
    return turned, list(frame.columns.difference([*samples, key], sort=False))
