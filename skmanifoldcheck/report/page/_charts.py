"""The page's figures that are not maps, and their captions."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist

from skmanifoldcheck._rows import sample_rows
from skmanifoldcheck._validation import unit_scale
from skmanifoldcheck.dimension import reconstruction_error
from skmanifoldcheck.inference import Finding
from skmanifoldcheck.plotting import (
    AndrewsDisplay,
    BarcodeDisplay,
    BorderDisplay,
    CosineDistanceDisplay,
    DimensionDisplay,
    LoadingsDisplay,
    MarchenkoPasturDisplay,
    NullDisplay,
    PersistenceDiagramDisplay,
    ReconstructionErrorDisplay,
    ShepardDisplay,
    SingularValueDisplay,
)
from skmanifoldcheck.plotting.charts import GREY, Axis, Chart, Dots, Line, shorten
from skmanifoldcheck.report._summary import Summary
from skmanifoldcheck.report.page._colorings import Coloring
from skmanifoldcheck.report.page._figures import Figure, draw_chart

METRIC_NAMES = {"euclidean": "Euclidean distance", "cosine": "cosine distance"}
_MAX_BORDERS = 4
_MIN_COMPONENTS = 50
_SERIES_ROWS = 120
_SHEPARD_ROWS = 80
_ANDREWS_ROWS, _ANDREWS_COLUMNS = 100, 9
_DIAGRAM_BARS = 400


def of_finding(summary: Summary, finding: Finding) -> list[Figure]:
    match finding.kind:
        case "lost_neighbors":
            return [_shepard(summary)]
        case "time_series":
            return [_series(summary)]
        case "separation":
            return _separation(summary)
        case "dimension" if len(getattr(summary.dimension_estimator, "scales_", ())) > 1:
            note = "Small neighbourhoods see noise, and large ones see curvature."
            chart = DimensionDisplay.of(summary.dimension_estimator).chart()
            return [draw_chart(chart, "The dimension at each scale", note)]
    return []


def borders(summary: Summary, colors: list[str]) -> list[Figure]:
    """The rows across the shallowest borders, which are those most open to doubt."""
    test, figures = summary.check.clusters, []
    names = [shorten(name, 40) for name in summary.cluster_names]
    for pair in test.borders[test.borders.adjacent].nlargest(_MAX_BORDERS, "ratio").itertuples():
        display = BorderDisplay.of(test, pair.a, pair.b, names=names)
        display.colors = dict(zip(names, colors, strict=True)) | (display.colors or {})
        title = f"The border between clusters {pair.a} and {pair.b}"
        figures.append(draw_chart(display.chart(), title, _depth(pair), height=220))
    return figures


def components(summary: Summary) -> list[Figure]:
    """The loadings, the spectrum, and the rules that read it."""
    spectrum, paper = summary.spectrum, summary.paper
    n_shown = max(_MIN_COMPONENTS, round(2 * max(paper.dimension_rules.values())))
    errors = reconstruction_error(spectrum)[: n_shown + 1]
    figures = [
        draw_chart(
            ReconstructionErrorDisplay(errors, elbow=round(paper.dimension_rules["elbow"])).chart(),
            "The elbow",
            "Past it, a further component recovers little of the table.",
        ),
        draw_chart(
            SingularValueDisplay(
                spectrum.singular_values[:n_shown], threshold=paper.threshold
            ).chart(),
            "The Gavish-Donoho threshold",
            "Components above it are stronger than noise would make them.",
        ),
        draw_chart(
            MarchenkoPasturDisplay(paper.beta).chart(),
            "Pure noise in a table of this shape",
            "The threshold is set from this curve's median.",
        ),
    ]
    if not summary.columns:
        return figures
    weights, loadings = spectrum.axes[:2], summary.prepared.loadings
    weights = weights if loadings is None else weights @ loadings
    chart = LoadingsDisplay(weights, feature_names=summary.columns).chart()
    note = "The longer a column's line, the more it moves a row along that axis."
    return [draw_chart(chart, "What PC1 and PC2 are made of", note), *figures]


def andrews(summary: Summary, colorings: dict[str, Coloring]) -> Figure:
    rows = summary.shown[sample_rows(len(summary.shown), _ANDREWS_ROWS)]
    scores = summary.scores[rows, :_ANDREWS_COLUMNS]
    coloring = next((c for key, c in colorings.items() if c.groups and key != "piece"), None)
    labels = None if coloring is None else coloring.codes[rows]
    chart = AndrewsDisplay(scores, labels=labels).chart()
    if coloring is not None:
        codes = (int(mark.name) if mark.name.isdigit() else None for mark in chart.marks)
        marks = [
            mark
            if k is None
            else replace(mark, name=coloring.groups[k], color=coloring.styles[k][0])
            for k, mark in zip(codes, chart.marks, strict=True)
        ]
        chart = replace(chart, marks=marks)
    note = f"Each is one of {len(rows)} rows, drawn from its principal components."
    return draw_chart(chart, "Andrews curves", note, height=380)


def persistence(summary: Summary) -> list[Figure]:
    """A diagram and a barcode under each metric."""
    diagrams = {name: summary.paper.diagrams[metric] for metric, name in METRIC_NAMES.items()}
    return [
        draw_chart(display.chart(), f"{title}, {name}")
        for name, bars in diagrams.items()
        for title, display in (
            ("Diagram", PersistenceDiagramDisplay(bars, max_bars=_DIAGRAM_BARS)),
            ("Barcode", BarcodeDisplay(bars)),
        )
    ]


def circle(summary: Summary) -> Figure:
    return draw_chart(CosineDistanceDisplay.of(summary.paper.circle).chart(), "Cosine distances")


def _depth(pair: Any) -> str:
    return (
        f"The valley is {pair.ratio:.0%} of the lower peak "
        f"({pair.ratio_low:.0%} to {min(pair.ratio_high, 1):.0%})."
    )


def _separation(summary: Summary) -> list[Figure]:
    display = NullDisplay.of(summary.separation)
    note = "0 is a clean gap between two groups, and 1 is no valley at all."
    height = 70 + 18 * len(display.labels)
    return [draw_chart(display.chart(), "The labelled groups that lie closest", note, height)]


def _shepard(summary: Summary) -> Figure:
    rows = sample_rows(summary.n_samples, _SHEPARD_ROWS)
    data, mapped = summary.X[rows], summary.check.embedding[rows]
    note = "Pairs at the bottom touch in the map; the further right, the further apart in the data."
    distances = (unit_scale(each) * pdist(each / unit_scale(each)) for each in (data, mapped))
    return draw_chart(
        ShepardDisplay(*distances).chart(), "Distances in the map and in the data", note
    )


def _series(summary: Summary) -> Figure:
    scores = summary.scores[:_SERIES_ROWS, 0]
    order = np.arange(1, len(scores) + 1)
    marks = [Line(order, scores, color=GREY, width=1), Dots(order, scores, area=12)]
    chart = Chart(marks, Axis("Position in the table", kind="count"), Axis("PC1"))
    note = "Independent rows would jump up and down at random."
    return draw_chart(chart, f"The first {len(scores)} rows in order", note)
