"""What a reader learns of a file beyond its cells. It travels with the table, as plain data."""

from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

_KEY = "skmanifoldcheck"
Data = TypeVar("Data")


@dataclass(frozen=True)
class Origin:
    name: str = ""
    notes: list[str] = field(default_factory=list)  # on how the file was read
    steps: list[str] = field(default_factory=list)  # what changes the meaning of the result
    decimal: str = ""
    is_transposed: bool = False  # by its reader
    is_oriented: bool = False  # there is no doubt left that the rows are the samples
    extras: list[str] = field(default_factory=list)  # columns from arrays beside the main one


def origin_of(table: Any) -> Origin:
    """The record in a frame's ``attrs`` or an AnnData's ``uns``; empty for other tables."""
    return Origin(**_store(table).get(_KEY, {}))


def with_origin(table: Data, origin: Origin) -> Data:
    _store(table)[_KEY] = asdict(origin)
    return table


def _store(table: Any) -> Any:
    return table.uns if is_anndata(table) else getattr(table, "attrs", {})


def is_anndata(table: Any) -> bool:
    return all(hasattr(type(table), name) for name in ("obs", "obsm", "uns"))
