"""Horn's parallel analysis, by permuting each column."""

from functools import partial

import numpy as np
from scipy import sparse

from skmanifoldcheck._parallel import job_map
from skmanifoldcheck._validation import Floats, Seed, Table, child_seeds
from skmanifoldcheck.dimension._distinct import fingerprints, first_of_each
from skmanifoldcheck.dimension._spectrum import Spectrum

# Past these sizes the null's departure from no correlation just shrinks with the root of the rows.
_NULL_ROWS, _NULL_ROWS_PER_COLUMN = 2_000, 50


def parallel_eigenvalues(
    X: Table, spectrum: Spectrum, n_permutations: int, random_state: Seed, n_jobs: int | None
) -> tuple[Floats, Floats]:
    """The eigenvalues of the correlation matrix, and the same for each shuffled table."""
    n_rows, counted = spectrum.n_samples, spectrum
    limit = max(_NULL_ROWS, _NULL_ROWS_PER_COLUMN * int(spectrum.varying.sum()))
    seeds = child_seeds(random_state, n_permutations)
    columns = _typical_columns(X, spectrum, min(n_rows, limit))
    # Repeated rows count once, unless the values are so coarse that shuffled rows repeat too.
    if spectrum.n_distinct < n_rows and not _repeats_by_chance(_shuffled(columns, seeds[0])):
        n_rows, counted = spectrum.n_distinct, spectrum.distinct or spectrum
        columns = _typical_columns(X, spectrum, min(n_rows, limit))
    root = counted.root[:, spectrum.varying] / counted.singular_values[0]
    observed = _correlation_eigenvalues(root)
    size, null = columns.shape[1], np.zeros((n_permutations, len(observed)))
    null[:, :size] = job_map(partial(_shuffled_eigenvalues, columns), seeds, n_jobs)
    return observed, 1 + (null - 1) * np.sqrt(size / n_rows)


def _repeats_by_chance(table: Floats) -> bool:
    return len(first_of_each(fingerprints(table))) < 0.9 * len(table)


def _shuffled(columns: Floats, seed: int) -> Floats:
    return np.random.default_rng(seed).permuted(columns, axis=1).T


def _typical_columns(X: Table, spectrum: Spectrum, n_rows: int) -> Floats:
    """Evenly spaced order statistics of each varying column, centred, as the rows of a matrix."""
    X = X.tocsc() if sparse.issparse(X) else X
    places = np.linspace(0, X.shape[0] - 1, n_rows).round().astype(np.intp)
    columns = (
        X[:, [j]].toarray().ravel() if sparse.issparse(X) else X[:, j]
        for j in np.flatnonzero(spectrum.varying)
    )
    typical = np.array([np.sort(column)[places] for column in columns], dtype=np.float64)
    typical -= typical[:, :1].copy()
    typical /= typical[:, -1:].copy()
    return typical - typical.mean(axis=1, keepdims=True)


def _shuffled_eigenvalues(columns: Floats, seed: int) -> Floats:
    return _correlation_eigenvalues(_shuffled(columns, seed))


def _correlation_eigenvalues(table: Floats) -> Floats:
    unit = table / np.linalg.norm(table, axis=0)
    gram = unit.T @ unit if len(unit) > unit.shape[1] else unit @ unit.T
    return np.linalg.eigvalsh(gram)[::-1].clip(0)
