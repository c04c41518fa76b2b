"""The label of rows that have none."""

from skmanifoldcheck.tables import NO_LABEL as NO_LABEL
