"""Distances between rows under any metric, with the one neighbour search and the one k-means."""

from skmanifoldcheck.distances._coordinates import (
    MAX_COLUMNS,
    euclidean_coordinates,
    principal_components,
)
from skmanifoldcheck.distances._kmeans import kmeans, kmeans_plusplus, nearest_center
from skmanifoldcheck.distances._metrics import MetricTagsMixin, check_metric, metric_space
from skmanifoldcheck.distances._search import Neighbors
from skmanifoldcheck.distances._space import Landmarks, Metric, MetricSpace, farthest_points
from skmanifoldcheck.distances._squared import read_only, squared_distances

__all__ = [
    "MAX_COLUMNS",
    "Landmarks",
    "Metric",
    "MetricSpace",
    "MetricTagsMixin",
    "Neighbors",
    "check_metric",
    "euclidean_coordinates",
    "farthest_points",
    "kmeans",
    "kmeans_plusplus",
    "metric_space",
    "nearest_center",
    "principal_components",
    "read_only",
    "squared_distances",
]
