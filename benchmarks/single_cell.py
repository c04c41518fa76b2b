"""The command's peak memory on raw counts of 100,000 cells by 20,000 genes, from h5ad to page."""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from anndata import AnnData
from scipy import sparse

from benchmarks._tables import print_table

N_TYPES = 8
BLOCK = 2000


def write_counts(path, n_cells, n_genes):
    """Cell types that differ in a twentieth of their genes, with about 2,000 reads a cell."""
    rng = np.random.default_rng(0)
    rates = rng.lognormal(0, 1.5, n_genes) * np.where(rng.random((N_TYPES, n_genes)) < 0.05, 6, 1)
    pools = [rng.choice(n_genes, 2**20, p=rate / rate.sum()).astype(np.int32) for rate in rates]
    pools, blocks = np.array(pools), []
    types = rng.integers(N_TYPES, size=n_cells)
    for start in range(0, n_cells, BLOCK):
        part = types[start : start + BLOCK]
        depths = rng.lognormal(7.5, 0.5, len(part)).astype(int)
        cells = np.repeat(np.arange(len(part), dtype=np.int32), depths)
        genes = pools[part[cells], rng.integers(2**20, size=len(cells))]
        reads = np.ones(len(cells), dtype=np.float32)
        blocks.append(sparse.csr_matrix((reads, (cells, genes)), (len(part), n_genes)))
    adata = AnnData(sparse.vstack(blocks))
    adata.obs["cell_type"] = types.astype(str)
    adata.write_h5ad(path)
    return adata.X.nnz


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=100_000)
    parser.add_argument("--genes", type=int, default=20_000)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        table, page = Path(folder, "cells.h5ad"), Path(folder, "cells.html")
        # In a process of its own, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            n_values = pool.submit(write_counts, table, arguments.cells, arguments.genes).result()
        command = [sys.executable, "-m", "skmanifoldcheck", table, "--json", "-o", page]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            summary = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
    gigabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    header = ("Values stored", "Cell types", "Clusters", "Peak memory, GB", "CPU seconds")
    seconds = usage.ru_utime + usage.ru_stime
    row = (f"{n_values:,}", N_TYPES, summary["n_clusters"], f"{gigabytes:.2f}", f"{seconds:.0f}")
    print_table(header, [row])


if __name__ == "__main__":
    main()
