"""Loops and voids: proposing holes, and testing them."""

from skmanifoldcheck.inference.holes._loops import LoopTest, loop_test
from skmanifoldcheck.inference.holes._voids import VoidTest, void_test

__all__ = ["LoopTest", "VoidTest", "loop_test", "void_test"]
