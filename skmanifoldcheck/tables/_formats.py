"""Telling a file's format by how it begins, since suffixes often mislead.

Each format's library is imported only when a file needs it.
"""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable
from functools import partial
from io import StringIO
from pathlib import PurePosixPath
from typing import IO, Any
from zipfile import ZipFile

import pandas as pd

from skmanifoldcheck._words import listed
from skmanifoldcheck.tables._file import File, Hints, check_cells, numbered
from skmanifoldcheck.tables._names import pick

_EXPORT = "export its table as CSV"
_JSON = "load it with pandas.read_json and pass the frame to ManifoldCheck, or save that as CSV"
_REFUSED = {
    rb"(?i)\s*LM3?\s*=\s*\d": (
        "TPS landmark",
        "superimpose the shapes, as geomorph's gpagen does, and save a row for each as CSV",
    ),
    rb'(?s)\s*\{.*("matrix_type"|Biological Observation Matrix)': (
        "BIOM",
        "run `biom convert --to-tsv` on it",
    ),
    rb"(#.*\n)*[-+\d.,e]*( +qid:\d+)?( +\d+:[-+\d.e]+)+ *\r?\n[-+\d.,e]+ +(qid|\d+):": (
        "libsvm",
        "load it with sklearn.datasets.load_svmlight_file and pass the matrix to ManifoldCheck",
    ),
    rb'\s*(\{\s*"|\[\s*[{\[])': ("JSON", _JSON),
    rb"RD[XAB][23]\n|X\n\0\0\0[\x02\x03]": ("R data", "save its table with write.csv"),
    rb"\x80[\x02-\x05]": (
        "pickle",
        "load it yourself, if you trust it, and pass it to ManifoldCheck",
    ),
    rb"MATLAB 7\.3": ("MATLAB 7.3", "save it again with the option -v7"),
    rb"\$FL[23]@": ("SPSS", _EXPORT),
    rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0": ("Stata", _EXPORT),
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": ("SAS", _EXPORT),
    rb"SQLite format 3": ("SQLite", _EXPORT),
    rb"FCS\d\.\d ": ("flow cytometry (FCS)", _EXPORT),
    rb"CDF[\x01\x02\x05]": ("NetCDF", _EXPORT),
    rb"##fileformat=VCF": ("VCF", "save the genotypes as a table of numbers"),
    rb"(?i)#NEXUS": ("NEXUS", _EXPORT),
    rb">.*\n[A-Za-z*-]{10,}\r?\n": ("FASTA", "give the distances between the sequences"),
    rb"(?i)\s*<(\?xml|!doctype|html|table)": ("HTML or XML", _EXPORT),
    rb"%PDF-": ("PDF", _EXPORT),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": ("picture", "give the table behind it"),
    rb"(?s).{257}ustar[\0 ]|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": ("packed", "unpack it first"),
}
_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_MAX_PACKINGS = 3


def read_file(file: File, hints: Hints, depth: int = 0) -> Any:
    with file.open() as stream:
        start = stream.read(2**16).removeprefix(b"\xef\xbb\xbf")
    if depth > _MAX_PACKINGS:
        raise _refusal("packed", "unpack it first")
    for magic, unpack in _UNPACKERS.items():
        if re.match(magic, start):
            inner = file._replace(open=partial(_unpacked, file.open, unpack))
            return read_file(inner, hints, depth + 1)
    if start.startswith(b"PK\x03\x04"):
        return _read_zip(file, hints, depth)
    for magic, (name, way_out) in _REFUSED.items():
        if re.match(magic, start):
            raise _refusal(name, way_out)
    return _reader(start)(file, hints)


def _reader(start: bytes) -> Callable[[File, Hints], Any]:
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        from skmanifoldcheck.tables._workbooks import read_workbook

        return read_workbook
    if start.startswith((b"PAR1\x15", b"ARROW1")):
        return _read_arrow
    if start.startswith(b"\x89HDF"):
        return _read_hdf5
    if re.match(rb"(?i)(\s*%.*\n)*\s*@relation\s", start):
        return _read_arff
    if start.startswith((b"\x93NUMPY", b"MATLAB 5", b"%%MatrixMarket")):
        from skmanifoldcheck.tables._matrices import read_mat, read_matrix_market, read_npy

        return {b"\x93": read_npy, b"M": read_mat, b"%": read_matrix_market}[start[:1]]
    from skmanifoldcheck.tables._delimited import read_delimited

    return read_delimited


