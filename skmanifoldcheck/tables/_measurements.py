"""The numbers of any kind of input, while they are being prepared."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import pandas as pd
from scipy import sparse

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._rows import sample_rows
from skmanifoldcheck._validation import Floats, Indices, Table
from skmanifoldcheck.tables._names import pick_all
from skmanifoldcheck.tables._roles import is_saved_index

_SMALL_CELLS = 4_000_000
_NARROW = 100
_PROBE_CELLS = 2_000_000
MapName = str | tuple[str, ...]


@dataclass(frozen=True)
class Choice:
    """What the caller named."""

    columns: Sequence[str] = ()
    exclude: Sequence[str] = ()
    label: str | None = None
    subject: str | None = None
    maps: Sequence[MapName] = ()
    is_precomputed: bool = False
    wants_raw_values: bool = False  # to normalise them, so stored components will not do


@dataclass(eq=False)
class Measurements:
    """Each step of the preparation changes this in place, and adds a sentence to ``steps``.

    Dense ``values`` are the preparation's one copy. Sparse ones are the caller's, and are replaced
    rather than changed. The names, annotations, labels, subjects and maps cover every input row.
    """

    values: Table
    columns: list[str]
    row_names: pd.Index
    annotations: pd.DataFrame = field(default_factory=pd.DataFrame)
    left_out: dict[str, str] = field(default_factory=dict)
    labels: pd.Series | None = None
    subjects: pd.Series | None = None
    maps: dict[MapName, Floats] = field(default_factory=dict)
    kind: str = ""  # what the values are, where that shows them to share a unit
    is_distances: bool = False
    loadings: Floats | None = None  # set if the values are components of the columns
    variable_columns: np.ndarray | None = None  # a mask that came with the input
    notes: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    rows: Indices = field(init=False)  # the input rows that the values still hold

    def __post_init__(self) -> None:
        self.rows = np.arange(self.values.shape[0])

    @property
    def is_sparse(self) -> bool:
        return sparse.issparse(self.values)

    @property
    def row_noun(self) -> str:
        """What the rows' names are: a column's values, lines of a file, or plain row numbers."""
        noun = self.row_names.name
        return "row" if noun is None or is_saved_index(str(noun)) else str(noun)

    def probe(self) -> Floats:
        """A dense sample of the rows, by which to judge the kind of values."""
        n_rows, n_columns = self.values.shape
        part = self.values[sample_rows(n_rows, max(50, min(5000, _PROBE_CELLS // n_columns)))]
        return part.toarray().astype(float) if self.is_sparse else part

    def choose_columns(self, choice: Choice) -> np.ndarray:
        """Keep the columns that the caller asked for, and return their mask."""
        kept = np.full(len(self.columns), not choice.columns)
        kept[pick_all(choice.columns, self.columns)] = True
        kept[pick_all(choice.exclude, self.columns)] = False
        self.keep_columns(kept, "excluded")
        return kept

    def keep_rows(self, kept: np.ndarray) -> None:
        if not kept.all():
            self.rows = self.rows[kept]
            self._keep(kept, np.ones(self.values.shape[1], dtype=bool))

    def keep_columns(self, kept: np.ndarray, reason: str | None) -> None:
        if not kept.all():
            if reason:
                self.left_out |= dict.fromkeys(compress(self.columns, ~kept), reason)
            self.columns = list(compress(self.columns, kept))
            self._keep(np.ones(self.values.shape[0], dtype=bool), kept)

    def _keep(self, rows: np.ndarray, columns: np.ndarray) -> None:
        values = self.values
        if self.is_sparse:
            self.values = _sparse_rows(values, rows) if columns.all() else values[:, columns]
            return
        # The cells move towards the start of their own array, which spares a second copy.
        flat, end = values.reshape(-1), 0
        for block in row_blocks(len(values), values.shape[1], 2**18):
            part = values[block][rows[block]].compress(columns, axis=1).ravel()
            flat[end : end + len(part)] = part
            end += len(part)
        self.values = flat[:end].reshape(rows.sum(), columns.sum())


def is_small(matrix: Table) -> bool:
    """Whether a sparse matrix costs little as a dense one."""
    n_rows, n_columns = matrix.shape
    return n_rows * n_columns <= _SMALL_CELLS or n_columns <= _NARROW


def own_values(matrix: Table) -> Table:
    """A dense copy in float64, or a large sparse matrix as CSR, with no copy if it is that."""
    if not sparse.issparse(matrix):
        values = np.array(matrix, dtype=float, order="C", subok=False)
        if np.ma.isMaskedArray(matrix):
            values[np.ma.getmaskarray(matrix)] = np.nan
        return values
    if is_small(matrix):
        return matrix.astype(float).toarray(order="C")
    matrix = sparse.csr_array(matrix)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix if matrix.dtype.kind == "f" else with_data(matrix, matrix.data.astype(np.float32))


def _sparse_rows(matrix: sparse.csr_array, rows: np.ndarray) -> sparse.csr_array:
    """Where only empty rows go, the values need no copy."""
    if np.diff(matrix.indptr)[~rows].any():
        return matrix[rows]
    starts = matrix.indptr[np.r_[rows, True]]
    return sparse.csr_array((matrix.data, matrix.indices, starts), (rows.sum(), matrix.shape[1]))


def with_data(matrix: sparse.csr_array, data: np.ndarray) -> sparse.csr_array:
    """Other values at the same places."""
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)
