"""Which picture goes where on the page, and what it is called."""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import pdist

from skmanifoldcheck.dimension import reconstruction_error
from skmanifoldcheck.inference import Finding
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
    ShepardDisplay,
    SingularValueDisplay,
)
from skmanifoldcheck.plotting._display import Display, pc_name
from skmanifoldcheck.report._paper import METRICS
from skmanifoldcheck.report._summary import Summary
from skmanifoldcheck.report._views import View, views_of

_METRIC_NAMES = {"euclidean": "Euclidean distance", "cosine": "cosine distance"}
_QUESTIONS = {
    "clusters": "Is there a valley between clusters?",
    "loops": "Is there a loop in the data?",
    "map_loops": "Is there a loop in the plot?",
    "voids": "Is there a void in the data?",
}
_TESTS = {
    "hidden_clusters": ["clusters"],
    "hidden_loop": ["loops", "map_loops"],
    "hidden_void": ["voids"],
    "invented_loop": ["map_loops", "loops"],
    "clusters": ["clusters"],
    "one_piece": ["clusters"],
    "loops": ["loops"],
    "voids": ["voids"],
    "no_holes": ["loops", "voids"],
}
_MIN_COMPONENTS = 50
_MAX_ELONGATION = 2.5  # a longer map is stretched, or its rows would be a line
_SERIES_ROWS = 120
_SHEPARD_ROWS = 150


class Picture(NamedTuple):
    """A figure and its words. The points of a ``linked`` one are the report's shown rows."""

    display: Display
    title: str
    note: str = ""
    linked: bool = False


