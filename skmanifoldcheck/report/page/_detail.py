"""The charts of the table in detail, and their captions."""

from dataclasses import replace
from math import ceil

from skmanifoldcheck._rows import sample_rows
from skmanifoldcheck.dimension import reconstruction_error
from skmanifoldcheck.plotting import (
    AndrewsDisplay,
    BarcodeDisplay,
    CosineDistanceDisplay,
    LoadingsDisplay,
    MarchenkoPasturDisplay,
    PersistenceDiagramDisplay,
    ReconstructionErrorDisplay,
    SingularValueDisplay,
)
from skmanifoldcheck.report._summary import Summary
from skmanifoldcheck.report.page._colorings import Coloring
from skmanifoldcheck.report.page._figures import Figure, draw_chart

METRIC_NAMES = {"euclidean": "Euclidean distance", "cosine": "cosine distance"}
_MIN_COMPONENTS = 50
_ANDREWS_ROWS, _ANDREWS_COLUMNS = 100, 9
_DIAGRAM_BARS = 400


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
    """Each group has its share of the curves, and at least one."""
    coloring = next(
        (c for k, c in colorings.items() if c.groups and k != "piece"), colorings["plain"]
    )
    shown, marks, n_curves = summary.shown, [], 0
    for code, name in enumerate(coloring.groups or [""]):
        own = shown[coloring.codes[shown] == code]
        if len(rows := own[sample_rows(len(own), ceil(_ANDREWS_ROWS * len(own) / len(shown)))]):
            chart = AndrewsDisplay(summary.scores[rows, :_ANDREWS_COLUMNS]).chart()
            marks.append(replace(chart.marks[0], name=name, color=coloring.styles[code][0]))
            n_curves += len(rows)
    note = f"Each is one of {n_curves} rows, drawn from its principal components."
    return draw_chart(replace(chart, marks=marks), "Andrews curves", note, height=380)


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
