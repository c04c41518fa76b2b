"""The search for the map that misleads least."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from skmanifoldcheck._parallel import job_map
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.embedding import CosineTSNE
from skmanifoldcheck.inference.diagnostics._compare import EmbeddingComparison
from skmanifoldcheck.inference.diagnostics._embedding import EmbeddingCheck, judge
from skmanifoldcheck.inference.diagnostics._finding import listed
from skmanifoldcheck.inference.diagnostics._judgement import FAULTS
from skmanifoldcheck.inference.diagnostics._reference import Reference

_PERPLEXITIES = (10, 100)  # beside the default


@dataclass(frozen=True, eq=False)
class Candidate:
    """A map of the whole table, or a t-SNE to fit; and the lines of Python that make it from X."""

    name: str
    source: Floats | CosineTSNE
    recipe: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class BestMap:
    """The map that misleads least, among the caller's and those that were tried.

    Attributes
    ----------
    name : str
    is_judged_map : bool
        Whether it is the map that the verdict is about.
    check : EmbeddingCheck
        Of a long table, its ``embedding`` may be NaN outside ``rows``.
    rows : ndarray of shape (n_judged,)
        The rows on which the candidates were judged: all, or a sample of a long table.
    recipe : tuple of str
        Lines of Python that make the map ``Y`` from ``report``; none for a map of the caller's.
    reason : str
    table : DataFrame
        All candidates, best first, as in `EmbeddingComparison`.
    """

    name: str
    is_judged_map: bool
    reason: str
    recipe: tuple[str, ...]
    check: EmbeddingCheck = field(repr=False)
    rows: Indices = field(repr=False)
    table: pd.DataFrame = field(repr=False)
    _source: Floats | CosineTSNE = field(repr=False)
    _X: Floats = field(repr=False)

    @cached_property
    def embedding(self) -> Floats:
        """Every row on the map. Those outside the sample are placed when this is first read."""
        if isinstance(self._source, np.ndarray):
            return self._source
        Y = self.check.embedding.copy()
        if (rest := np.isnan(Y[:, 0])).any():
            Y[rest] = self._source.transform(self._X[rest])
        return Y


def best_map(
    reference: Reference, checks: Mapping[str, EmbeddingCheck], principal: Candidate
) -> BestMap:
    """Try the principal plot and the default t-SNE maps, and others while the best misleads.

    The reference must be of a dense Euclidean table. ``checks`` are of the maps already judged.
    """
    rows, first = np.arange(len(reference.X)), next(iter(checks))
    if len(reference.rows) < len(reference.sample.rows):
        rows = reference.with_rarities(len(reference.rows), checks[first].embedding)
    tried = {name: Candidate(name, check.embedding) for name, check in checks.items()}
    if principal.name in tried and np.array_equal(tried[principal.name].source, principal.source):
        tried[principal.name] = principal
    # A map scores higher on more rows, so all are judged on the same.
    is_whole = len(rows) == len(reference.X)
    judged = dict(checks) if is_whole else {}

    def attempt(candidate: Candidate) -> tuple[Candidate, EmbeddingCheck]:
        Y, source = np.full((len(reference.X), 2), np.nan), candidate.source
        if isinstance(source, np.ndarray):
            Y = np.full_like(source, np.nan)
            Y[rows] = source[rows]
        else:
            Y[rows] = source.fit_transform(reference.X[rows])
        return candidate, judge(reference, Y)

    usual = [*tried.values(), principal, *_usual(reference, rows)]
    for candidates in (usual, _further(reference, rows)):
        new = {c.name: c for c in reversed(list(candidates)) if c.name not in judged}
        for candidate, check in job_map(attempt, list(new.values())[::-1], reference.n_jobs):
            tried[candidate.name], judged[candidate.name] = candidate, check
        comparison = EmbeddingComparison(judged)
        best = tried[comparison.ranking[0]]
        if judged[best.name].verdict != "misleading":
            break
    return BestMap(
        name=best.name,
        is_judged_map=best.name == first,
        reason=_reason(best.name, first, judged),
        recipe=best.recipe,
        check=judged[best.name],
        rows=rows,
        table=comparison.table,
        _source=best.source,
        _X=reference.X,
    )


def _usual(reference: Reference, rows: Indices) -> Iterator[Candidate]:
    yield _tsne("t-SNE", reference, rows, metric="euclidean")
    if reference.X.any(axis=1).all():  # a row at the mean has no direction
        yield _tsne("cosine t-SNE", reference, rows, metric="cosine")


def _further(reference: Reference, rows: Indices) -> Iterator[Candidate]:
    for name, test in (("clusters", reference.clusters), ("loops", reference.loops)):
        if test.count > (name == "clusters"):
            recipe = f"Y = report.check.{name}.plane"
            yield Candidate(f"linear view of the {name}", test.plane, (recipe,))
    limit = (len(reference.distinct) - 1) / 3
    for perplexity in sorted({int(min(p, limit)) for p in _PERPLEXITIES} - {0, 30}):
        name = f"t-SNE at perplexity {perplexity}"
        yield _tsne(name, reference, rows, metric="euclidean", perplexity=perplexity)
    for name, test in (("clusters", reference.clusters), ("loops", reference.loops)):
        if test.count > (name == "clusters"):
            start = f"report.check.{name}.plane", test.plane
            yield _tsne(
                f"t-SNE started from the {name}", reference, rows, start, metric="euclidean"
            )
    if widest := int(min(_PERPLEXITIES[-1], limit)):
        yield _tsne("geodesic t-SNE", reference, rows, metric="geodesic", perplexity=widest)


def _tsne(
    name: str,
    reference: Reference,
    rows: Indices,
    start: tuple[str, Floats] | None = None,
    **options: Any,
) -> Candidate:
    options["random_state"] = reference.seed
    sampled = "" if len(rows) == len(reference.X) else "[report.best.rows]"
    arguments = [f"{key}={value!r}" for key, value in options.items()]
    if start:
        arguments.append(f"init={start[0]}{sampled}")
        options["init"] = start[1][rows]
    use = f"fit(report.X{sampled}).transform" if sampled else "fit_transform"
    recipe = (
        "from skmanifoldcheck import CosineTSNE",
        f"Y = CosineTSNE({', '.join(arguments)}).{use}(report.X)",
    )
    return Candidate(name, CosineTSNE(**options), recipe)


def _reason(best: str, first: str, checks: Mapping[str, EmbeddingCheck]) -> str:
    if best == first:
        return f"None of the {len(checks) - 1} other maps that were tried does better."
    left = [FAULTS[f.kind] for f in checks[best].findings if f.kind in FAULTS]
    return (
        f"Of {len(checks)} maps it misleads least: it scores {checks[best].score:.2f} against "
        f"{checks[first].score:.2f}, and {f'still {listed(left)}' if left else 'has no fault'}."
    )
