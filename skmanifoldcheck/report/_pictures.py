"""Which picture goes where on the page, and what it is called."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from skmanifoldcheck.dimension import reconstruction_error
from skmanifoldcheck.inference import ShapeTest
from skmanifoldcheck.plotting import (
    AndrewsDisplay,
    BarcodeDisplay,
    CosineDistanceDisplay,
    DimensionDisplay,
    LoadingsDisplay,
    MapDisplay,
    MarchenkoPasturDisplay,
    NullDisplay,
    PersistenceDiagramDisplay,
    ReconstructionErrorDisplay,
    SingularValueDisplay,
)
from skmanifoldcheck.plotting._display import Display, pc_name
from skmanifoldcheck.report._paper import METRICS
from skmanifoldcheck.report._report import Report
from skmanifoldcheck.report._views import View

_METRIC_NAMES = {"euclidean": "Euclidean distance", "cosine": "cosine distance"}
_MAX_COMPONENTS = 50
_SERIES_ROWS = 400


class Picture(NamedTuple):
    """A figure and its words. The points of a ``linked`` one are the report's shown rows."""

    display: Display
    title: str
    note: str = ""
    linked: bool = False


class Pictures:
    """Chooses a report's pictures in reading order, so that no finding repeats an earlier one."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._seen: set[tuple[str, str]] = set()

    def opening(self) -> list[Picture]:
        """The PCA plot, and beside it the view that shows most of what it missed."""
        report = self._report
        # A ring of directions is an artefact, so it would mislead as the first thing seen.
        kinds = [kind for kind in report.views if kind != "ring_of_directions"]
        view = report.views[kinds[0]] if kinds else self._tsne("euclidean")
        if report.verdict == "faithful" and report.labels is not None:
            view = view._replace(colour="labels")
        pictures = [self._map(self._pca(view.colour)), self._map(view)]
        self._seen.update((picture.title, picture.note) for picture in pictures)
        return pictures

    def for_finding(self, kind: str) -> Picture | None:
        """The most telling picture of a finding that the page has not shown yet."""
        for picture in self._candidates(kind):
            if (picture.title, picture.note) not in self._seen:
                self._seen.add((picture.title, picture.note))
                return picture
        return None

    def components(self) -> list[Picture]:
        """The spectrum, the rules that read it, and the loadings."""
        report, spectrum = self._report, self._report.spectrum
        errors = reconstruction_error(spectrum)
        rules = report.paper.dimension_rules
        count = max(_MAX_COMPONENTS, round(2 * max(rules.values())))
        sides = spectrum.n_distinct, len(report.columns)
        return [
            Picture(
                LoadingsDisplay(spectrum.components[:2], feature_names=report.columns),
                "What the plot's axes are made of",
                "The longer a column's line, the more it moves a row along that axis.",
            ),
            Picture(
                ReconstructionErrorDisplay(errors[: count + 1], elbow=round(rules["elbow"])),
                "The elbow",
                "Past it, a further component recovers little of the table.",
            ),
            Picture(
                SingularValueDisplay(
                    spectrum.singular_values[:count], threshold=report.paper.threshold
                ),
                "The Gavish-Donoho threshold",
                "Components above it are stronger than noise would make them.",
            ),
            Picture(
                MarchenkoPasturDisplay(min(sides) / max(sides)),
                "Pure noise in a table of this shape",
                "The threshold is set from this curve's median.",
            ),
        ]

    def maps(self) -> list[Picture]:
        """Both t-SNE maps, the rows as curves, and where the PCA plot can be trusted."""
        return [
            *(self._map(self._tsne(metric)) for metric in METRICS),
            self._map(self._pca("trustworthiness")),
            self._andrews("labels"),
        ]

    def persistence(self) -> list[Picture]:
        """A diagram and a barcode under each metric."""
        kinds = {"Diagram": PersistenceDiagramDisplay, "Barcode": BarcodeDisplay}
        return [
            Picture(kind(self._report.paper.diagrams[metric]), f"{title}, {_METRIC_NAMES[metric]}")
            for title, kind in kinds.items()
            for metric in METRICS
        ]

    def circle(self) -> Picture:
        """The cosine distances and the laws fitted to them."""
        return Picture(CosineDistanceDisplay.of(self._report.paper.circle), "Cosine distances")

    def _candidates(self, kind: str) -> Iterator[Picture]:
        report, check = self._report, self._report.check
        view = report.views.get(kind)
        if view:
            yield self._map(view)
        match kind:
            case "loops" | "no_holes":
                yield _null(check.loops, "loop")
            case "voids":
                yield _null(check.voids, "void")
            case "one_piece":
                yield _null(check.clusters, "valley")
            case "dimension" if hasattr(report.dimension_estimator, "scales_"):
                note = "Small neighbourhoods see noise, and large ones see curvature."
                display = DimensionDisplay.of(report.dimension_estimator)
                yield Picture(display, "The dimension at each scale", note)
            case "driving_rows":
                yield self._map(self._pca("labels"), ring=kind)
            case "time_series":
                yield self._series()
        if view and view.colour != "labels":
            yield self._map(self._tsne("euclidean", view.colour))
        if kind == "clusters":
            yield self._andrews("clusters")

    def _pca(self, colour: str) -> View:
        report = self._report
        first, second = report.spectrum.explained_variance_ratio[:2]
        names = pc_name(1, first), pc_name(2, second)
        return View(report.scores[report.shown, :2], names, "The PCA plot", colour)

    def _tsne(self, metric: str, colour: str = "labels") -> View:
        title = f"t-SNE, {_METRIC_NAMES[metric]}"
        return View(self._report.paper.maps[metric], ("t-SNE 1", "t-SNE 2"), title, colour)

    def _map(self, view: View, ring: str = "") -> Picture:
        """A view in its colours, with the rows of the finding of kind ``ring`` marked."""
        report = self._report
        rows = [row for finding in report.findings if finding.kind == ring for row in finding.rows]
        note, colouring = self._colouring(view.colour)
        display = MapDisplay(
            view.coordinates,
            axis_names=view.axis_names,
            highlight=np.flatnonzero(np.isin(report.shown, rows)),
            row_names=[f"Row {name}" for name in report.row_names[report.shown]],
            **colouring,
        )
        title = "The rows that drive the plot" if rows else view.caption
        return Picture(display, title, note, linked=True)

    def _colouring(self, colour: str) -> tuple[str, dict[str, Any]]:
        """A sentence on what the colours mean, and the arguments that give them to a map."""
        report, check, shown = self._report, self._report.check, self._report.shown
        match colour:
            case "clusters":
                names = np.char.add("Cluster ", check.clusters.labels[shown].astype(str))
                return "Coloured by the clusters found.", {"labels": names}
            case "angle":
                note = "Coloured by each row's place round the loop."
                return note, {"values": check.loops.angles[shown, 0], "scale": "angle"}
            case "trustworthiness":
                note = "Darker rows have false neighbours in the PCA plot."
                return note, {"values": check.row_trustworthiness[shown], "scale": colour}
            case "depth" if report.scores.shape[1] > 2:
                note = "Coloured by PC3, the depth that the PCA plot flattens."
                return note, {"values": report.scores[shown, 2], "value_name": "PC3"}
            case "labels" if report.labels is not None:
                name = report.source.label_name or "label"
                argument = "labels" if report.labels.dtype.kind == "U" else "values"
                return f"Coloured by {name}.", {argument: report.labels[shown], "value_name": name}
        return "", {}

    def _andrews(self, colour: str) -> Picture:
        scores = self._report.scores[self._report.shown, :9]
        display = AndrewsDisplay(
            scores, labels=self._colouring(colour)[1].get("labels"), max_curves=120
        )
        note = "Each curve is a row, made from its principal components. Clusters show as bands."
        return Picture(display, "Andrews curves", note)

    def _series(self) -> Picture:
        scores = self._report.scores[:_SERIES_ROWS, 0]
        points = np.column_stack([np.arange(1, len(scores) + 1), scores])
        return Picture(
            MapDisplay(points, axis_names=("Position in the table", "PC1"), aspect="auto"),
            f"The first {len(scores)} rows in order",
            "Independent rows would scatter evenly, with no runs.",
        )


def _null(test: ShapeTest, noun: str) -> Picture:
    display = NullDisplay.of(test, name=f"Strength of the best {noun}")
    note = f"A real {noun} stands clear to the right of the grey."
    return Picture(display, f"The best {noun}, against chance", note)
