"""Horn's parallel analysis, by permuting each column."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from skmanifoldcheck._parallel import job_map, row_blocks
from skmanifoldcheck._rows import distinct_rows
from skmanifoldcheck._validation import Floats, Seed, Table, child_seeds
from skmanifoldcheck.dimension._spectrum import Spectrum
from skmanifoldcheck.dimension._svd import as_dense

# Past these sizes the null's departure from no correlation just shrinks with the root of the rows.
_NULL_ROWS, _NULL_ROWS_PER_COLUMN = 2_000, 50
_DRAWS_PER_SHUFFLE = 25


def parallel_eigenvalues(
    X: Table, spectrum: Spectrum, n_permutations: int, random_state: Seed, n_jobs: int | None
) -> tuple[Floats, Floats]:
    """The eigenvalues of the correlation matrix, and the same for each shuffled table."""
    n_rows, counted = spectrum.n_samples, spectrum
    limit = max(_NULL_ROWS, _NULL_ROWS_PER_COLUMN * int(spectrum.varying.sum()))
    seeds = child_seeds(random_state, n_permutations)
    columns = _typical_columns(X, spectrum, min(n_rows, limit))
    # Repeated rows count once, unless the values are so coarse that shuffled rows repeat too.
    if spectrum.n_distinct < n_rows and not _repeats_by_chance(columns, seeds[0]):
        n_rows, counted = spectrum.n_distinct, spectrum.distinct or spectrum
        columns = _typical_columns(X, spectrum, min(n_rows, limit))
    root = counted.root[:, spectrum.varying] / counted.singular_values[0]
    observed = _eigenvalues(root.T / np.linalg.norm(root, axis=0)[:, None])
    size, null = columns.shape[1], np.zeros((n_permutations, len(observed)))
    runs = row_blocks(n_permutations, 1, budget=min(_DRAWS_PER_SHUFFLE, size // 8))
    draws = job_map(partial(_shuffled_eigenvalues, columns), [seeds[run] for run in runs], n_jobs)
    null[:, :size] = np.concatenate(draws)
    return observed, 1 + (null - 1) * np.sqrt(size / n_rows)


def _repeats_by_chance(columns: Floats, seed: int) -> bool:
    table = np.random.default_rng(seed).permuted(columns, axis=1).T
    return len(distinct_rows(table).first) < 0.9 * len(table)


def _typical_columns(X: Table, spectrum: Spectrum, n_rows: int) -> Floats:
    """Evenly spaced order statistics of each varying column, as centred rows of length 1."""
    X = X.tocsc() if sparse.issparse(X) else X
    places = np.linspace(0, X.shape[0] - 1, n_rows).round().astype(np.intp)
    varying = np.flatnonzero(spectrum.varying)
    blocks = row_blocks(len(varying), X.shape[0])
    typical = np.vstack([np.sort(as_dense(X[:, varying[b]]).T)[:, places] for b in blocks])
    typical -= typical[:, :1].copy()
    typical /= typical[:, -1:].copy()
    typical -= typical.mean(axis=1, keepdims=True)
    return typical / np.linalg.norm(typical, axis=1, keepdims=True)


def _shuffled_eigenvalues(columns: Floats, seeds: list[int]) -> Floats:
    """A table's eigenvalues for each seed, from one shuffle and a new rotation of every column.

    A rotated shuffle is as random as a fresh one, and costs only a copy.
    """
    (n_columns, size), rng = columns.shape, np.random.default_rng(seeds)
    shuffled = rng.permuted(columns, axis=1).astype(np.float32)
    rotations = sliding_window_view(np.tile(shuffled, 2), size, axis=1)
    shifts = rng.integers(size, size=(len(seeds), n_columns))
    return np.array([_eigenvalues(rotations[np.arange(n_columns), shift]) for shift in shifts])


def _eigenvalues(columns: Floats) -> Floats:
    gram = columns @ columns.T if len(columns) < columns.shape[1] else columns.T @ columns
    return np.linalg.eigvalsh(gram)[::-1].clip(0)
