"""For each finding, a plane in which it can be seen."""

from typing import NamedTuple

import numpy as np

from skmanifoldcheck._validation import Floats, Indices, unit_scale
from skmanifoldcheck.distances import metric_space
from skmanifoldcheck.inference import Finding
from skmanifoldcheck.inference.clusters import discriminant_view, stray_share
from skmanifoldcheck.report._summary import Summary

DIRECTIONS = "Direction 1", "Direction 2"
TSNE_AXES = "t-SNE 1", "t-SNE 2"
_N_NEIGHBORS = 5
_ROWS_PER_COMPONENT = 10  # with fewer, a fit could bend noise into a ring


class View(NamedTuple):
    """The shown rows in a plane. ``colour`` says what should colour them.

    It is ``"clusters"``, ``"angle"``, ``"labels"``, ``"trustworthiness"``, or ``"depth"`` for the
    direction that the judged map flattens.
    """

    coordinates: Floats
    axis_names: tuple[str, str]
    caption: str
    colour: str


def views_of(summary: Summary) -> dict[str, View]:
    """The view for each kind of finding that has one."""
    return {f.kind: view for f in summary.findings if (view := view_of(summary, f))}


def view_of(summary: Summary, finding: Finding) -> View | None:
    check, shown = summary.check, summary.shown
    scores = summary.scores[shown]
    match finding.kind:
        case "clusters" | "hidden_clusters":
            caption, labels = "The view that best parts the clusters", check.clusters.labels[shown]
            flat = View(check.clusters.plane[shown], DIRECTIONS, caption, "clusters")
            bent = View(summary.paper.maps["euclidean"], TSNE_AXES, caption, "clusters")
            return bent if parts_better(bent.coordinates, flat.coordinates, labels) else flat
        case "loops" | "hidden_loop":
            plane = loop_view(summary, 0 if finding.kind == "loops" else check.hidden_loops[0])
            return View(plane[shown], DIRECTIONS, "The view in which the loop opens", "angle")
        case "voids" | "hidden_void":
            return View(check.voids.plane[shown], DIRECTIONS, "The rows round the void", "depth")
        case "fold" | "invented_loop" if scores.shape[1] > 1:
            names = "Widest other direction", "Direction that the map flattens"
            side = side_view(summary, finding.rows)[shown]
            return View(side, names, "The same rows seen from the side", "depth")
        case "lost_neighbors":
            caption = "t-SNE, which tries to keep neighbours"
            return View(summary.paper.maps["euclidean"], TSNE_AXES, caption, "trustworthiness")
        case "ring_of_directions":
            scores = scores / unit_scale(scores)
            directions = scores[:, :2] / np.linalg.norm(scores, axis=1, keepdims=True)
            names = "PC1, rows scaled to length 1", "PC2, rows scaled to length 1"
            return View(directions, names, "Each row's direction from the mean", "labels")
        case "groups_elsewhere" if summary.labels is not None:
            return _groups_view(scores, summary.labels[shown])
    return None


def _groups_view(scores: Floats, labels: np.ndarray) -> View:
    leading = scores[:, : max(3, len(scores) // _ROWS_PER_COMPONENT)] / unit_scale(scores)
    leading /= leading[:, 0].std()
    plane = discriminant_view(leading, labels)(leading)
    names = "Discriminant 1", "PC1" if (plane[:, 1] == leading[:, 0]).all() else "Discriminant 2"
    return View(plane, names, "The directions in which the groups differ most", "labels")


def loop_view(summary: Summary, loop: int) -> Floats:
    """Every row in the test's own view of a loop; or, if the hole is clearly more open there, in
    the linear view that best predicts the cosine and sine of the angle round it."""
    loops = summary.check.loops
    rim, plane = loops.rows[loop], loops.planes[loop]
    scores = summary.scores[:, : max(2, len(rim) // _ROWS_PER_COMPONENT)]
    scores = (scores - scores[rim].mean(axis=0)) / unit_scale(scores)
    circle = np.column_stack([np.cos(loops.angles[rim, loop]), np.sin(loops.angles[rim, loop])])
    fitted = scores @ np.linalg.lstsq(scores[rim], circle)[0]
    return fitted if _openness(fitted[rim]) > 1.1 * _openness(plane[rim]) else plane


def _openness(rim: Floats) -> float:
    """How far the innermost rows are from the middle, against a typical row."""
    offsets = rim - rim.mean(axis=0)
    inner, typical = np.quantile(np.hypot(*offsets.T), [0.01, 0.5])
    return float(inner / typical) if typical else 0.0


def side_view(summary: Summary, rows: tuple[int, ...]) -> Floats:
    """Every row, with upward the direction in which ``rows`` differ most from those beside them in
    the judged map, and across the widest direction that is left."""
    shown = summary.shown
    scores = summary.scores[shown] / unit_scale(summary.scores[shown])
    steps = scores[:, None] - scores[_neighbors(summary.check.embedding[shown])]
    named = np.isin(shown, rows)
    depth = _widest((steps[named] if named.any() else steps).reshape(-1, scores.shape[1]))
    across = _widest(scores - np.outer(scores @ depth, depth))
    return summary.scores @ np.column_stack([across, depth])


def parts_better(plane: Floats, other: Floats, labels: np.ndarray) -> bool:
    """Whether clearly fewer of a row's neighbours are of another cluster, over all clusters."""
    return 1.5 * stray_share(plane, labels) + 0.01 < stray_share(other, labels)


def _neighbors(plane: Floats) -> Indices:
    return metric_space(plane).neighbors(min(_N_NEIGHBORS, len(plane) - 1)).indices


def _widest(vectors: Floats) -> Floats:
    direction = np.linalg.eigh(vectors.T @ vectors)[1][:, -1]
    return direction * np.sign(direction[np.abs(direction).argmax()])
