"""Reading tables, and preparing them for the tests."""

from skmanifoldcheck.tables._prepare import prepare_table
from skmanifoldcheck.tables._prepared import NO_LABEL, Prepared, Source

__all__ = ["NO_LABEL", "Prepared", "Source", "prepare_table"]
