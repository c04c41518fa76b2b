"""From whatever the caller holds to a `Prepared` table."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from skmanifoldcheck._validation import Table, centered, check_table
from skmanifoldcheck.tables._prepared import Prepared


def prepare_table(
    X: Table, y: Any = None, *, embedding: Any = None, standardize: bool = True
) -> Prepared:
    """Centre and scale a table of numbers."""
    table = centered(check_table(X))
    varying = table.any(axis=0)
    table = table.compress(varying, axis=1)
    names = np.array(getattr(X, "columns", [f"x{j}" for j in range(len(varying))]), dtype=str)
    if embedding is not None and not isinstance(embedding, Mapping):
        embedding = {"map": embedding}
    return Prepared(
        X=table / table.std(axis=0) if standardize else table,
        columns=tuple(names[varying].tolist()),
        constant_columns=tuple(names[~varying].tolist()),
        row_names=np.array(X.index) if hasattr(X, "iloc") else np.arange(len(table)),
        positions=np.arange(len(table)),
        labels=None if y is None else np.asarray(y).astype(str),
        embeddings={name: check_table(Y) for name, Y in (embedding or {}).items()},
        settings={"standardize": standardize, "normalize": None, "metric": "euclidean"},
    )
