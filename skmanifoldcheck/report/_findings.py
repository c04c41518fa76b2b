"""The verdict and the data's shape, in plain sentences."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from skmanifoldcheck.inference import EmbeddingCheck, Finding, ShapeTest
from skmanifoldcheck.inference.diagnostics._finding import counted, p_text
from skmanifoldcheck.report._paper import PaperAnalysis

_FAULTS = {
    "hidden_clusters": "hides clusters",
    "hidden_loop": "hides a loop",
    "hidden_void": "flattens a hollow shape",
    "invented_clusters": "invents clusters",
    "invented_loop": "invents a loop",
    "fold": "folds the data onto itself",
}
_LONG_COSINE_BAR = 0.5  # a whole circle of directions has 1.5


def headline(check: EmbeddingCheck) -> str:
    if check.verdict == "faithful":
        return "The PCA plot is faithful: no sign was found that it hides or invents anything."
    if check.verdict == "incomplete":
        return (
            "The PCA plot is incomplete: no hidden shape was found, but many rows that look close "
            "in it are not."
        )
    *others, last = (_FAULTS[f.kind] for f in check.findings if f.kind in _FAULTS)
    return f"The PCA plot is misleading: it {', '.join(others)}{' and ' * bool(others)}{last}."


def shape_findings(check: EmbeddingCheck) -> Iterator[Finding]:
    clusters, loops, voids = check.clusters, check.loops, check.voids
    if clusters.count > 1:
        *larger, smallest = (f"{size:,}" for size in np.bincount(clusters.labels))
        yield Finding(
            "clusters",
            f"The rows form {clusters.count} clusters, of {', '.join(larger)} and {smallest} rows.",
            _evidence(clusters),
            "Compare the clusters with what you know about the rows, and study each on its own.",
        )
    if loops.count:
        yield Finding(
            "loops",
            f"The data has {counted(loops.count, 'loop')}: the rows close round a real hole.",
            _evidence(loops),
            "Look for a cycle behind it, and use each row's angle as a coordinate.",
        )
    if voids.count:
        yield Finding(
            "voids",
            f"The data has {counted(voids.count, 'void')}: the rows enclose a hollow, as a "
            "sphere does.",
            _evidence(voids),
            "Look for a constraint, such as a fixed length, that keeps rows out of the middle.",
        )
    if clusters.count == 1:
        yield Finding(
            "one_piece",
            "No clusters were found.",
            _evidence(clusters, "cannot reject"),
            "A clustering method will still return groups; read them as slices of a continuum.",
        )
    if not (loops.count or voids.count):
        yield Finding(
            "no_holes",
            "No loop and no void was found.",
            f"Chance explains the best candidate for a loop ({p_text(loops.pvalue)}) and for a "
            f"void ({p_text(voids.pvalue)}).",
            "Do not read a ring in any map of this table as a cycle.",
        )


def dimension_finding(estimator: Any, dimension: float, paper: PaperAnalysis) -> Finding:
    """``scale_`` is None where a MultiscaleID found no scale between noise and curvature."""
    rules = [round(value) for value in paper.dimension_rules.values()]
    span = f"{min(rules)}" if min(rules) == max(rules) else f"{min(rules)} to {max(rules)}"
    linear = f"The linear rules, which see no curves and no small components, give {span}."
    about = f"about {round(dimension, 1):g}"
    sentence = f"Locally the data has {about} dimension{'s' * (round(dimension, 1) != 1)}."
    source = f"{type(estimator).__name__} gives {dimension:.3g}."
    if getattr(estimator, "scale_", 0) is None:
        sentence = f"The data has no clear dimension; {about} is a rough guide."
        source = "At no scale does the signal stand clear of the noise."
    elif hasattr(estimator, "scale_"):
        source = f"It is read from neighbourhoods of {estimator.scale_:,} rows."
    advice = (
        f"Look for about {counted(max(1, round(dimension)), 'underlying factor')}. Keep more "
        "components than that where the data is curved or a small one matters."
    )
    return Finding("dimension", sentence, f"{source} {linear}", advice)


def ring_of_directions(check: EmbeddingCheck, paper: PaperAnalysis) -> Iterator[Finding]:
    bar = paper.longest_bar("cosine", 1)
    if bar and bar[1] - bar[0] > _LONG_COSINE_BAR and not check.loops.count:
        yield Finding(
            "ring_of_directions",
            "Under cosine distance the rows form a ring of directions, not a hole in the data.",
            f"The longest cosine loop lasts {bar[1] - bar[0]:.2f}, yet the data has no loop "
            f"({p_text(check.loops.pvalue)}). Seen from its mean, any nearly flat cloud lies all "
            "round a circle.",
            "Do not read a ring in a cosine map, or U-shaped cosine distances, as a cycle.",
        )


def _evidence(test: ShapeTest, outcome: str = "rejects") -> str:
    return f'The test {outcome} ({p_text(test.pvalue)}) this hypothesis: "{test.null}"'
