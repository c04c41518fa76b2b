"""Persistent homology: diagrams, distances between them, and circular coordinates."""

from skmanifoldcheck.topology._diagrams import rips_diagrams

__all__ = ["rips_diagrams"]
