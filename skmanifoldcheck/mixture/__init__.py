"""Mixtures of Beta distributions, for proportions, p-values and other bounded values."""

from skmanifoldcheck.mixture._circle import CircleModel
from skmanifoldcheck.mixture._estimator import BetaMixture

__all__ = ["BetaMixture", "CircleModel"]
