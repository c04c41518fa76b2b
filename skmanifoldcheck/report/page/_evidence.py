"""The charts that stand beside findings, and their captions."""

from itertools import pairwise
from typing import Any

import numpy as np

from skmanifoldcheck._rows import distinct_rows, sample_rows
from skmanifoldcheck.inference import Finding
from skmanifoldcheck.metrics import neighbor_ranks
from skmanifoldcheck.plotting import BorderDisplay, DimensionDisplay, NullDisplay
from skmanifoldcheck.plotting.charts import BLUE, GREY, RED, Axis, Bars, Chart, Dots, Line, shorten
from skmanifoldcheck.report._summary import Summary
from skmanifoldcheck.report.page._colorings import Coloring
from skmanifoldcheck.report.page._figures import Figure, draw_chart

_MAX_BORDERS = 4
_SERIES_ROWS = 120
_N_NEIGHBORS, _N_PROBES = 10, 300
_RANK_STEPS = np.array([1, 3, 10, 30])  # in multiples of the number of neighbours


def of_finding(summary: Summary, finding: Finding) -> list[Figure]:
    match finding.kind:
        case "lost_neighbors":
            return [_ranks_in_data(summary)]
        case "time_series":
            return [_series(summary)]
        case "separation":
            return [_separation(summary)]
        case "dimension" if len(getattr(summary.dimension_estimator, "scales_", ())) > 1:
            note = "Small neighbourhoods see noise, and large ones see curvature."
            chart = DimensionDisplay.of(summary.dimension_estimator).chart()
            return [draw_chart(chart, "The dimension at each scale", note, height=220)]
    return []


def borders(summary: Summary, clusters: Coloring) -> list[Figure]:
    """The rows across the shallowest borders, which are those most open to doubt."""
    test, figures = summary.check.clusters, []
    names = [shorten(name, 40) for name in summary.cluster_names]
    colors = {name: color for name, (color, _) in zip(names, clusters.styles, strict=True)}
    for pair in test.borders[test.borders.adjacent].nlargest(_MAX_BORDERS, "ratio").itertuples():
        display = BorderDisplay.of(test, pair.a, pair.b, names=names)
        display.colors = colors | (display.colors or {})
        title = f"The border between clusters {pair.a} and {pair.b}"
        figures.append(draw_chart(display.chart(), title, _depth(pair), height=220))
    return figures


def _depth(pair: Any) -> str:
    return (
        f"The valley is {pair.ratio:.0%} of the lower peak "
        f"({pair.ratio_low:.0%} to {min(pair.ratio_high, 1):.0%})."
    )


def _separation(summary: Summary) -> Figure:
    display = NullDisplay.of(summary.separation)
    note = "0 is a clean gap between two groups, and 1 is no valley at all."
    height = 70 + 18 * len(display.labels)
    return draw_chart(display.chart(), "The labelled groups that lie closest", note, height)


def _ranks_in_data(summary: Summary) -> Figure:
    """Where each row's nearest in the judged map come among its nearest in the data."""
    rows = summary.shown[distinct_rows(summary.X[summary.shown]).first]
    k = int(np.clip(len(rows) // 4, 1, _N_NEIGHBORS))
    probes = sample_rows(len(rows), _N_PROBES)
    X, Y = summary.X[rows], summary.check.embedding[rows]
    ends = k * _RANK_STEPS[k * _RANK_STEPS < len(rows) - 1]
    shares = 100 * np.add.reduceat(neighbor_ranks(X, Y, n_neighbors=k, rows=probes), [0, *ends])
    marks = [
        Bars(np.array([-0.4, 0.4]) + place, shares[[place]], color=RED if place else BLUE)
        for place in range(len(shares))
    ]
    spans = [f"{low + 1}\N{EN DASH}{high}" for low, high in pairwise([0, *ends])]
    ticks: dict[float, str] = dict(enumerate([*spans, f"over {ends.max(initial=0)}"]))
    x = Axis("Rank among the row's nearest in the data", ticks=ticks)
    among = f", among {len(rows):,} rows" * (len(rows) < summary.n_samples)
    note = f"{shares[0]:.0f}% of a row's {k} nearest in the plot are so in the data too{among}."
    chart = Chart(marks, x, Axis("Neighbours in the plot (%)", limits=(0, None)))
    return draw_chart(chart, "The plot's neighbours, in the data", note, height=220)


def _series(summary: Summary) -> Figure:
    scores = summary.scores[:_SERIES_ROWS, 0]
    order = np.arange(1, len(scores) + 1)
    marks = [Line(order, scores, color=GREY, width=1), Dots(order, scores, area=12)]
    chart = Chart(marks, Axis("Position in the table", kind="count"), Axis("PC1"))
    note = "Independent rows would jump up and down at random."
    return draw_chart(chart, f"The first {len(scores)} rows in order", note, height=220)