class Pictures:
    """A report's pictures, by their place on the page."""

    def __init__(self, report: Summary) -> None:
        self._report = report
        # A ring of directions is an artefact, so it would mislead as the first thing seen.
        kinds = (kind for kind in views_of(report) if kind != "ring_of_directions")
        self._first_kind = next(kinds, "")
        most_kept = max(report.paper.dimension_rules.values())
        self._n_components = max(_MIN_COMPONENTS, round(2 * most_kept))

    def opening(self) -> list[Picture]:
        """The PCA plot, and beside it the view of what it missed, or else a second opinion."""
        report = self._report
        view = views_of(report).get(self._first_kind, self._tsne("euclidean"))
        if report.verdict == "misleading":
            return [self._map(self._pca(view.colour)), self._view(self._first_kind, view)]
        colour = view.colour if report.labels is None else "labels"
        return [self._map(self._pca(colour)), self._map(self._tsne("euclidean", colour))]

    def of_finding(self, finding: Finding) -> Picture | None:
        """The picture in which a finding can be seen, unless it is the one that opens the page."""
        report, kind = self._report, finding.kind
        opens_page = kind == self._first_kind and report.verdict != "faithful"
        match kind:
            case "lost_neighbors" if opens_page and report.labels is None:
                return self._shepard()
            case "lost_neighbors":
                return self._map(self._pca("trustworthiness"))
            case "fold" if opens_page:
                return self._map(self._tsne("euclidean", "depth"))
            case "dimension" if len(getattr(report.dimension_estimator, "scales_", ())) > 1:
                note = "Small neighbourhoods see noise, and large ones see curvature."
                display = DimensionDisplay.of(report.dimension_estimator)
                return Picture(display, "The dimension at each scale", note)
            case "dimension":
                return self._elbow()
            case "driving_rows":
                view = self._pca("")._replace(caption="The rows that drive the PCA plot")
                names = [f"Row {name}" for name in report.row_names[report.shown]]
                driving = np.isin(report.shown, finding.rows)
                return self._map(view, highlight=driving, row_names=names)
            case "time_series":
                return self._series()
        return (
            self._view(kind, views_of(report)[kind])
            if kind in views_of(report) and not opens_page
            else None
        )

    def tests_of(self, finding: Finding) -> list[Picture]:
        """Each test behind a finding, against its null."""
        tests = [(name, getattr(self._report.check, name)) for name in _TESTS.get(finding.kind, ())]
        return [Picture(NullDisplay.of(test), _QUESTIONS[name]) for name, test in tests]

    def components(self) -> list[Picture]:
        """The spectrum, the rules that read it, and the loadings."""
        report, spectrum = self._report, self._report.spectrum
        values = spectrum.singular_values[: self._n_components]
        return [
            Picture(
                LoadingsDisplay(spectrum.components[:2], feature_names=report.columns),
                "What the plot's axes are made of",
                "The longer a column's line, the more it moves a row along that axis.",
            ),
            self._elbow(),
            Picture(
                SingularValueDisplay(values, threshold=report.paper.threshold),
                "The Gavish-Donoho threshold",
                "Components above it are stronger than noise would make them.",
            ),
            Picture(
                MarchenkoPasturDisplay(report.paper.beta),
                "Pure noise in a table of this shape",
                "The threshold is set from this curve's median.",
            ),
        ]

    def maps(self) -> list[Picture]:
        """Both t-SNE maps, the PCA plot to compare them with, and the rows as curves."""
        report = self._report
        groups = self._colouring("labels")[1].get("labels")
        curves = AndrewsDisplay(report.scores[report.shown, :9], labels=groups, max_curves=120)
        note = "Each is a row, drawn from its principal components. Clusters show as bands."
        return [
            *(self._map(self._tsne(metric)) for metric in METRICS),
            self._map(self._pca("labels")),
            Picture(curves, "Andrews curves", note),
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

    def _pca(self, colour: str) -> View:
        report = self._report
        first, second = report.spectrum.explained_variance_ratio[:2]
        names = pc_name(1, first), pc_name(2, second)
        return View(report.scores[report.shown, :2], names, "The PCA plot", colour)

    def _tsne(self, metric: str, colour: str = "labels") -> View:
        title = f"t-SNE, {_METRIC_NAMES[metric]}"
        return View(self._report.paper.maps[metric], ("t-SNE 1", "t-SNE 2"), title, colour)

    def _view(self, kind: str, view: View) -> Picture:
        """A finding's own view. A whole shell looks filled, so a void is shown in a slice."""
        if kind not in ("voids", "hidden_void"):
            return self._map(view)
        picture = self._map(view, faded=~self._report.check.voids.in_slice[self._report.shown])
        note = f"Rows in front of it and behind it are faint. {picture.note}"
        return picture._replace(title="A slice through the void", note=note)

    def _map(self, view: View, **options: Any) -> Picture:
        note, colouring = self._colouring(view.colour)
        narrow, wide = np.sort(np.ptp(view.coordinates, axis=0))
        if wide > _MAX_ELONGATION * narrow:
            note, options["aspect"] = f"{note} The axes have different scales.", "auto"
        display = MapDisplay(view.coordinates, axis_names=view.axis_names, **colouring, **options)
        return Picture(display, view.caption, note, linked=True)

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

    def _elbow(self) -> Picture:
        errors = reconstruction_error(self._report.spectrum)[: self._n_components + 1]
        elbow = round(self._report.paper.dimension_rules["elbow"])
        note = "Past it, a further component recovers little of the table."
        return Picture(ReconstructionErrorDisplay(errors, elbow=elbow), "The elbow", note)

    def _shepard(self) -> Picture:
        report = self._report
        scores = report.scores[report.shown[:: 1 + len(report.shown) // _SHEPARD_ROWS]]
        note = "Pairs at the bottom touch in the plot; further right, they are far apart in truth."
        if scores.shape[1] < report.spectrum.numerical_rank:
            note += f" The data here is its first {scores.shape[1]} components."
        display = ShepardDisplay(pdist(scores), pdist(scores[:, :2]))
        return Picture(display, "Distances in the PCA plot and in the data", note)

    def _series(self) -> Picture:
        scores = self._report.scores[:_SERIES_ROWS, 0]
        points = np.column_stack([np.arange(1, len(scores) + 1), scores])
        return Picture(
            MapDisplay(
                points, axis_names=("Position in the table", "PC1"), joined=True, aspect="auto"
            ),
            f"The first {len(scores)} rows in order",
            "Independent rows would jump up and down at random.",
        )
