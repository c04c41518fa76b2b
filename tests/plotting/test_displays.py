"""What holds for every Display."""

import io
import pickle
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

from skmanifoldcheck import plotting
from skmanifoldcheck.plotting.charts import shorten_all, to_svg

POINTS = np.random.default_rng(0).normal(size=(30, 2))
DIAGRAMS = [np.array([[0, np.inf], [0, 0.4]]), np.array([[0.5, 1.5]]), np.empty((0, 2))]
DISPLAYS = [
    plotting.AndrewsDisplay(POINTS, labels=POINTS[:, 0] > 0, highlight=[0]),
    plotting.BarcodeDisplay(DIAGRAMS),
    plotting.BorderDisplay(POINTS[:, 0], valley=(0, 0.5), labels=POINTS[:, 0] > 0),
    plotting.CosineDistanceDisplay([0.1, 0.2, 1.9], densities={"flat": [0.5, 0.5]}),
    plotting.DimensionDisplay([10, 20, 40], [3, 1, 2], scale=20),
    plotting.LoadingsDisplay(POINTS.T),
    plotting.MapDisplay(POINTS, values=POINTS[:, 0], highlight=[0, 1]),
    plotting.MarchenkoPasturDisplay(1.0),
    plotting.MixtureDisplay([0.2, 0.7], support=(0, 1), densities={"flat": [1, 1]}, name="Share"),
    plotting.NullDisplay(3.0, threshold=2),
    plotting.PerplexityDisplay([5, 30], [0.5, 0.7]),
    plotting.PersistenceDiagramDisplay(DIAGRAMS),
    plotting.ReconstructionErrorDisplay([3, 1, 0.5, 0], elbow=1),
    plotting.ShepardDisplay([1, 2, 3], [1, 2, 2]),
    plotting.SingularValueDisplay([9, 2, 1], threshold=3),
]
AWKWARD = ["$5 to $6", r"$\frac{$", "_hidden", "<b>&"]


@pytest.fixture(params=DISPLAYS, ids=lambda display: type(display).__name__)
def display(request):
    return replace(request.param)


def test_every_display_is_tested():
    assert [type(display).__name__ for display in DISPLAYS] == plotting.__all__


def test_draws_on_the_given_axes_and_touches_nothing_else(display, ax):
    settings, figures = dict(matplotlib.rcParams.copy()), pyplot.get_fignums()
    before = pickle.dumps(replace(display))
    assert display.plot(ax) is display
    ax.figure.savefig(io.BytesIO(), format="svg")
    assert display.ax_ is ax and display.figure_ is ax.figure
    assert ax.get_xlabel() and display.artists_
    assert pyplot.get_fignums() == figures
    assert all(matplotlib.rcParams[key] == settings[key] for key in settings if key != "backend")
    assert pickle.dumps(replace(display)) == before


@pytest.mark.parametrize("display", [d for d in DISPLAYS if hasattr(d, "chart")], ids=type)
def test_the_page_draws_the_same_legend_and_axes_as_matplotlib(display, ax):
    display = replace(display).plot(ax)
    svg = to_svg(display.chart())
    assert [key.name for key in svg.keys] == list(display.artists_)
    assert ax.get_xlabel() in ElementTree.fromstring(svg.markup).itertext()
    frame = [svg.x.start, svg.x.end]
    np.testing.assert_allclose(svg.x.place(ax.get_xlim()), frame, atol=0.06 * np.ptp(frame))


@pytest.mark.parametrize("low", [0, -0.00123, 1e6])
@pytest.mark.parametrize("spread", [1e-4, 0.03, 1, 7e4, 3e9, 1e150])
def test_tick_labels_are_true_and_stay_apart(low, spread):
    distances = low + spread * np.arange(3)
    axis = to_svg(plotting.ShepardDisplay(distances, distances).chart()).y
    for span in (axis, replace(axis, start=60, end=400)):
        ticks = span.ticks()
        read = [float(t.replace(",", "").replace("\N{MINUS SIGN}", "-")) for t in ticks.values()]
        np.testing.assert_allclose(span.place(read), span.place(list(ticks)), atol=0.1)
        assert len(ticks) >= 2
    room = 7 * max(map(len, ticks.values()))
    assert all(b - a > room for a, b in pairwise(span.place(read)))


def test_long_names_that_differ_in_the_middle_stay_different():
    names = [f"mean concentration of {what} in the upper soil layer" for what in ("zinc", "lead")]
    zinc, lead, again, short = shorten_all([*names, names[0], "pH"])
    assert "zinc" in zinc and "lead" in lead and (again, short) == (zinc, "pH")
    assert max(len(zinc), len(lead)) <= 24
    twice = [f"{'a' * 30}{first}{'b' * 30}{second}{'c' * 30}" for first in "12" for second in "12"]
    assert len(set(shorten_all(twice))) == 4


def test_makes_a_figure_when_given_no_axes():
    display = plotting.MapDisplay.from_data(POINTS)
    assert display.figure_.number in pyplot.get_fignums()
    pyplot.close(display.figure_)


@pytest.mark.parametrize(
    "display",
    [
        plotting.MapDisplay(POINTS[:4], labels=AWKWARD),
        plotting.MapDisplay(POINTS[:4], highlight=range(4), row_names=AWKWARD),
        plotting.MapDisplay(POINTS, axis_names=AWKWARD[:2]),
        plotting.MapDisplay(POINTS, values=POINTS[:, 0], value_name=AWKWARD[0]),
        plotting.AndrewsDisplay(POINTS[:4], labels=AWKWARD),
        plotting.LoadingsDisplay(POINTS[:4].T, feature_names=AWKWARD),
    ],
)
def test_users_text_stays_text(display, ax):
    drawing = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        display.plot(ax).figure_.savefig(drawing, format="svg")
    assert ">$5 to $6</text>" in drawing.getvalue()


def test_legend_keeps_a_leading_underscore(ax):
    plotting.MapDisplay.from_data(POINTS[:4], AWKWARD, ax=ax)
    assert {text.get_text() for text in ax.get_legend().get_texts()} == set(AWKWARD)
