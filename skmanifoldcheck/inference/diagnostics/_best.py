"""The search for the map that misleads least."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skmanifoldcheck._parallel import job_map
from skmanifoldcheck._validation import Floats, Indices
from skmanifoldcheck.distances import euclidean_coordinates, principal_components
from skmanifoldcheck.embedding import TSNEGraph, chosen_metric
from skmanifoldcheck.inference.diagnostics._compare import EmbeddingComparison
from skmanifoldcheck.inference.diagnostics._embedding import EmbeddingCheck, faults_of, judge
from skmanifoldcheck.inference.diagnostics._reference import Reference

_DEFAULT_PERPLEXITY = 30
_PERPLEXITIES = (10, 100)


class Candidate(NamedTuple):
    """A map, and the lines of Python that make it.

    ``points`` are of every row, or else of a sample, with a way to ``place`` the others.
    """

    name: str
    points: Floats
    recipe: tuple[str, ...] = ()
    place: Callable[[Floats], Floats] | None = None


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
    _candidate: Candidate = field(repr=False)
    _X: Floats = field(repr=False)

    @cached_property
    def embedding(self) -> Floats:
        """Every row on the map. Those outside the sample are placed when this is first read."""
        if self._candidate.place is None:
            return self._candidate.points
        Y = self.check.embedding.copy()
        rest = np.isnan(Y[:, 0])
        Y[rest] = self._candidate.place(self._X[rest])
        return Y


def best_map(
    reference: Reference, checks: Mapping[str, EmbeddingCheck], scores: Floats, plot_name: str
) -> BestMap:
    """Try the principal plot and the default t-SNE maps, and others if the best still misleads.

    The reference must be of a dense Euclidean table. ``checks`` are of the maps already judged,
    and the first is the one to beat. ``scores`` are the principal components.
    """
    n_rows, first = len(reference.X), next(iter(checks))
    principal = Candidate(plot_name, scores[:, :2], ("Y = report.scores[:, :2]",))
    rows = np.arange(n_rows)
    if len(reference.rows) < len(reference.sample.rows):
        rows = reference.with_rarities(len(reference.rows), checks[first].embedding)
    tried: dict[str, Candidate] = {}
    judged: dict[str, EmbeddingCheck] = {}

    def add(candidate: Candidate, check: EmbeddingCheck | None = None) -> None:
        if check is None or len(rows) < n_rows:  # scores rise with the rows, so all get the same
            Y = np.full((n_rows, candidate.points.shape[1]), np.nan)
            Y[rows] = candidate.points if candidate.place else candidate.points[rows]
            check = judge(reference, Y)
        name = f"another {candidate.name}" if candidate.name in tried else candidate.name
        tried[name], judged[name] = candidate, check

    def add_tsne(settings: dict[str, dict[str, Any]]) -> None:
        draw = partial(_tsne, reference.X[rows], rows, n_rows, reference.seed)
        for candidate in job_map(draw, list(settings.items()), reference.n_jobs):
            add(candidate)

    for name, check in checks.items():
        is_principal = np.array_equal(check.embedding, principal.points)
        add(Candidate(name, check.embedding, principal.recipe * is_principal), check)
    if not any(candidate.recipe for candidate in tried.values()):
        add(principal)
    add_tsne(_usual_settings(reference))
    if max(judged.values(), key=lambda check: check.score).verdict == "misleading":
        unrolled = _isomap(reference.X) if len(rows) == n_rows else ()
        for view in (*_side_views(scores), *_views(reference), *unrolled):
            add(view)
        add_tsne(_further_settings(reference))

    comparison = EmbeddingComparison(judged)
    best = comparison.ranking[0]
    return BestMap(
        name=best,
        is_judged_map=best == first,
        reason=_reason(best, first, judged),
        recipe=tried[best].recipe,
        check=judged[best],
        rows=rows,
        table=comparison.table,
        _candidate=tried[best],
        _X=reference.X,
    )


def _views(reference: Reference) -> Iterator[Candidate]:
    """The planes in which the tests found their structure."""
    for name, test, none in (("clusters", reference.clusters, 1), ("loops", reference.loops, 0)):
        if test.count > none:
            yield Candidate(f"view of the {name}", test.plane, (f"Y = report.check.{name}.plane",))


def _side_views(scores: Floats) -> Iterator[Candidate]:
    for axis in (0, 1) if scores.shape[1] > 2 else ():
        recipe = f"Y = report.scores[:, [{axis}, 2]]"
        yield Candidate(f"PC{axis + 1} against PC3", scores[:, [axis, 2]], (recipe,))


def _isomap(X: Floats) -> Iterator[Candidate]:
    """It unrolls a curve or a sheet, which t-SNE tears."""
    points = principal_components(euclidean_coordinates(X, "geodesic"), 2)
    recipe = (
        "from skmanifoldcheck.distances import euclidean_coordinates, principal_components",
        "Y = principal_components(euclidean_coordinates(report.X, 'geodesic'), 2)",
    )
    if points.shape[1] == 2:
        yield Candidate("Isomap", points, recipe)


def _usual_settings(reference: Reference) -> dict[str, dict[str, Any]]:
    settings = {"t-SNE": {"metric": "euclidean"}}
    has_directions = reference.X.any(axis=1).all()  # a row at the mean has none
    if has_directions and chosen_metric(reference.X, "auto") == "cosine":
        settings["cosine t-SNE"] = {"metric": "cosine"}
    return settings


def _further_settings(reference: Reference) -> dict[str, dict[str, Any]]:
    limit = max(1, (len(reference.distinct) - 1) // 3)
    low, high = (min(perplexity, limit) for perplexity in _PERPLEXITIES)
    settings: dict[str, dict[str, Any]] = {
        f"t-SNE at perplexity {perplexity}": {"metric": "euclidean", "perplexity": perplexity}
        for perplexity in (low, high)
        if perplexity != min(_DEFAULT_PERPLEXITY, limit)
    }
    for view in _views(reference):
        settings[f"t-SNE started from the {view.name}"] = {"metric": "euclidean", "start": view}
    return settings


def _tsne(
    X: Floats, rows: Indices, n_rows: int, seed: int, setting: tuple[str, dict[str, Any]]
) -> Candidate:
    """The map of some ``rows`` that `CosineTSNE` would make."""
    name, options = setting
    start, perplexity = options.get("start"), options.get("perplexity", _DEFAULT_PERPLEXITY)
    graph = TSNEGraph(X, metric=options["metric"], max_perplexity=perplexity)
    init = start.points[rows] if start else None
    points = graph.embed(perplexity, init=init, random_state=seed).points

    sampled = "[report.best.rows]" if len(rows) < n_rows else ""
    arguments = [f"{key}={value!r}" for key, value in options.items() if key != "start"]
    arguments += [f"init=Y{sampled}"] * bool(start) + [f"random_state={seed}"]
    use = f"fit(report.X{sampled}).transform" if sampled else "fit_transform"
    recipe = (
        "from skmanifoldcheck import CosineTSNE",
        *(start.recipe if start else ()),
        f"Y = CosineTSNE({', '.join(arguments)}).{use}(report.X)",
    )
    place = partial(graph.place, points, perplexity=perplexity) if sampled else None
    return Candidate(name, points, recipe, place)


def _reason(best: str, first: str, checks: Mapping[str, EmbeddingCheck]) -> str:
    if best == first:
        return f"None of the {len(checks) - 1} other maps that were tried does better."
    left = faults_of(checks[best])
    return (
        f"Of {len(checks)} maps it misleads least: it scores {checks[best].score:.2f} against "
        f"{checks[first].score:.2f}, and {f'still {left}' if left else 'has no fault'}."
    )
