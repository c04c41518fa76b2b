"""Reading tables, and preparing them for the tests."""

from skmanifoldcheck.tables._examples import read_example
from skmanifoldcheck.tables._prepare import prepare_table
from skmanifoldcheck.tables._prepared import NO_LABEL, Prepared, Source
from skmanifoldcheck.tables._read import read_table

__all__ = ["NO_LABEL", "Prepared", "Source", "prepare_table", "read_example", "read_table"]
