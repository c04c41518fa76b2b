"""Set-up shared by the tests, the docstring examples and the manual's code."""

import matplotlib
import pytest
from matplotlib import pyplot

# Loaded first, so that collecting a private module for its examples does not import it twice.
import skmanifoldcheck.cli
import skmanifoldcheck.datasets
import skmanifoldcheck.plotting
import skmanifoldcheck.report  # noqa: F401

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")
