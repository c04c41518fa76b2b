"""The skmanifoldcheck command."""

from skmanifoldcheck.cli._main import main

__all__ = ["main"]
