"""Generators of tables whose true shape is known."""

from skmanifoldcheck.datasets._paper import make_paper_spectrum
from skmanifoldcheck.datasets._shapes import SHAPE_NAMES, Shape, make_shape

__all__ = ["SHAPE_NAMES", "Shape", "make_paper_spectrum", "make_shape"]
