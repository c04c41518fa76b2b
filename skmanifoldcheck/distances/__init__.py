"""Distances between rows under any metric, with the one neighbour search."""

from skmanifoldcheck.distances._metrics import MetricTagsMixin, check_metric, metric_space
from skmanifoldcheck.distances._scaling import ClassicalScaling
from skmanifoldcheck.distances._search import Neighbors
from skmanifoldcheck.distances._space import Landmarks, Metric, MetricSpace

__all__ = [
    "ClassicalScaling",
    "Landmarks",
    "Metric",
    "MetricSpace",
    "MetricTagsMixin",
    "Neighbors",
    "check_metric",
    "metric_space",
]
