"""For each finding, a plane in which it can be seen."""

from typing import NamedTuple

import numpy as np

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.report._cautions import telling_components
from skmanifoldcheck.report._summary import Summary


class View(NamedTuple):
    """The shown rows in a plane. ``colour`` says what should colour them.

    It is ``"clusters"``, ``"angle"``, ``"labels"``, ``"trustworthiness"``, or ``"depth"`` for the
    third principal component.
    """

    coordinates: Floats
    axis_names: tuple[str, str]
    caption: str
    colour: str


def views_of(summary: Summary) -> dict[str, View]:
    """The view of the shown rows for each kind of finding that has one."""
    findings, check, paper, shown = summary.findings, summary.check, summary.paper, summary.shown
    scores = summary.scores[shown]
    groups = None if summary.groups is None else summary.groups[shown]

    def components(pair: tuple[int, int], caption: str, colour: str) -> View:
        return View(scores[:, pair], (f"PC{pair[0] + 1}", f"PC{pair[1] + 1}"), caption, colour)

    def found(plane: Floats, caption: str, colour: str) -> View:
        return View(plane[shown], ("Direction 1", "Direction 2"), caption, colour)

    def view(kind: str) -> View | None:
        match kind:
            case "clusters" | "hidden_clusters":
                caption = "The view that best parts the clusters"
                return found(check.clusters.plane, caption, "clusters")
            case "loops" | "hidden_loop":
                return found(check.loops.plane, "The view in which the loop opens", "angle")
            case "voids" | "hidden_void":
                return found(check.voids.plane, "The rows round the void", "depth")
            case "fold" | "invented_loop" if scores.shape[1] > 2:
                return components((0, 2), "The same rows seen from the side", "depth")
            case "lost_neighbors":
                names, caption = ("t-SNE 1", "t-SNE 2"), "t-SNE, which keeps more neighbours"
                return View(paper.maps["euclidean"], names, caption, "trustworthiness")
            case "ring_of_directions":
                directions = scores[:, :2] / np.linalg.norm(scores, axis=1, keepdims=True)
                names = "PC1, rows scaled to length 1", "PC2, rows scaled to length 1"
                return View(directions, names, "Each row's direction from the mean", "labels")
            case "groups_elsewhere" if groups is not None:
                caption = "The components on which the groups differ most"
                return components(telling_components(scores, groups), caption, "labels")
        return None

    return {finding.kind: seen for finding in findings if (seen := view(finding.kind))}
