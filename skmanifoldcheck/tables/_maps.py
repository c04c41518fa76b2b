"""The caller's maps, with a row for each row of the table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.tables._inputs import measurements_of
from skmanifoldcheck.tables._measurements import Choice, MapName, Measurements
from skmanifoldcheck.tables._roles import is_map_name


def named_maps(embedding: Any) -> dict[str, Any]:
    """Each map by its name: its values, or the key or columns under which the table holds it."""
    if embedding is None:
        return {}
    if isinstance(embedding, Mapping):
        return {str(name): key_of(value) or value for name, value in embedding.items()}
    if key := key_of(embedding):
        return {key if isinstance(key, str) else ", ".join(key): key}
    return {"map": embedding}


def key_of(value: Any) -> MapName | None:
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return tuple(value)
    return value if isinstance(value, str) else None


def aligned_map(name: str, given: Any, table: Measurements) -> Floats:
    """The map's places for the rows that the table still holds."""
    if key := key_of(given):
        values, names = table.maps[key], None
    elif hasattr(given, "columns"):
        try:
            axes = [str(column) for column in given.columns if is_map_name(str(column))]
            read = measurements_of(given, Choice(axes if len(axes) > 1 else ()))
        except ValueError as error:
            raise ValueError(f"The map {name!r} cannot be used. {error}") from None
        values, names = read.values, read.row_names
    else:
        values, names = np.asarray(given, dtype=float), None
    if values.ndim != 2 or values.shape[1] not in (2, 3):
        raise ValueError(
            f"The map {name!r} must have 2 or 3 columns of numbers; it has shape {values.shape}."
        )
    wanted = table.row_names[table.rows]
    if names is not None and _share_names(names, table.row_names):
        places = names.astype(str).get_indexer(wanted.astype(str))
        if (places < 0).any():
            raise ValueError(f"The map {name!r} has no row named {wanted[places.argmin()]!r}.")
        values = values[places]
        table.notes.append(f"The rows of the map {name!r} were matched by name.")
    elif len(values) == len(table.row_names):
        values = values[table.rows]
    elif len(values) != len(table.rows):
        raise ValueError(
            f"The map {name!r} has {len(values):,} rows, and the table {len(table.row_names):,}; "
            "give a row for each, or name the rows alike in both."
        )
    if (missing := ~np.isfinite(values).all(axis=1)).any():
        raise ValueError(
            f"The map {name!r} has NaN or infinity for row {wanted[missing.argmax()]}; give that "
            "row a place, or remove it from the table too."
        )
    return np.array(values, dtype=float, order="C")


def _share_names(of_map: pd.Index, of_table: pd.Index) -> bool:
    """Numbers are names only under the same heading, since most just count the rows."""
    names, others = of_map.astype(str), of_table.astype(str)
    if not names.is_unique or not names.isin(others).any():
        return False
    if not names.str.isdigit().all():
        return True
    if of_map.dtype.kind in "iu":  # a frame's own index, which tells something once it is shuffled
        return not of_map.is_monotonic_increasing and bool(others.isin(names).all())
    return of_map.name == of_table.name
