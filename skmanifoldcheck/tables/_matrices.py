"""Files of matrices: NumPy's, MATLAB's and Matrix Market."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
from scipy import io, sparse

from skmanifoldcheck.tables._file import File, Hints, check_cells, numbered
from skmanifoldcheck.tables._measurements import is_small
from skmanifoldcheck.tables._names import pick
from skmanifoldcheck.tables._origin import Origin, with_origin

_USUAL_KEYS = ("x", "data", "fea", "features", "embeddings")


def read_npy(file: File, hints: Hints) -> pd.DataFrame:
    with file.open() as stream:
        return _frame_of(_read_array(stream))


def read_npz(file: File, hints: Hints) -> pd.DataFrame:
    with file.open() as stream, ZipFile(stream) as archive:
        arrays = {}
        for name in archive.namelist():
            with archive.open(name) as member:
                if not _header(member)[1].hasobject:
                    arrays[name.removesuffix(".npy")] = name
        if {"format", "shape", "data"} <= arrays.keys():
            with archive.open("data.npy") as member:
                check_cells(math.prod(_header(member)[0]))
            stream.seek(0)
            return _frame_of(sparse.load_npz(stream))
        loaded = {key: _read_array(archive.open(name)) for key, name in arrays.items()}
    return _main_array(loaded, hints.sheet)


def read_mat(file: File, hints: Hints) -> pd.DataFrame:
    with file.open() as stream:
        try:
            shapes = [shape for _, shape, kind in io.whosmat(stream) if kind != "sparse"]
            check_cells(sum(map(math.prod, shapes)))
            variables = io.loadmat(stream, simplify_cells=True)
        except (io.matlab.MatReadError, IndexError, TypeError) as error:
            raise OSError(error) from None
    arrays: dict[str, Any] = {}
    for name, value in variables.items():
        fields = value if isinstance(value, dict) else {"": value}
        arrays |= {f"{name}.{field}".rstrip("."): item for field, item in fields.items()}
    return _main_array({k: v for k, v in arrays.items() if hasattr(v, "shape")}, hints.sheet)


def read_matrix_market(file: File, hints: Hints) -> pd.DataFrame:
    """With Cell Ranger's lists of barcodes and genes beside it, they name its sides."""
    with file.open() as stream:
        sizes = next((line.split() for line in stream if line.strip()[:1].isdigit()), [])
        counts = [int(size) for size in sizes if size.isdigit()]
        check_cells(max(counts) if len(counts) == 3 else math.prod(counts))
        stream.seek(0)
        try:
            matrix = io.mmread(stream)
        except (ValueError, OverflowError) as error:
            raise OSError(error) from None
    cells, genes = (
        _names_beside(file.path, "barcodes"),
        _names_beside(file.path, "features", "genes"),
    )
    if (len(genes), len(cells)) != matrix.shape:
        return _frame_of(matrix)
    frame = _frame_of(matrix.T).set_axis(cells).set_axis(genes, axis=1)
    step = "The genes and barcodes listed beside the file say that its columns are the samples."
    return with_origin(frame, Origin(steps=[step], is_transposed=True))


def _names_beside(path: Path, *kinds: str) -> list[str]:
    prefix = path.name.partition("matrix.mtx")[0]
    for name in (f"{prefix}{kind}.tsv{suffix}" for kind in kinds for suffix in ("", ".gz")):
        if (beside := path.with_name(name)).is_file():
            names = pd.read_csv(beside, sep="\t", header=None, dtype=str, na_filter=False)
            return names.iloc[:, :2].iloc[:, -1].tolist()
    return []


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    npy = np.lib.format
    try:
        is_first_version = npy.read_magic(stream) == (1, 0)
        read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = read(stream)
    except ValueError:
        raise ValueError("The array is cut short; save it again.") from None
    return shape, dtype


def _read_array(stream: IO[bytes]) -> np.ndarray:
    """The size is checked in the header, before a byte of data is read."""
    shape, dtype = _header(stream)
    check_cells(math.prod(shape) * len(dtype.names or "x"))
    stream.seek(0)
    try:
        return np.load(stream)
    except ValueError:
        raise ValueError(
            "The array is cut short or holds objects; save it again as numbers."
        ) from None


def _main_array(arrays: Mapping[str, Any], wanted: str | None) -> pd.DataFrame:
    """The one matrix that is meant, with the labels and maps that are stored beside it."""
    names = [name for name, a in arrays.items() if a.ndim > 1 and min(a.shape) > 1]
    names = [name for name in names if arrays[name].dtype.kind in "biuf"]
    if wanted is not None:
        names = [list(arrays)[pick(wanted, list(arrays), "array")]]
    usual = [name for name in names if name.lower() in _USUAL_KEYS]
    wide = [name for name in names if math.prod(arrays[name].shape[1:]) > 3]
    main = next((found[0] for found in (names, usual, wide) if len(found) == 1), None)
    if main is None:
        raise ValueError(
            f"The file has several matrices ({', '.join(names)}); choose one with --sheet."
            if names
            else "The file has no matrix of numbers; save one with a row for each sample."
        )
    frame = _frame_of(arrays[main])
    extras = {}
    for name, array in arrays.items():
        if name != main and isinstance(array, np.ndarray) and array.shape[:1] == (len(frame),):
            if array.shape[1:] in ((), (1,)):
                extras[name] = array.ravel()
            elif array.shape[1:] in ((2,), (3,)):
                extras |= {f"{name} {j}": column for j, column in enumerate(array.T)}
    frame = pd.concat([frame, pd.DataFrame(extras, frame.index)], axis=1) if extras else frame
    notes = [f"The array {main!r} was read."] * (len(arrays) > 1)
    return with_origin(frame, Origin(notes=notes, extras=list(extras)))


def _frame_of(array: Any) -> pd.DataFrame:
    if array.dtype.names:
        return numbered(pd.DataFrame(array.ravel()))
    if array.dtype.kind not in "biuf" or array.ndim == 0 or 0 in array.shape:
        raise ValueError(f"The array is {array.dtype} of shape {array.shape}; save real numbers.")
    notes = [f"Each {array.shape[1:]} array was read as one row."] * (array.ndim > 2)
    if array.dtype.kind == "b" or not array.dtype.isnative:
        array = array.astype(float)
    if sparse.issparse(array) and not is_small(array):
        frame = pd.DataFrame.sparse.from_spmatrix(array)
    else:
        array = array.toarray() if sparse.issparse(array) else array
        frame = pd.DataFrame(array.reshape(len(array), -1), copy=False)
    frame.columns = [f"column {j}" for j in range(1, frame.shape[1] + 1)]
    return with_origin(numbered(frame), Origin(notes=notes))
