"""Why the table has its shape: the columns that make each cluster and loop."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck._words import counted, listed
from skmanifoldcheck.inference.diagnostics import Finding, Reference
from skmanifoldcheck.tables import Prepared

_N_COLUMNS = 3  # named for one cluster or loop
_MAX_DESCRIBED = 6  # clusters or loops, in one finding's evidence
_MAX_ROWS = 3_000
_MIN_PER_CLUSTER = 50
_MAX_COLUMNS = 2_000
_APART = 4.0  # deviations between two groups' means: a clear valley
_NO_VALLEY = 2.0  # and none: equal Gaussians this far apart have one peak
_MAX_OTHER_COLUMNS = 30
_REPEATED = 0.7  # of the way from chance to always


@dataclass(frozen=True, eq=False)
class Reasons:
    prepared: Prepared
    reference: Reference

    @cached_property
    def _rows(self) -> Indices:
        """A sample that holds every cluster."""
        limit = max(_MAX_ROWS, _MIN_PER_CLUSTER * self.reference.clusters.count)
        return self.reference.of_each_cluster(limit)

    @cached_property
    def _columns(self) -> Indices:
        """All columns, or those that the components of a very wide table hold most of."""
        loadings = self.prepared.loadings
        if loadings is None:
            return np.arange(len(self.prepared.columns))
        held = self.prepared.X[self._rows].var(axis=0) @ loadings**2
        return np.sort(np.argsort(-held, kind="stable")[:_MAX_COLUMNS])

    def _name(self, place: int) -> str:
        return self.prepared.columns[self._columns[place]]

    @cached_property
    def _labels(self) -> Indices:
        return self.reference.clusters.labels[self._rows]

    @cached_property
    def _values(self) -> Floats:
        """The sample's columns in standard deviations."""
        values = self.prepared.column_values(self._columns, self._rows)
        values = values / (np.abs(values).max(axis=0) + np.finfo(float).tiny)
        values -= values.mean(axis=0)
        return values / (values.std(axis=0) + np.finfo(float).tiny)

    def _leading(self, strengths: Floats) -> Indices:
        """The strongest columns, down to half the strength of the first."""
        order = np.argsort(-strengths, kind="stable")[:_N_COLUMNS]
        return order[strengths[order] >= strengths[order[0]] / 2]

    def _explained(self, predictors: Floats) -> Floats:
        """The share of each column's variance that a linear fit explains."""
        basis = np.linalg.qr(predictors - predictors.mean(axis=0))[0]
        return ((basis.T @ self._values) ** 2).sum(axis=0) / len(basis)

    def of_map(self, Y: Floats) -> list[str]:
        """All columns, by how well a map shows them."""
        if not self.prepared.columns:
            return []
        order = np.argsort(-self._explained(Y[self._rows]), kind="stable")
        return [self._name(column) for column in order]

    @cached_property
    def of_clusters(self) -> list[dict[str, float]]:
        """For each cluster, its leading columns and their distance from the other rows' mean."""
        if not self.prepared.columns or self.reference.clusters.count == 1:
            return []
        members = (self._labels == cluster for cluster in range(self.reference.clusters.count))
        return [self._leading_by_name(_effects(self._values[m], self._values[~m])) for m in members]

    @cached_property
    def of_loops(self) -> list[dict[str, float]]:
        """For each loop, its leading columns and the share of each that the angle explains."""
        if not self.prepared.columns:
            return []
        loops = self.reference.loops.angles[self._rows].T
        return [self._leading_by_name(self._explained(np.c_[np.cos(a), np.sin(a)])) for a in loops]

    def _leading_by_name(self, strengths: Floats) -> dict[str, float]:
        columns = self._leading(np.abs(strengths))
        return {self._name(column): float(strengths[column]) for column in columns}

    def with_columns(self, finding: Finding) -> Finding:
        """A finding of clusters or loops, with the columns that make them."""
        if finding.kind in ("clusters", "hidden_clusters"):
            each = self.of_clusters
            described = [
                f"Cluster {cluster} has "
                + listed(f"{'high' if effect > 0 else 'low'} {name}" for name, effect in of.items())
                for cluster, of in enumerate(each[len(each) == 2 :], len(each) == 2)
            ]
        elif finding.kind in ("loops", "hidden_loop"):
            each = self.of_loops
            described = [f"Loop {n} runs through {listed(of)}" for n, of in enumerate(each, 1)]
        else:
            return finding
        ranked = sorted((rank, -abs(of[name]), name) for of in each for rank, name in enumerate(of))
        why = "".join(f" {sentence}." for sentence in described[:_MAX_DESCRIBED])
        return replace(
            finding,
            columns=tuple(dict.fromkeys(name for *_, name in ranked)),
            evidence=finding.evidence + why * (not finding.kind.startswith("hidden")),
        )

    def one_column(self) -> Iterator[Finding]:
        """Splits between neighbouring clusters that one column makes, and no others can."""
        if not self.of_clusters or self._are_components:
            return
        groups = [self._values[self._labels == c] for c in range(len(self.of_clusters))]
        means = np.array([group.mean(axis=0) for group in groups])
        nearest = (cdist(means, means) + np.diag(np.full(len(means), np.inf))).argmin(axis=1)
        splits: dict[str, list[tuple[int, int]]] = {}
        for a, b in sorted({(min(pair), max(pair)) for pair in enumerate(nearest.tolist())}):
            effects = np.abs(_effects(groups[a], groups[b]))
            first, *others = np.argsort(-effects, kind="stable")[: _MAX_OTHER_COLUMNS + 1]
            rest = groups[a][:, others], groups[b][:, others]
            if effects[first] > _APART and effects[others[0]] < _NO_VALLEY > _distance(*rest):
                splits.setdefault(self._name(first), []).append((a, b))
        if splits:
            pairs = [f"{a} | {b}" for pairs in splits.values() for a, b in pairs]
            which = "The split" if len(groups) == 2 else f"The split of clusters {listed(pairs, 4)}"
            yield Finding(
                "one_column",
                f"{which} is one column alone: {' or '.join(splits)}.",
                f"Along it they lie over {_APART:g} standard deviations apart, and along all the "
                f"other columns together under {_NO_VALLEY:g}.",
                "If that column is a code, a category or a batch, leave it out and check again.",
                columns=tuple(splits),
            )

    @property
    def _are_components(self) -> bool:
        """Principal components line up with clusters by design, and are exactly uncorrelated."""
        first = self.prepared.X[:, :5]
        if self.prepared.loadings is not None or first.shape[1] < 3:
            return False
        correlations = np.corrcoef(first / np.abs(first).max(axis=0), rowvar=False)
        return bool(np.abs(np.triu(correlations, 1)).max() < 0.01 / np.sqrt(len(first)))

    def repeated_column(self) -> Iterator[Finding]:
        """Columns that were not measured, whose every value keeps to one cluster."""
        count, labels, matches = self.reference.clusters.count, self.reference.clusters.labels, {}
        # In the sample one row stands for its copies, but they need not share its annotations.
        rows = np.unique(self._rows) if len(labels) > _MAX_ROWS else np.arange(len(labels))
        for name, column in self.prepared.annotations.items() if count > 1 else ():
            codes = pd.factorize(column.iloc[rows])[0]
            known = codes >= 0
            # A name for nearly every row would fit any clusters.
            if 0 < 2 * codes.max() < known.sum() > len(codes) / 2:
                one_way = _togetherness(codes[known], labels[rows[known]])
                if one_way >= _REPEATED:
                    back = _togetherness(labels[rows[known]], codes[known])
                    matches[str(name)] = back, one_way, column.nunique()
        if matches:
            names = sorted(matches, key=lambda name: matches[name], reverse=True)
            back, share, n_values = matches[names[0]]
            verb = "repeat" if back >= _REPEATED else "follow"
            yield Finding(
                "repeats_column",
                f"The clusters {verb} the column {names[0]}, which was not measured.",
                f"Rows that share one of its {counted(n_values, 'value')} also share one of the "
                f"{count:,} clusters, {share:.0%} of the time beyond chance.",
                "If it names a subject, a site or a batch, the clusters may be no more than that: "
                "average the rows of each (--average-by), or remove its effect.",
                columns=tuple(names),
            )


