"""The verdict and the data's shape, in plain sentences."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from skmanifoldcheck._words import counted, listed
from skmanifoldcheck.inference import ClusterTest, LoopTest, VoidTest
from skmanifoldcheck.inference.clusters import SeparationTest
from skmanifoldcheck.inference.diagnostics import (
    READINGS,
    BestMap,
    EmbeddingCheck,
    Finding,
    faults_of,
    p_text,
)
from skmanifoldcheck.report._paper import PaperAnalysis

_LONG_COSINE_BAR = 0.5  # a whole circle of directions has 1.5
_MAX_LISTED_SIZES = 6


def headline(subject: str, check: EmbeddingCheck) -> str:
    if check.verdict == "misleading":
        return f"The {subject} is misleading: it {faults_of(check)}."
    n_real = int((check.gaps["status"] == "real").sum())
    groups = f"it shows {n_real + 1} real groups"
    if check.verdict == "faithful":
        kept = f"{groups}, and keeps the rows' neighbours"
        nothing = "no sign was found that it hides or invents anything"
        return f"The {subject} is faithful: {kept if n_real else nothing}."
    return (
        f"The {subject} is incomplete: {groups if n_real else 'no hidden shape was found'}, but "
        "many rows that look close in it are not."
    )


def advice(check: EmbeddingCheck, search: Callable[[], BestMap]) -> str:
    """The search for a better map is made only if this one is not faithful."""
    if check.verdict != "faithful" and not (best := search()).is_judged_map:
        if best.check.verdict == check.verdict == "misleading":
            read = _what_to_read(best.check)
            return f"Every map that was tried misleads, {best.name} least: {read}."
        order = ["misleading", "incomplete", "faithful"].index
        if order(best.check.verdict) > order(check.verdict):
            return f"Use the better map, {best.name}, and {_what_to_read(best.check)}."
    if check.verdict == "misleading":
        remedy = check.findings[0].advice
        return f"No better map was found, so {remedy[0].lower()}{remedy[1:]}"
    return f"Use this plot, and {_what_to_read(check)}."


def _what_to_read(check: EmbeddingCheck) -> str:
    trusted = check.readings["trusted"]
    yes, no = ([READINGS[r] for r in READINGS if trusted[r] is answer] for answer in (True, False))
    if not yes:
        return "take it only as a rough sketch"
    return (
        f"read its {listed(yes)}"
        + f", but not its {listed(no).replace(' and ', ' or ')}" * bool(no)
    )


def shape_findings(check: EmbeddingCheck) -> Iterator[Finding]:
    clusters, loops, voids = check.clusters, check.loops, check.voids
    if clusters.count > 1:
        yield _tested(
            clusters,
            "clusters",
            f"The rows form {clusters.count:,} clusters, of {_sizes(clusters.labels)}",
            f"Valleys in density part them, deeper than chance makes ({p_text(clusters.pvalue)}).",
            "Compare the clusters with what you know about the rows, and study each on its own.",
        )
    if loops.count:
        yield _tested(
            loops,
            "loops",
            f"The data has {counted(loops.count, 'loop')}: the rows close round a real hole",
            f"The middle has {loops.ratio.max():.0%} of the rim's density, less than chance "
            f"allows ({p_text(loops.pvalue)}). The widest gap in the rim is "
            f"{np.degrees(np.max(loops.widest_gap)):.0f}\N{DEGREE SIGN}.",
            "Look for a cycle behind it, and use each row's angle as a coordinate.",
        )
    if voids.count:
        yield _tested(
            voids,
            "voids",
            f"The data has {counted(voids.count, 'void')}: the rows enclose a hollow, as a "
            "sphere does",
            f"The hollow has {voids.ratio.max():.0%} of the shell's density, less than chance "
            f"allows ({p_text(voids.pvalue)}).",
            "Look for a constraint, such as a fixed length, that keeps rows out of the middle.",
        )
    if clusters.count == 1:
        yield _tested(
            clusters,
            "one_piece",
            "No split into clusters was found",
            f"Chance could have made the deepest valley in density ({p_text(clusters.pvalue)}).",
            "A clustering method will still return groups; test them with separation_test.",
        )
    if not (loops.count or voids.count):
        yield _tested(
            loops if loops.pvalue <= voids.pvalue else voids,
            "no_holes",
            "No loop and no void was found",
            f"Chance could have made the best candidate for a loop ({p_text(loops.pvalue)}) and "
            f"for a void ({p_text(voids.pvalue)}).",
            "Read a ring in a map of this table as a cycle only on other evidence.",
        )


def _sizes(labels: np.ndarray) -> str:
    sizes = np.bincount(labels)
    if sizes.min() == sizes.max():
        return f"{sizes[0]:,} rows each"
    if len(sizes) > _MAX_LISTED_SIZES:
        return f"{sizes.min():,} to {sizes.max():,} rows"
    return f"{listed(f'{size:,}' for size in sizes)} rows"


def separation_finding(separation: SeparationTest | None) -> Iterator[Finding]:
    if separation is None:
        return
    pairs, count = separation.pairs, separation.count
    n_groups = len({*pairs["a"], *pairs["b"]})
    own = pairs[pairs["adjacent"]]
    connected, undecided = (
        listed((f"{p.a} | {p.b}" for p in own[own["status"] == status].itertuples()), 5)
        for status in ("connected", "undecided")
    )
    if count == n_groups:
        claim = f"The {n_groups} labelled groups are {'both' if count == 2 else 'all'} separate"
    elif count == 1:
        claim = f"The {n_groups} labelled groups are not shown to be separate"
    else:
        claim = f"The {n_groups} labelled groups form {count} separate sets"
    evidence = [
        f"A valley in density parts {(pairs['status'] == 'separate').sum():,} of the "
        f"{counted(len(pairs), 'pair')}." * (count > 1),
        f"A valley is ruled out between {connected}." * bool(connected),
        f"The rows do not settle {undecided}." * bool(undecided),
    ]
    if count == n_groups:
        advice = "Treat them as distinct groups."
    elif connected:
        advice = (
            "Groups with no valley between them may still differ on average; treat them as regions "
            "of one continuum."
        )
    else:
        advice = "The groups that are not settled may still be apart; more rows would tell."
    yield _tested(separation, "separation", claim, " ".join(filter(None, evidence)), advice)


def _tested(
    test: ClusterTest | LoopTest | VoidTest | SeparationTest,
    kind: str,
    claim: str,
    evidence: str,
    advice: str,
) -> Finding:
    borderline = test.borderline
    what = "the weakest border" if kind in ("clusters", "separation") and test.count > 2 else "this"
    sentence = claim + (f"; {what} is borderline." if borderline else ".")
    return Finding(kind, sentence, evidence, advice, borderline=borderline)


def dimension_finding(estimator: Any, dimension: float, paper: PaperAnalysis) -> Finding:
    """``scale_`` is None where a MultiscaleID found no scale between noise and curvature."""
    rules = [round(value) for value in paper.dimension_rules.values()]
    span = f"{min(rules)}" if min(rules) == max(rules) else f"{min(rules)} to {max(rules)}"
    linear = f"The linear rules, which see no curves and no small components, give {span}."
    about = f"about {round(dimension, 1):g}"
    sentence = f"Locally the data has {about} dimension{'s' * (round(dimension, 1) != 1)}."
    source = f"{type(estimator).__name__} gives {dimension:.3g}."
    if getattr(estimator, "scale_", 0) is None:
        sentence = f"The data's dimension is unclear; {about} is a rough guide."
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
