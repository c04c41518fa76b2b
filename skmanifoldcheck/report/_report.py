"""The one summary that the text, the JSON and the page are all made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension import Spectrum
from skmanifoldcheck.inference import EmbeddingCheck, Finding
from skmanifoldcheck.report._files import write_whole
from skmanifoldcheck.report._json import render_json
from skmanifoldcheck.report._paper import PaperAnalysis
from skmanifoldcheck.report._text import render_text
from skmanifoldcheck.report._views import View


@dataclass(frozen=True)
class Source:
    """Where a table came from, and what was left out on the way.

    Attributes
    ----------
    name : str or None
    n_rows_left_out : int
        Rows that had a gap.
    columns_left_out : dict
        The reason for each column that is no measurement.
    label_name : str or None
    notes : tuple of str
        Sentences on how the file was read.
    """

    name: str | None = None
    n_rows_left_out: int = 0
    columns_left_out: Mapping[str, str] = field(default_factory=dict)
    label_name: str | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report:
    """Everything that `ManifoldCheck` found. It prints as text and renders in a notebook.

    Attributes
    ----------
    headline : str
        The verdict in one sentence.
    findings : tuple of Finding
        The plot's faults, then the data's shape, then cautions.
    views : dict of View
        By kind of finding, a picture of the ``shown`` rows in which it can be seen.
    check : EmbeddingCheck
        The verdict on the PCA plot, with the tests of clusters, loops and voids.
    dimension : float
    dimension_estimator : estimator
        The fitted estimator that gave ``dimension``.
    spectrum : Spectrum
    scores : ndarray of shape (n_samples, n_components)
        Every row on the leading principal components.
    paper : PaperAnalysis
        The linear dimension rules, t-SNE maps, diagrams and mixtures.
    shown : ndarray of shape (n_shown,)
        The rows that the pictures and the t-SNE maps hold, in rising order.
    row_names : ndarray of shape (n_samples,)
        A frame's index, or else the 0-based row numbers.
    labels : ndarray of shape (n_samples,) or None
        The caller's labels: floats if they are a quantity, else text.
    columns : tuple of str
        The columns used.
    constant_columns : tuple of str
    source : Source
    settings : dict
        ``standardize``, ``alpha`` and ``seed``.
    versions : dict
    """

    headline: str
    findings: tuple[Finding, ...]
    views: Mapping[str, View]
    check: EmbeddingCheck
    dimension: float
    dimension_estimator: Any
    spectrum: Spectrum
    scores: Floats
    paper: PaperAnalysis
    shown: Indices
    row_names: np.ndarray
    labels: np.ndarray | None
    columns: tuple[str, ...]
    constant_columns: tuple[str, ...]
    source: Source
    settings: Mapping[str, Any]
    versions: Mapping[str, str]

    @property
    def verdict(self) -> str:
        """``"faithful"``, ``"incomplete"`` or ``"misleading"``."""
        return self.check.verdict

    @property
    def n_samples(self) -> int:
        """The number of rows used."""
        return len(self.scores)

    @property
    def columns_left_out(self) -> dict[str, str]:
        """Each column that was not used, with the reason."""
        return {**self.source.columns_left_out, **dict.fromkeys(self.constant_columns, "constant")}

    @property
    def rows_used(self) -> dict[str, int]:
        """How many rows each part of the analysis looked at."""
        return {
            "principal components": self.n_samples,
            "cluster test": self.check.clusters.n_rows_used,
            "loop test": self.check.loops.n_rows_used,
            "void test": self.check.voids.n_rows_used,
            "neighbours in the plot": int(np.isfinite(self.check.row_trustworthiness).sum()),
            "pictures and t-SNE maps": len(self.shown),
            "persistence diagrams": self.paper.n_diagram_rows,
        }

    def with_source(self, source: Source) -> "Report":
        """The same report, saying where its table came from."""
        return replace(self, source=source)

    def to_json(self) -> str:
        """The report as strict JSON: a number that is not finite is ``null``."""
        return render_json(self)

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """Return the offline page, and write it whole to ``path`` if one is given."""
        from skmanifoldcheck.report._html import render_html

        page = render_html(self)
        if path is not None:
            write_whole(path, page)
        return page

    def row_table(self) -> dict[str, np.ndarray]:
        """Each row's name, coordinates, cluster and flags, as a dict of columns.

        A value that was computed on a sample is NaN for the other rows.
        """
        table = {"row": self.row_names}
        if self.labels is not None:
            table["label"] = self.labels
        table["pc1"], table["pc2"] = self.scores[:, :2].T
        for metric, embedding in self.paper.maps.items():
            placed = np.full((self.n_samples, 2), np.nan)
            placed[self.shown] = embedding
            table[f"tsne_{metric}_1"], table[f"tsne_{metric}_2"] = placed.T
        table["cluster"] = self.check.clusters.labels
        for number, angles in enumerate(self.check.loops.angles.T, 1):
            table[f"loop_{number}_angle"] = angles
        table["trustworthiness"] = self.check.row_trustworthiness
        driving = [row for f in self.findings if f.kind == "driving_rows" for row in f.rows]
        for flag, rows in (("misplaced", self.check.misplaced), ("drives_plot", driving)):
            table[flag] = np.isin(np.arange(self.n_samples), rows)
        return table

    def __repr__(self) -> str:
        return render_text(self)

    def _repr_html_(self) -> str:
        from skmanifoldcheck.report._html import render_notebook

        return render_notebook(self)
