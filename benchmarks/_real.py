"""Public tables with a known shape, read from a folder that the caller supplies."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd


class RealTable(NamedTuple):
    """A table and the counts that its source allows; None where the source does not say."""

    name: str
    X: np.ndarray
    n_clusters: tuple[int, ...] | None
    n_loops: int | None
    n_voids: int | None


# file: columns that are no measurements, clusters, loops, voids
_KNOWN = {
    "head_direction_run.csv": (["angle"], (1,), 1, 0),
    "canadian_weather_temp.csv": (["day"], (1,), 1, 0),
    "gait_hip_knee.csv": (["child", "phase"], (1,), 1, 0),
    "cellcycle_neural_ipc.csv": (["cycle_score", "cycling"], None, 1, 0),
    "image_patches_circle.npy": ([], (1,), 1, 0),
    "cyclooctane.npy": ([], (1,), 1, 2),
    "penguins.csv": (["year"], (2, 3), 0, 0),
    "bumpus_sparrows.csv": (["survival"], (1,), 0, 0),
    "painted_turtles.csv": ([], (1,), 0, 0),
    "flea_beetles.csv": ([], (1,), 0, 0),
    "crabs.csv": ([], None, 0, 0),
}


def real_tables(folder: Path) -> Iterator[RealTable]:
    for name, (others, *shape) in _KNOWN.items():
        path = folder / name
        if path.suffix == ".npy":
            X = np.load(path)
        else:
            X = pd.read_csv(path).drop(columns=others).select_dtypes("number").dropna()
        yield RealTable(path.stem, np.asarray(X, dtype=float), *shape)
    for number, views in enumerate(np.split(np.load(folder / "coil20_objects_1_to_10.npy"), 10), 1):
        yield RealTable(f"coil20 object {number}", views.astype(float), (1,), 1, 0)
