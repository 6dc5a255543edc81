"""ibc.neighbors against brute force."""

import ibc
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

KINDS = {
    "bytes": lambda random, rows: random.integers(256, size=(rows, 70), dtype=np.uint8),
    "bits": lambda random, rows: random.random((rows, 90)) < 0.2,
    "floats": lambda random, rows: random.normal(size=(rows, 40)).astype(np.float32),
    "few features": lambda random, rows: random.normal(size=(rows, 3)),
    "ties and repeats": lambda random, rows: random.integers(3, size=(rows, 3)),
    "all equal": lambda random, rows: np.ones((rows, 4)),
}


def check(found, x, k, queries=None):
    distances = cdist(x if queries is None else queries, x)
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    rows = np.argsort(distances, kind="stable")[:, :k]
    np.testing.assert_array_equal(found[1], rows)
    np.testing.assert_allclose(found[0], np.take_along_axis(distances, rows, 1), rtol=1e-13)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "how", [{}, {"search": "screened", "block_rows": 200}, {"kernel": "tree"}, {"kernel": "blas"}]
)
def test_neighbors_are_exact(kind, how):
    random = np.random.default_rng(0)
    x, queries = KINDS[kind](random, 500), KINDS[kind](random, 150)
    x[400:420], queries[:30] = x[7], x[:30]
    queries[140:] = queries[100]
    for k in (1, 9):
        check(ibc.neighbors(x, k, **how), x, k)
        check(ibc.neighbors(x, k, queries=queries, **how), x, k, queries)


def test_the_smallest_and_largest_requests(blobs):
    x = blobs[0]
    check(ibc.neighbors(x, 119), x, 119)
    check(ibc.neighbors(x, 120, queries=x[:1]), x, 120, x[:1])
    check(ibc.neighbors(x[:1], 1, queries=x), x[:1], 1, x)
    check(ibc.neighbors(x[:, 0], 2), x[:, :1], 2)
    assert ibc.neighbors(x, 3, queries=x[:0])[1].shape == (0, 3)


def test_files_and_mixed_types_keep_their_own_units(write_h5):
    random = np.random.default_rng(1)
    x, queries = KINDS["bytes"](random, 200), random.uniform(0, 255, (20, 70))
    path = write_h5("x.h5", features=x, labels=np.arange(200) % 2)
    check(ibc.neighbors(path, 4), x, 4)
    check(ibc.neighbors(path, 4, queries=sparse.csr_matrix(queries)), x, 4, queries)
    check(ibc.neighbors(queries, 4, queries=path), queries, 4, x)
    check(ibc.neighbors(x, 4, scale=0.5), x * 0.5, 4)


def test_cosine_distance(blobs):
    x = blobs[0]
    unit = x / np.linalg.norm(x, axis=1, keepdims=True)
    check(ibc.neighbors(x[:90], 4, queries=x[90:], metric="cosine"), unit[:90], 4, unit[90:])
