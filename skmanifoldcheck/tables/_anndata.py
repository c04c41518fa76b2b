"""The measurements, labels and maps in an AnnData, under scanpy's keys."""

from typing import Any

import numpy as np
import pandas as pd

from skmanifoldcheck._validation import Floats
from skmanifoldcheck.tables._measurements import Choice, MapName, Measurements, own_values
from skmanifoldcheck.tables._names import pick, pick_all, words_of
from skmanifoldcheck.tables._roles import CLASS_WORDS

GENES = "expression values"
_MAPS = ("X_umap", "X_tsne", "X_draw_graph_fa", "X_draw_graph_fr")
_CLUSTERINGS = {"leiden", "louvain", "clusters"}
_ANNOTATIONS = CLASS_WORDS | {"celltype", "labels", "annotation", "annotations", "types"}
_MOST_TYPES = 100
_MANY_GENES = 100


def anndata_measurements(adata: Any, choice: Choice) -> Measurements:
    """Nothing in ``adata`` is changed."""
    key = _representation(adata, choice)
    table = _components(adata, key) if key else _genes(adata, choice)
    obs = adata.obs
    table.annotations = obs.loc[:, [dtype.kind in "Ob" for dtype in obs.dtypes]]
    names = [str(name) for name in obs.columns]
    if choice.subject is not None:
        table.subjects = obs.iloc[:, pick(choice.subject, names, "column of obs")]
    if choice.label is not None:
        table.labels = obs.iloc[:, pick(choice.label, names, "column of obs")]
    else:
        table.labels = _likeliest_label(table.annotations)
    keys = choice.maps or [key for key in _MAPS if key in adata.obsm]
    table.maps = {key: _map(adata, key) for key in keys}
    return table


def _representation(adata: Any, choice: Choice) -> str | None:
    """The key of what was asked for, or of what scanpy's neighbours came from; None for X."""
    if len(choice.columns) == 1 and choice.columns[0] in adata.obsm:
        return choice.columns[0]
    if choice.columns or choice.exclude or choice.wants_raw_values or choice.is_precomputed:
        return None
    used = str(_neighbor_settings(adata).get("use_rep") or "X_pca")
    return used if used in adata.obsm else None


def _neighbor_settings(adata: Any) -> Any:
    return adata.uns.get("neighbors", {}).get("params", {})


def _components(adata: Any, key: str) -> Measurements:
    settings = _neighbor_settings(adata)
    stored = adata.obsm[key]
    if (settings.get("use_rep") or "X_pca") == key and np.any(settings.get("n_pcs")):
        stored = np.asarray(stored)[:, : int(np.ravel(settings["n_pcs"])[0])]
    values = own_values(stored)
    n_components = values.shape[1]
    columns = [f"{key} {j + 1}" for j in range(n_components)]
    table = Measurements(values, columns, adata.obs_names, kind="component scores")
    if key == "X_pca" and "PCs" in adata.varm and np.isfinite(values).all():
        loadings = np.nan_to_num(np.asarray(adata.varm["PCs"], dtype=float))[:, :n_components]
        if loadings.shape[1] == n_components and (used := loadings.any(axis=1)).any():
            table.columns, table.loadings = list(adata.var_names[used]), loadings[used].T
    table.steps.append(
        f"The {n_components} components in obsm[{key!r}] were analysed. To start from the matrix "
        "X instead: --columns '*', or columns='*'."
    )
    return table


def _genes(adata: Any, choice: Choice) -> Measurements:
    matrix = adata.X
    if matrix is None:
        keys = ", ".join(adata.obsm) or "it has none"
        raise ValueError(f"The AnnData has no X; name a key of its obsm ({keys}) with --columns.")
    matrix = matrix.to_memory() if hasattr(matrix, "to_memory") else matrix
    table = Measurements(own_values(matrix), list(map(str, adata.var_names)), adata.obs_names)
    chosen = table.choose_columns(choice)
    if adata.n_vars > _MANY_GENES:
        table.kind = GENES
    if "highly_variable" in adata.var and list(choice.columns) in ([], ["*"]):
        table.variable_columns = adata.var["highly_variable"].to_numpy(bool, na_value=False)[chosen]
    return table


def _likeliest_label(annotations: pd.DataFrame) -> pd.Series | None:
    """A cell type, or else a clustering, or else the first column of groups."""
    most = min(_MOST_TYPES, len(annotations) / 3)
    names = [
        name for name, cells in annotations.items() if 2 <= cells.astype(str).nunique() <= most
    ]
    words = {name: set(words_of(str(name))) for name in names}
    ranked = [
        name
        for kind in ({"cell", "celltype"}, _ANNOTATIONS, _CLUSTERINGS)
        for name in names
        if kind & words[name] and not {"cycle", "id"} & words[name]
    ]
    return next((annotations[name] for name in ranked + names), None)


def _map(adata: Any, key: MapName) -> Floats:
    """A key of obsm, of which scanpy plots the first two columns; or columns of obs."""
    if isinstance(key, str) and "," not in key:
        keys = list(adata.obsm)
        key = f"X_{key}" if key not in keys and f"X_{key}" in keys else key
        stored = np.asarray(adata.obsm[keys[pick(key, keys, "key of obsm")]], dtype=float)
        return stored[:, :2] if stored.shape[1] > 3 else stored
    names = [str(name) for name in adata.obs.columns]
    return adata.obs.iloc[:, pick_all([key] if isinstance(key, str) else key, names)].to_numpy(
        float
    )
