"""What holds for every Display."""

import io
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

from skmanifoldcheck import plotting
from skmanifoldcheck.plotting._svg import to_svg

POINTS = np.random.default_rng(0).normal(size=(30, 2))
DIAGRAMS = [np.array([[0, np.inf], [0, 0.4]]), np.array([[0.5, 1.5]]), np.empty((0, 2))]
DISPLAYS = [
    plotting.AndrewsDisplay(POINTS, labels=POINTS[:, 0] > 0, highlight=[0]),
    plotting.BarcodeDisplay(DIAGRAMS),
    plotting.CosineDistanceDisplay([0.1, 0.2, 1.9], densities={"flat": [0.5, 0.5]}),
    plotting.DimensionDisplay([10, 20, 40], [3, 1, 2], scale=20),
    plotting.LoadingsDisplay(POINTS.T),
    plotting.MapDisplay(POINTS, values=POINTS[:, 0], highlight=[0, 1]),
    plotting.MarchenkoPasturDisplay(1.0),
    plotting.MixtureDisplay([0.2, 0.7], support=(0, 1), densities={"flat": [1, 1]}, name="Share"),
    plotting.NullDisplay(3.0, null_statistics=POINTS[:, 0]),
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
    assert ax.get_xlabel() and ax.get_ylabel() and display.artists_
    assert pyplot.get_fignums() == figures
    assert all(matplotlib.rcParams[key] == settings[key] for key in settings if key != "backend")
    assert pickle.dumps(replace(display)) == before


def test_svg_is_the_same_under_any_style(display):
    plain = to_svg(display, "one")
    with matplotlib.rc_context({"axes.facecolor": "black", "text.usetex": True}):
        assert to_svg(display, "one") == plain
        assert matplotlib.rcParams["text.usetex"]
    assert [key.name for key in plain.keys] == list(display.artists_)


def test_svg_is_the_same_under_threads():
    def draw(display):
        return to_svg(replace(display), "one")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(draw, DISPLAYS[:4])) == list(map(draw, DISPLAYS[:4]))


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
