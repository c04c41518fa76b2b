"""Figures, as Displays in scikit-learn's manner.

A Display holds a figure's numbers. ``from_estimator``, ``from_result`` or ``from_data``
makes one and draws it, and ``plot(ax=...)`` draws it again anywhere.
"""

from skmanifoldcheck.plotting._andrews import AndrewsDisplay
from skmanifoldcheck.plotting._border import BorderDisplay
from skmanifoldcheck.plotting._density import CosineDistanceDisplay, MixtureDisplay
from skmanifoldcheck.plotting._dimension import DimensionDisplay
from skmanifoldcheck.plotting._map import MapDisplay
from skmanifoldcheck.plotting._null import NullDisplay
from skmanifoldcheck.plotting._perplexity import PerplexityDisplay
from skmanifoldcheck.plotting._persistence import BarcodeDisplay, PersistenceDiagramDisplay
from skmanifoldcheck.plotting._shepard import ShepardDisplay
from skmanifoldcheck.plotting._spectrum import (
    LoadingsDisplay,
    MarchenkoPasturDisplay,
    ReconstructionErrorDisplay,
    SingularValueDisplay,
)

__all__ = [
    "AndrewsDisplay",
    "BarcodeDisplay",
    "BorderDisplay",
    "CosineDistanceDisplay",
    "DimensionDisplay",
    "LoadingsDisplay",
    "MapDisplay",
    "MarchenkoPasturDisplay",
    "MixtureDisplay",
    "NullDisplay",
    "PerplexityDisplay",
    "PersistenceDiagramDisplay",
    "ReconstructionErrorDisplay",
    "ShepardDisplay",
    "SingularValueDisplay",
]
