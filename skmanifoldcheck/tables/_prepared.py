"""A table that is ready to be tested, with an account of how it got so."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from skmanifoldcheck._validation import Floats, Indices

MIN_ROWS = 4
NO_LABEL = "(no label)"


@dataclass(frozen=True)
class Source:
    """Where a table came from, and what was left out on the way.

    Attributes
    ----------
    name : str or None
    n_rows_left_out : int
        Rows that had too many gaps, or no counts.
    columns_left_out : dict
        The reason for each column that is no measurement.
    label_name : str or None
    notes : tuple of str
        Sentences on how the file was read.
    rows_left_out : tuple of str
        The names of the rows left out.
    row_noun : str
        What goes before a row's name: the column that the names come from, "line" or "row".
    lines : ndarray of shape (n_rows,) or None
        Each used row's number in the file.
    """

    name: str | None = None
    n_rows_left_out: int = 0
    columns_left_out: Mapping[str, str] = field(default_factory=dict)
    label_name: str | None = None
    notes: tuple[str, ...] = ()
    rows_left_out: tuple[str, ...] = ()
    row_noun: str = "row"
    lines: Indices | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Prepared:
    """Complete rows in Euclidean coordinates, and everything else that the input held.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_coordinates)
        Centred, finite and C-ordered: the scaled columns, or else the principal components of a
        large matrix, or the principal coordinates of distances.
    columns : tuple of str
        The measured columns. A matrix of distances has none.
    loadings : ndarray of shape (n_coordinates, n_columns) or None
        ``X @ loadings`` approximates the scaled columns. None if ``X`` holds them itself.
    row_names : ndarray of shape (n_rows,)
    positions : ndarray of shape (n_input_rows,)
        For each row of the input, its row of ``X``, or -1 if it was left out. Rows that were
        averaged share one.
    labels : ndarray of shape (n_rows,) or None
        Floats if they are a quantity, else text.
    annotations : DataFrame with n_rows rows
        The text, identifiers and codes that were not measured, the labels' own column included.
    embeddings : dict of ndarray of shape (n_rows, 2 or 3)
        The caller's maps, in the order given.
    steps : tuple of str
        Sentences on what was done to the values, and how to undo it.
    constant_columns : tuple of str
    settings : dict
        ``standardize``, ``normalize`` and ``metric``, with ``"auto"`` resolved.
    source : Source
    """

    X: Floats
    columns: tuple[str, ...]
    loadings: Floats | None = None
    row_names: np.ndarray
    positions: Indices
    labels: np.ndarray | None = None
    annotations: pd.DataFrame = field(default_factory=pd.DataFrame)
    embeddings: Mapping[str, Floats] = field(default_factory=dict)
    steps: tuple[str, ...] = ()
    constant_columns: tuple[str, ...] = ()
    settings: Mapping[str, Any]
    source: Source = Source()

    @property
    def plot_name(self) -> str:
        """What the field calls the plot of the two leading components of ``X``."""
        return "PCA" if self.settings["metric"] == "euclidean" else "PCoA"

    def column_values(self, columns: int | Indices, rows: Indices | slice = slice(None)) -> Floats:
        """Some of the scaled columns, rebuilt from ``X`` if it holds components."""
        X = self.X[rows]
        return X[:, columns] if self.loadings is None else X @ self.loadings[:, columns]
