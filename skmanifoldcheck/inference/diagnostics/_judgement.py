"""What the evidence on a map comes to, in findings and in the reading of its groups."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from skmanifoldcheck._validation import Indices
from skmanifoldcheck._words import counted, listed
from skmanifoldcheck.inference.diagnostics._finding import Finding, p_text
from skmanifoldcheck.inference.diagnostics._gaps import Gap
from skmanifoldcheck.inference.diagnostics._joins import Join
from skmanifoldcheck.inference.diagnostics._readings import FAITHFUL, MISPLACED, Reading
from skmanifoldcheck.inference.diagnostics._reference import Reference
from skmanifoldcheck.inference.diagnostics._rings import Ring

FAULTS = {
    "hidden_clusters": "hides clusters",
    "hidden_loop": "hides a loop",
    "hidden_void": "flattens a hollow shape",
    "invented_clusters": "invents clusters",
    "invented_loop": "invents a loop",
    "fold": "folds the data onto itself",
}
"""The kinds of finding that make a map misleading, and what each says that the map does."""

_LOBE = 0.25  # of the rows that it is torn from: a smaller piece is a lobe
_FEW = 0.1  # of all rows: lobes that hold more, or unconfirmed islands, decide the reading


@dataclass(frozen=True, eq=False, kw_only=True)
class Evidence:
    """Everything that was measured on one map."""

    reference: Reference
    pieces: Indices
    gaps: list[Gap]
    rings: list[Ring]
    joins: list[Join]
    hidden_loops: tuple[int, ...]
    hides_void: bool
    arch: float
    trustworthiness: float
    n_misplaced: int

    @cached_property
    def faults(self) -> dict[Finding, float]:
        """Each fault, with the share of the rows that it touches."""
        holes = [*self._hidden_loops(), *self._hidden_voids()]
        folds = [] if holes else self._folds()  # the two sides of a hidden hole are a fold too
        return dict(
            [*self._hidden_clusters(), *holes, *self._tears(), *self._invented_rings(), *folds]
        )

    @property
    def costs(self) -> list[float]:
        """The share of the rows that each fault touches. A lobe counts, though it is no fault."""
        lobes = [self.torn_share] if self._only_lobes and self.torn_share else []
        shares = {fault.kind: min(share, 1.0) for fault, share in self.faults.items()}
        if "invented_clusters" in shares:  # a ring is then one more space that was torn open
            shares.pop("invented_loop", None)
        return [*shares.values(), *lobes]

    @property
    def shape_shown(self) -> float | None:
        """How much of the data's clusters and loops the map shows; None if it has neither."""
        clusters, loops = self.reference.clusters, self.reference.loops
        shown = [1 - self._mingled_share] if clusters.count > 1 else []
        shown += [1 - len(self.hidden_loops) / loops.count] if loops.count else []
        return float(np.mean(shown)) if shown else None

    @property
    def notes(self) -> list[Finding]:
        """The findings that do not make the map misleading, and name no lost neighbour."""
        return [*self._other_gaps(), *self._touches(), *self._open_rings(), *self._arch()]

    def lost_neighbors(self) -> Iterator[Finding]:
        if self.trustworthiness < FAITHFUL:
            yield Finding(
                "lost_neighbors",
                "Many rows that are neighbours in the plot are not neighbours in the data.",
                f"Trustworthiness is {self.trustworthiness:.3f}, where a faithful plot has at "
                f"least {FAITHFUL} and a random one 0.5."
                + f" It is below {MISPLACED} for {counted(self.n_misplaced, 'row')}."
                * bool(self.n_misplaced),
                "Do not read which rows lie close together.",
                borderline=self.trustworthiness > FAITHFUL - 0.005,
            )

    def read_groups(self) -> Reading:
        """The score is the share of rows neither torn off nor mingled, less half of the unsure."""
        kinds = {fault.kind for fault in self.faults}
        unsure = self._share(self._set_apart("invented", "unconfirmed")) - self.torn_share
        score = (1 - self.torn_share - max(unsure, 0) / 2) * (1 - self._mingled_share)
        n_real = len(self._gaps("real"))
        if "invented_clusters" in kinds:
            return Reading(score, False, "The plot shows groups that are one piece in the data.")
        if "hidden_clusters" in kinds:
            return Reading(score, False, "Groups that are apart in the data overlap in the plot.")
        if unsure > _FEW:
            return Reading(
                score, None, "The data does not settle whether all its groups are apart."
            )
        if n_real:
            but = "" if n_real == len(self.gaps) else ", but for small pieces"
            return Reading(score, True, f"The groups in the plot are apart in the data{but}.")
        if self.reference.clusters.count > 1:
            return Reading(score, None, "The data's clusters lie side by side, with no clear gap.")
        if "fold" in kinds:
            return Reading(score, None, "The plot shows one piece, but it has layers.")
        if self.trustworthiness >= FAITHFUL:
            return Reading(score, True, "The plot shows one piece, and no more were found.")
        # One piece is also what a map of noise shows.
        sentence = "The plot shows one piece, but keeps too little to rule groups out."
        return Reading(min(score, max(2 * self.trustworthiness - 1, 0)), None, sentence)

    @cached_property
    def torn_share(self) -> float:
        return self._share(self._set_apart("invented"))

    @cached_property
    def _sizes(self) -> Indices:
        return np.bincount(self.pieces[self.pieces >= 0])

    @cached_property
    def _mingled_share(self) -> float:
        """Twice the share of neighbours from other clusters, averaged over the clusters."""
        shares = [join.share for join in self.joins if join.kind != "fold"]
        return min(1.0, 4 * sum(shares) / self.reference.clusters.count)

    def _gaps(self, *statuses: str) -> list[Gap]:
        return [gap for gap in self.gaps if gap.status in statuses]

    def _joins(self, kind: str) -> list[Join]:
        return [join for join in self.joins if join.kind == kind]

    def _groups(self, *statuses: str) -> list[list[int]]:
        """The sets of pieces that such gaps part, each with its largest first."""
        groups = DisjointSet(range(len(self._sizes)))
        for gap in self._gaps(*statuses):
            groups.merge(gap.a, gap.b)
        return [
            sorted(group, key=lambda piece: (-self._sizes[piece], piece))
            for group in groups.subsets()
            if len(group) > 1
        ]

    def _set_apart(self, *statuses: str) -> list[int]:
        return [piece for group in self._groups(*statuses) for piece in group[1:]]

    def _share(self, pieces: list[int]) -> float:
        return float(self._sizes[pieces].sum() / self._sizes.sum())

    def _rows(self, pieces: list[int]) -> tuple[int, ...]:
        return tuple(np.flatnonzero(np.isin(self.pieces, pieces)).tolist())

    @cached_property
    def _only_lobes(self) -> bool:
        groups = self._groups("invented")
        is_lobe = (self._share(group[1:]) < _LOBE * self._share(group) for group in groups)
        return self.torn_share < _FEW and all(is_lobe)

    def _tear_evidence(self) -> str:
        tears = self._gaps("invented")
        crossing = min(1.0, float(np.median([gap.crossing for gap in tears])))
        return (
            f"Neighbours in the data cross the gap between pieces "
            f"{listed((f'{gap.a} | {gap.b}' for gap in tears), 4)} about {crossing:.0%} as often "
            "as other cuts of the same rows."
        )

    def _tears(self) -> Iterator[tuple[Finding, float]]:
        if self._only_lobes:
            return
        n_torn, n_real = len(self._gaps("invented")), len(self._gaps("real"))
        finding = Finding(
            "invented_clusters",
            f"The plot invents clusters: {_gaps_of(n_torn, len(self.gaps))} "
            f"{'tear' if n_torn > 1 else 'tears'} apart rows that form one piece in the data.",
            self._tear_evidence(),
            "Read only the real gaps as borders between groups."
            if n_real
            else "Do not read the gaps in this plot as groups.",
            self._rows(self._set_apart("invented")),
        )
        yield finding, self.torn_share

    def _other_gaps(self) -> Iterator[Finding]:
        if real := self._gaps("real"):
            yield Finding(
                "real_gaps",
                f"The plot shows {len(real) + 1} real groups.",
                f"The data has a valley in density across {_gaps_of(len(real), len(self.gaps))}, "
                "with no way round.",
                "Read these gaps as borders between groups, but not their widths as distances.",
            )
        if self._only_lobes and (lobes := self._set_apart("invented")):
            rows = self._rows(lobes)
            yield Finding(
                "invented_lobe",
                f"The plot sets {len(rows):,} rows apart in {counted(len(lobes), 'small lobe')} "
                "that the data does not have.",
                self._tear_evidence(),
                f"Read piece{'s' * (len(lobes) > 1)} {listed(sorted(lobes))} as part of a larger "
                "group.",
                rows,
            )
        if unsure := self._gaps("unconfirmed"):
            pairs = (f"{g.a} | {g.b} ({g.size_a:,} and {g.size_b:,} rows)" for g in unsure)
            yield Finding(
                "unconfirmed_gaps",
                f"The data neither confirms nor refutes {_gaps_of(len(unsure), len(self.gaps))}.",
                f"No valley is shown between pieces {listed(pairs, 4)}, and none is ruled out.",
                "Treat these pieces as groups only on other evidence, or with more rows.",
                _union(gap.rows for gap in unsure),
            )

    def _hidden_clusters(self) -> Iterator[tuple[Finding, float]]:
        if overlaps := self._joins("clusters"):
            clusters, hidden = self.reference.clusters, _clusters_in(overlaps)
            which = f"clusters {listed(hidden)}" if len(hidden) <= 6 else len(hidden)
            finding = Finding(
                "hidden_clusters",
                "The plot hides clusters: groups that are apart in the data overlap in it.",
                f"The data has {clusters.count} clusters ({p_text(clusters.pvalue)}), of which "
                f"{'all' if len(hidden) == clusters.count > 2 else which} overlap. "
                + max(overlaps, key=lambda join: join.share).evidence,
                "Colour the plot by cluster, or plot the directions that part the clusters.",
                _union(join.rows for join in overlaps),
                borderline=clusters.borderline,
            )
            yield finding, self._mingled_share

    def _touches(self) -> Iterator[Finding]:
        if (touches := self._joins("touch")) and not self._joins("clusters"):
            yield Finding(
                "touching_clusters",
                "Some clusters touch in the plot, but each keeps to a region of its own.",
                f"Clusters {listed(_clusters_in(touches))} meet at their edges. At most "
                + max(touches, key=lambda join: join.share).evidence,
                "Colour the plot by cluster to see the borders.",
                _union(join.rows for join in touches),
            )

    def _folds(self) -> Iterator[tuple[Finding, float]]:
        if folds := self._joins("fold"):
            share = sum(fold.share for fold in folds)
            finding = Finding(
                "fold",
                "The plot folds the data: separate layers lie on top of each other in it.",
                f"At {counted(len(folds), 'place')}, holding {share:.0%} of the rows, what lies "
                "between the plot's neighbours in the data is empty space, or is drawn elsewhere.",
                "Look at the layers from the side, or in three dimensions.",
                _union(fold.rows for fold in folds),
            )
            yield finding, share

    def _hidden_loops(self) -> Iterator[tuple[Finding, float]]:
        if self.hidden_loops:
            loops = self.reference.loops
            finding = Finding(
                "hidden_loop",
                "The plot hides a loop: the rows close round a hole that it does not show.",
                f"The data has {counted(loops.count, 'loop')} ({p_text(loops.pvalue)}); the plot "
                f"shows {loops.count - len(self.hidden_loops) or 'none'}.",
                "Describe the rows by their angle round the loop, not by their place in the plot.",
                _union(loops.rows[loop] for loop in self.hidden_loops),
                borderline=loops.borderline,
            )
            yield finding, len(self.hidden_loops) / loops.count

    def _hidden_voids(self) -> Iterator[tuple[Finding, float]]:
        voids = self.reference.voids
        if self.hides_void:
            finding = Finding(
                "hidden_void",
                "The plot flattens a hollow shape: its front and back lie on top of each other.",
                f"The data encloses {counted(voids.count, 'void')} ({p_text(voids.pvalue)}), which "
                "no flat map can show.",
                "Look at the data in three or more dimensions.",
                borderline=voids.borderline,
            )
            yield finding, 1.0

    def _invented_rings(self) -> Iterator[tuple[Finding, float]]:
        if rings := [ring for ring in self.rings if ring.status == "invented"]:
            finding = Finding(
                "invented_loop",
                "The plot invents a loop: it shows a closed ring that is not one in the data.",
                rings[0].evidence,
                "Do not read the ring as a cycle.",
                _union(ring.rows for ring in rings),
            )
            yield finding, len(finding.rows) / len(np.unique(self.reference.rows))

    def _open_rings(self) -> Iterator[Finding]:
        if rings := [ring for ring in self.rings if ring.status == "unconfirmed"]:
            yield Finding(
                "unconfirmed_loop",
                "The plot shows a ring that the data neither confirms nor refutes.",
                "No loop that runs this way is shown, and nothing shows that the hole is filled.",
                "Read the ring as a cycle only on other evidence, or with more rows.",
                _union(ring.rows for ring in rings),
            )

    def _arch(self) -> Iterator[Finding]:
        if self.arch:
            yield Finding(
                "arch",
                "The arch in the plot is one gradient, bent.",
                f"The rows lie in a band that turns through {np.degrees(self.arch):.0f} degrees, "
                "and the data's neighbours lie together along it.",
                "Order the rows along the arch. Its height is no second factor, and its two ends "
                "are the rows that differ most.",
            )


def _gaps_of(count: int, total: int) -> str:
    if count == total:
        return "its one gap" if total == 1 else f"all its {total} gaps"
    return f"{count} of its {total} gaps"


def _clusters_in(joins: list[Join]) -> list[int]:
    return sorted({cluster for join in joins for cluster in (join.a, join.b)})


def _union(sets: Iterable[Indices]) -> tuple[int, ...]:
    return tuple(np.unique(np.concatenate(list(sets))).tolist())
