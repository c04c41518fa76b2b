"""Writing a file whole or not at all."""

from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory


def write_whole(path: str | PathLike[str], text: str) -> None:
    """Write UTF-8 text beside ``path``, then move it into place."""
    path = Path(path).resolve()
    with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder, path.name)
        draft.write_text(text, encoding="utf-8", newline="")
        draft.replace(path)