def _togetherness(given: Indices, other: Indices) -> float:
    """How often a row shares ``other`` with a row of the same ``given``: 0 by chance, 1 always."""
    rows = pd.DataFrame({"given": given, "other": other})
    mates, alike = (
        rows.groupby(keys)["given"].transform("size") - 1 for keys in ("given", ["given", "other"])
    )
    chance = np.sum((np.bincount(other) / len(other)) ** 2)
    return float(((alike / mates).mean() - chance) / (1 - chance)) if chance < 1 else 0.0


def _effects(one: Floats, other: Floats) -> Floats:
    """The difference in means of standardised columns, in deviations within the two groups."""
    within = np.sqrt((one.var(axis=0) + other.var(axis=0)) / 2)
    return (one.mean(axis=0) - other.mean(axis=0)) / np.maximum(within, 1e-3)


def _distance(one: Floats, other: Floats) -> float:
    """The Mahalanobis distance between two groups, less what fitting adds to it."""
    values, sides = np.r_[one, other], np.repeat([0, 1], [len(one), len(other)])
    if not np.ptp(values, axis=0).any():
        return 0.0
    rule = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.05).fit(values, sides)
    squared = rule.coef_[0] @ (rule.means_[1] - rule.means_[0])
    return float(np.sqrt(max(squared - values.shape[1] * (1 / len(one) + 1 / len(other)), 0)))
