"""How well a map keeps the data's neighbours and distances, overall and row by row."""

from skmanifoldcheck.metrics._dubious import DubiousRows, dubious_rows
from skmanifoldcheck.metrics._functions import (
    continuity,
    neighbor_ranks,
    neighbor_recall,
    neighborhood_hit,
    rnx_auc,
    shepard_correlation,
    stress,
    triplet_accuracy,
    trustworthiness,
)
from skmanifoldcheck.metrics._prediction import rank_prediction
from skmanifoldcheck.metrics._scorer import map_scorer
from skmanifoldcheck.metrics._scores import SCORE_NAMES, MapScores, map_scores

__all__ = [
    "SCORE_NAMES",
    "DubiousRows",
    "MapScores",
    "continuity",
    "dubious_rows",
    "map_scorer",
    "map_scores",
    "neighbor_ranks",
    "neighbor_recall",
    "neighborhood_hit",
    "rank_prediction",
    "rnx_auc",
    "shepard_correlation",
    "stress",
    "triplet_accuracy",
    "trustworthiness",
]
