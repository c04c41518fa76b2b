"""Checking, ahead of the long work, that the files asked for can be written."""

import os
from pathlib import Path


def check_outputs(inputs: list[Path], *, page: Path | None, rows: Path | None) -> None:
    """The suffixes are required, so that a slip in the order of arguments overwrites no data."""
    for flag, path, suffixes in (("-o", page, (".html", ".htm")), ("--save-rows", rows, (".csv",))):
        if path is not None and (problem := _problem(path, inputs, suffixes)):
            raise ValueError(f"{str(path)!r} {problem}; give {flag} another name.")


def _problem(path: Path, inputs: list[Path], suffixes: tuple[str, ...]) -> str | None:
    folder = path.resolve().parent
    if path.exists() and any(table.exists() and path.samefile(table) for table in inputs):
        return "is the input table"
    if path.exists() and not path.is_file():
        return "is a folder or a device"
    if path.suffix.lower() not in suffixes:
        return f"does not end in {suffixes[0]}"
    if not folder.is_dir():
        return "is in a folder that does not exist"
    if not all(os.access(place, os.W_OK) for place in (folder, path) if place.exists()):
        return "cannot be written"
    return None