def _refusal(name: str, way_out: str) -> ValueError:
    return ValueError(f"The file is in the {name} format, which is not read; {way_out}.")


def _unpacked(opener: Callable[[], IO[bytes]], unpack: Callable[..., Any]) -> IO[bytes]:
    """A stream that closes the packed one along with itself."""
    packed = opener()
    stream = unpack(packed)
    close_stream = stream.close

    def close() -> None:
        close_stream()
        packed.close()

    stream.close = close
    return stream


def _read_zip(file: File, hints: Hints, depth: int) -> Any:
    with file.open() as stream, ZipFile(stream) as archive:
        names = [item.filename for item in archive.infolist() if not item.is_dir()]
    if {"[Content_Types].xml", "mimetype"}.intersection(names):
        from skmanifoldcheck.tables._workbooks import read_workbook

        return read_workbook(file, hints)
    if all(name.endswith(".npy") for name in names):
        from skmanifoldcheck.tables._matrices import read_npz

        return read_npz(file, hints)
    if any(name.endswith("/data.pkl") for name in names):
        raise _refusal("PyTorch", "save the tensor with numpy.save")
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    tables = [name for name in names if not re.search("(?i)readme|licen[cs]e", name)]
    if len(tables) != 1:
        if hints.sheet is None:
            raise ValueError(
                f"The archive has several files ({listed(names, 12)}); choose one with --sheet."
            )
        tables, hints = [names[pick(hints.sheet, names, "file")]], hints._replace(sheet=None)
    inner = partial(_unpacked, file.open, partial(_member, tables[0]))
    return read_file(file._replace(open=inner), hints, depth + 1)


def _member(name: str, packed: IO[bytes]) -> IO[bytes]:
    return ZipFile(packed).open(name)


def _read_arrow(file: File, hints: Hints) -> pd.DataFrame:
    from pyarrow import ArrowException, feather, parquet

    try:
        with file.open() as stream:
            if stream.read(4) == b"PAR1":
                stored = parquet.ParquetFile(stream, pre_buffer=False)
                groups = map(stored.metadata.row_group, range(stored.num_row_groups))
                check_cells(
                    sum(g.column(j).num_values for g in groups for j in range(g.num_columns))
                )
                table = stored.read(use_threads=False)
            else:
                table = feather.read_table(stream, use_threads=False)
        options = {"ignore_metadata": True, "split_blocks": True, "self_destruct": True}
        return numbered(table.to_pandas(use_threads=False, **options))
    except ArrowException as error:
        raise OSError(error) from None


def _read_arff(file: File, hints: Hints) -> pd.DataFrame:
    from scipy.io import arff

    from skmanifoldcheck.tables._delimited import text_opener

    with text_opener(file, hints)() as stream:
        text = stream.read()
    try:
        records, meta = arff.loadarff(StringIO(text))
    except (NotImplementedError, ValueError, IndexError, StopIteration) as error:
        raise ValueError(
            f"The ARFF file cannot be read ({error}); save it as CSV, as Weka can. "
            "Text attributes and sparse rows are not read."
        ) from None
    frame = pd.DataFrame(records)
    for name, kind in zip(meta.names(), meta.types(), strict=True):
        if kind == "nominal":
            frame[name] = frame[name].str.decode("utf-8").astype("category")
    return numbered(frame)


def _read_hdf5(file: File, hints: Hints) -> Any:
    try:
        import anndata
        import h5py
    except ImportError:
        raise ValueError(
            "The file is HDF5; to read h5ad, run `pip install anndata`. "
            "Convert BIOM with `biom convert --to-tsv`, and other kinds to CSV."
        ) from None
    if not h5py.is_hdf5(file.path):
        raise _refusal("packed HDF5", "unpack it first")
    with h5py.File(file.path) as store:
        keys = set(store)
    if {"obs", "var"} <= keys:
        return anndata.read_h5ad(file.path)
    if {"observation", "sample"} <= keys:
        raise _refusal("BIOM", "run `biom convert --to-tsv` on it")
    name = "loom" if "row_attrs" in keys else "10x HDF5" if "matrix" in keys else "HDF5"
    raise _refusal(name, "load it, with scanpy for single cells, and save it as h5ad or npy")
