"""Loops and voids: proposing holes, and testing them."""

from skmanifoldcheck.inference.holes._loops import LoopTest, find_loops, loop_test
from skmanifoldcheck.inference.holes._voids import VoidTest, find_voids, void_test

__all__ = ["LoopTest", "VoidTest", "find_loops", "find_voids", "loop_test", "void_test"]
