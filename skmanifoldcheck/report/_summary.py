"""The one summary that the text, the JSON and the page are all made from."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from skmanifoldcheck import __version__
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.dimension import Spectrum
from skmanifoldcheck.distances import metric_space
from skmanifoldcheck.inference.clusters import MAX_GROUPS, SeparationTest, separate_groups
from skmanifoldcheck.inference.diagnostics import (
    BestMap,
    EmbeddingCheck,
    EmbeddingComparison,
    Finding,
    Reference,
    best_map,
)
from skmanifoldcheck.report import _cautions as cautions
from skmanifoldcheck.report import _findings as say
from skmanifoldcheck.report._paper import PaperAnalysis
from skmanifoldcheck.report._reasons import Reasons
from skmanifoldcheck.tables import NO_LABEL, Prepared, Source

_MAX_SHOWN_ROWS = 2_000
_MAX_LEADING_COLUMNS = 8
_CAVEATS = ("driving_rows", "one_column", "repeats_column", "few_rows")
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Summary:
    """The data of a `Report`. What the verdict does not need is computed when first read."""

    prepared: Prepared
    reference: Reference
    checks: Mapping[str, EmbeddingCheck]
    dimension: float
    dimension_estimator: Any
    spectrum: Spectrum
    scores: Floats
    source: Source

    @property
    def map_name(self) -> str:
        """The name of the map that the verdict is about."""
        return next(iter(self.checks))

    @property
    def check(self) -> EmbeddingCheck:
        """The check of that map, with the data's tests of clusters, loops and voids."""
        return self.checks[self.map_name]

    @property
    def verdict(self) -> str:
        """``"faithful"``, ``"incomplete"`` or ``"misleading"``."""
        return self.check.verdict

    @property
    def ranking(self) -> list[str]:
        """The names in ``checks``, best first."""
        return EmbeddingComparison(self.checks).ranking

    @property
    def headline(self) -> str:
        """The verdict in one sentence."""
        if not self.prepared.embeddings:
            return say.headline(f"{self.map_name} plot", self.check)
        return say.headline("map" if self.map_name == "map" else f"map {self.map_name}", self.check)

    @property
    def advice(self) -> str:
        """What to do, in one sentence."""
        return say.advice(self.check, lambda: self.best)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The map's faults and notes, then the data's shape and its reasons, then cautions."""
        check, reasons, rows = self.check, self._reasons, self.shown
        groups = self.groups
        is_principal = not self.prepared.embeddings
        return (
            *map(reasons.with_columns, check.findings),
            *(self._driving if is_principal else ()),
            *check.notes,
            *map(reasons.with_columns, say.shape_findings(check)),
            *reasons.one_column(),
            *reasons.repeated_column(),
            *say.separation_finding(self.separation),
            *(
                cautions.groups_elsewhere(self.scores[rows], groups[rows])
                if groups is not None and is_principal
                else ()
            ),
            *say.ring_of_directions(check, self.paper),
            say.dimension_finding(self.dimension_estimator, self.dimension, self.paper),
            *cautions.few_rows(self.spectrum.n_distinct),
            *cautions.time_series(self.scores),
        )

    @property
    def caveats(self) -> list[Finding]:
        """The findings that may be all there is to the verdict, and so stand under it."""
        return [finding for finding in self.findings if finding.kind in _CAVEATS]

    @cached_property
    def best(self) -> BestMap:
        """The map that misleads least, among those in ``checks`` and several that are tried."""
        return best_map(self.reference, self.checks, self.scores, self.prepared.plot_name)

    @property
    def best_embedding(self) -> Floats:
        """Every row on that map."""
        return self.best.embedding

    @property
    def groups(self) -> np.ndarray | None:
        """The labels, if they are groups and no quantity."""
        return self.labels if self.labels is not None and self.labels.dtype.kind == "U" else None

    @cached_property
    def separation(self) -> SeparationTest | None:
        """`separation_test` on the labelled groups; None if there are too few or too many."""
        if self.groups is None:
            return None
        codes, names = pd.factorize(pd.Series(self.groups).mask(self.groups == NO_LABEL), sort=True)
        if not 2 <= len(names) <= min(MAX_GROUPS, self.n_samples // 2):
            return None
        sample, alpha = self.reference.sample, self.reference.alpha
        return separate_groups(sample, codes, names=np.asarray(names), alpha=alpha)

    @cached_property
    def contingency(self) -> pd.DataFrame | None:
        """The number of rows in each cluster (index) that have each label (columns)."""
        if self.groups is None:
            return None
        clusters = self.check.clusters.labels
        return pd.crosstab(clusters, self.groups, rownames=["cluster"], colnames=["label"])

    @property
    def cluster_names(self) -> tuple[str, ...]:
        """Each cluster's number, with the label that most of its rows have."""
        names = [f"cluster {number}" for number in range(self.check.clusters.count)]
        if self.contingency is not None:
            for number, counts in enumerate(self.contingency.to_numpy()):
                label = self.contingency.columns[counts.argmax()]
                if 2 * counts.max() > counts.sum() and label != NO_LABEL:
                    names[number] += f" (mostly {label})"
        return tuple(names)

    @cached_property
    def leading_columns(self) -> dict[str, Floats]:
        """The scaled values of the columns that findings name, then of those that make the map."""
        named = [name for finding in self.findings for name in finding.columns[:2]]
        names = dict.fromkeys([*named, *self._reasons.of_map(self.check.embedding)])
        places = {name: place for place, name in enumerate(self.columns)}
        return {
            name: self.prepared.column_values(places[name])
            for name in [name for name in names if name in places][:_MAX_LEADING_COLUMNS]
        }

    def neighbors(self, rows: Indices, k: int = 10) -> Indices:
        """For each of some rows, its k nearest other rows in the data."""
        rows, k = np.asarray(rows), min(k, self.n_samples - 1)
        near = metric_space(self.X).query(self.X[rows], k + 1, n_jobs=self.reference.n_jobs).indices
        others = np.argsort(near == rows[:, None], axis=1, kind="stable")[:, :k]
        return np.take_along_axis(near, others, axis=1)

    @cached_property
    def shown(self) -> Indices:
        """The rows of the paper's t-SNE maps: all, or a sample with extremes and rare clusters."""
        rows = np.arange(self.n_samples)
        if self.n_samples > _MAX_SHOWN_ROWS:
            named = np.array([row for each in self._driving for row in each.rows], dtype=np.intp)
            rows = np.union1d(
                self.reference.with_rarities(_MAX_SHOWN_ROWS, self.check.embedding), named
            )
        return rows[self.X[rows].any(axis=1)]  # a row at the mean has no direction

    @cached_property
    def paper(self) -> PaperAnalysis:
        """The linear dimension rules, t-SNE maps, diagrams and mixtures."""
        reference = self.reference
        return PaperAnalysis(self.X[self.shown], self.spectrum, reference.seed, reference.n_jobs)

    @cached_property
    def _reasons(self) -> Reasons:
        return Reasons(self.prepared, self.reference)

    @cached_property
    def _driving(self) -> tuple[Finding, ...]:
        return tuple(cautions.driving_rows(self.scores, self.row_names, self.source.row_noun))

    @property
    def X(self) -> Floats:
        """The table as analysed: centred, scaled, and in components if it is wide."""
        return self.reference.X

    @property
    def n_samples(self) -> int:
        """The number of rows used."""
        return len(self.scores)

    @property
    def row_names(self) -> np.ndarray:
        """A frame's index, or else the 0-based row numbers."""
        return self.prepared.row_names

    @property
    def labels(self) -> np.ndarray | None:
        """The caller's labels: floats if they are a quantity, else text."""
        return self.prepared.labels

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns used."""
        return self.prepared.columns

    @property
    def constant_columns(self) -> tuple[str, ...]:
        """The columns that were set aside because they do not vary."""
        return self.prepared.constant_columns

    @property
    def columns_left_out(self) -> dict[str, str]:
        """Each column that was not used, with the reason."""
        return {**self.source.columns_left_out, **dict.fromkeys(self.constant_columns, "constant")}

    @property
    def steps(self) -> tuple[str, ...]:
        """Sentences on what was done to the table, and how to undo it."""
        return self.prepared.steps

    @property
    def settings(self) -> dict[str, Any]:
        """``standardize``, ``normalize`` and ``metric`` as resolved, ``alpha`` and ``seed``."""
        return {
            **self.prepared.settings,
            "alpha": self.reference.alpha,
            "seed": self.reference.seed,
        }

    @cached_property
    def versions(self) -> dict[str, str]:
        """Of this library and those that it computes with."""
        names = [*_LIBRARIES, *["openTSNE"] * bool(find_spec("openTSNE"))]
        return {"skmanifoldcheck": __version__} | {name: version(name) for name in names}

    @property
    def rows_used(self) -> dict[str, int]:
        """How many rows each part of the analysis looked at."""
        return {
            "principal components": self.n_samples,
            "cluster test": self.check.clusters.n_rows_used,
            "loop test": self.check.loops.n_rows_used,
            "void test": self.check.voids.n_rows_used,
            "gaps in the plot": len(self.reference.rows),
            "neighbours in the plot": int(np.isfinite(self.check.row_trustworthiness).sum()),
            "pictures and t-SNE maps": len(self.shown),
            "persistence diagrams": self.paper.n_diagram_rows,
        }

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
        driving = [row for finding in self._driving for row in finding.rows]
        for flag, rows in (("misplaced", self.check.misplaced), ("drives_plot", driving)):
            table[flag] = np.isin(np.arange(self.n_samples), rows)
        table["piece"] = self.check.pieces
        for name, Y in {"best": self.best.check.embedding, **self.prepared.embeddings}.items():
            for number, axis in enumerate(Y.T, 1):
                table.setdefault(f"{name}_{number}", axis)
        return table
