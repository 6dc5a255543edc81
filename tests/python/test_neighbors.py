"""ibc.neighbors against brute force."""

import pickle
import warnings

import ibc
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN
from sklearn.manifold import TSNE, trustworthiness
from sklearn.neighbors import KNeighborsTransformer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

KINDS = {
    "bytes": lambda random, rows: random.integers(256, size=(rows, 70), dtype=np.uint8),
    "bits": lambda random, rows: random.random((rows, 90)) < 0.2,
    "floats": lambda random, rows: random.normal(size=(rows, 40)).astype(np.float32),
    "few features": lambda random, rows: random.normal(size=(rows, 3)),
    "ties and repeats": lambda random, rows: random.integers(3, size=(rows, 3)),
    "all equal": lambda random, rows: np.ones((rows, 4)),
}
SEARCHES = [{}, {"search": "screened", "block_rows": 200}, {"kernel": "tree"}, {"kernel": "blas"}]


def check(found, x, k, queries=None):
    distances = cdist(x if queries is None else queries, x)
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    rows = np.argsort(distances, kind="stable")[:, :k]
    np.testing.assert_array_equal(found[1], rows)
    np.testing.assert_allclose(found[0], np.take_along_axis(distances, rows, 1), rtol=1e-13)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("how", SEARCHES)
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


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("width", [3000, 3005])
def test_sparse_rows_give_the_bits_of_their_dense_twin(metric, width):
    x = sparse.random(150, width, 0.004, "lil", random_state=width)
    x[:, -1], x[7, ::5] = -1, 0.3
    x, dense = x.tocsr(), x.toarray()
    np.testing.assert_array_equal(
        ibc.neighbors(x, 4, metric=metric), ibc.neighbors(dense, 4, metric=metric, search="direct")
    )
    np.testing.assert_array_equal(
        ibc.neighbors(x[:99], 4, queries=x[99:], metric=metric),
        ibc.neighbors(dense[:99], 4, queries=dense[99:], metric=metric, search="direct"),
    )


@pytest.mark.parametrize("seed", range(12))
def test_a_sparse_matrix_is_measured_as_its_dense_twin(seed):
    random = np.random.default_rng(seed)
    kind = ["f8", "f4", "i8", "u1", "i2", "i8"][seed % 6]
    width, largest = int(random.integers(20, 900)), 2**40 if seed == 11 else 90
    values = random.uniform(-largest * (kind != "u1"), largest, (120, width))
    dense = (values * (random.random(values.shape) < [0.02, 0.3][seed % 5 == 0])).astype(kind)
    dense[:, random.integers(width)] = 1
    dense[9] = dense[4]
    labels = np.arange(120) % 5
    options = {"metric": "cosine"} if seed % 4 == 1 else {"center": True}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = ibc.measure(sparse.csr_matrix(dense), labels, **options)
        expected = ibc.measure(
            dense, labels, search="direct" if kind[0] == "f" else "auto", **options
        )
    for key in ("radius", "margin", "dimension", "distinct_rows", "knn_error"):
        assert found[key] == expected[key], key


def test_a_sparse_matrix_that_would_be_terabytes_if_dense():
    random = np.random.default_rng(0)
    narrow = sparse.random(20000, 300, 0.02, "csr", random_state=0)
    places = np.sort(random.choice(10**7, 300, replace=False))
    wide = sparse.csr_matrix((narrow.data, places[narrow.indices], narrow.indptr), (20000, 10**7))
    distances = ibc.neighbors(wide, 3)[0]
    expected = np.sort(cdist(narrow[:50].toarray(), narrow.toarray()))[:, 1:4]
    np.testing.assert_allclose(distances[:50], expected, rtol=1e-12)
    counts = (wide[wide.getnnz(axis=1) > 0] * 1e5).ceil().astype(np.int64)
    dense = counts[:, places].toarray()
    for metric in ("euclidean", "cosine"):
        distances = ibc.neighbors(counts[:9000], 3, queries=counts[9000:], metric=metric)[0]
        expected = np.sort(cdist(dense[9000:9050], dense[:9000], metric))[:, :3]
        np.testing.assert_allclose(distances[:50], expected, atol=1e-12)


def test_a_damaged_sparse_matrix_is_refused():
    x = sparse.csr_matrix(np.eye(9))
    x.indices[4] = 9
    with pytest.raises(ibc.Error, match=r"row 4 of the sparse matrix .* outside 0 to 8"):
        ibc.neighbors(x, 2)


def test_cosine_distance(blobs):
    x = blobs[0]
    distances, rows = ibc.neighbors(x[:90], 4, queries=x[90:], metric="cosine")
    expected = cdist(x[90:], x[:90], "cosine")
    np.testing.assert_array_equal(rows, np.argsort(expected)[:, :4])
    np.testing.assert_allclose(distances, np.sort(expected)[:, :4], rtol=1e-10)


def test_the_transformer_passes_scikit_learns_checks():
    check_estimator(ibc.KNeighborsTransformer())


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("mode", ["distance", "connectivity"])
def test_the_transformer_gives_scikit_learns_graph(blobs, metric, mode):
    x, settings = blobs[0], {"n_neighbors": 6, "metric": metric, "mode": mode}
    ours, theirs = ibc.KNeighborsTransformer(**settings), KNeighborsTransformer(**settings)
    for method, rows in [("fit_transform", x[:90]), ("transform", x[90:])]:
        found, expected = getattr(ours, method)(rows), getattr(theirs, method)(rows)
        np.testing.assert_array_equal(found.indices, expected.indices)
        np.testing.assert_allclose(found.toarray(), expected.toarray(), atol=1e-7)


def test_the_transformer_refuses_a_frames_columns_in_another_order():
    frame = pd.DataFrame(np.eye(3), columns=["a", "b", "c"])
    fitted = ibc.KNeighborsTransformer(1).fit(frame)
    assert (fitted.transform(frame) != fitted.transform(np.eye(3))).nnz == 0
    with pytest.raises(ValueError, match="same order"):
        fitted.transform(frame[["b", "a", "c"]])


def test_the_transformer_serves_t_sne_in_a_pipeline(blobs):
    t_sne = TSNE(perplexity=5, metric="precomputed", init="random", random_state=0)
    plane = make_pipeline(ibc.KNeighborsTransformer(16), t_sne).fit_transform(blobs[0])
    assert trustworthiness(blobs[0], plane) > 0.85


def test_errors_are_also_the_built_in_kind_that_fits(blobs):
    x = blobs[0]
    for kind, call in [
        (ValueError, lambda: ibc.neighbors(x, 500)),
        (ValueError, lambda: ibc.measure(x, k=1)),
        (TypeError, lambda: ibc.measure(x, neighbours=5)),
        (TypeError, lambda: ibc.measure(3.5)),
        (FileNotFoundError, lambda: ibc.measure("absent.h5")),
        (OSError, lambda: ibc.neighbors(x, output="absent/graph.h5")),
    ]:
        with pytest.raises(kind) as raised:
            call()
        copy = pickle.loads(pickle.dumps(raised.value))
        assert isinstance(copy, ibc.Error)
        assert (str(copy), copy.status) == (str(raised.value), raised.value.status)


def check_radius(graph, distances, radius):
    assert graph.shape == distances.shape
    for line, all_distances in zip(graph, distances):
        order = np.argsort(all_distances, kind="stable")
        within = order[all_distances[order] <= radius]
        np.testing.assert_array_equal(line.indices, within)
        np.testing.assert_allclose(line.data, all_distances[within], rtol=1e-11)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("how", SEARCHES)
def test_every_row_within_a_radius_is_found(kind, how):
    random = np.random.default_rng(1)
    x, queries = KINDS[kind](random, 300), KINDS[kind](random, 70)
    among, across = cdist(x, x) + np.diag(np.full(300, np.inf)), cdist(queries, x)
    # Between whole numbers, some pairs lie exactly on the radius.
    radius = np.quantile(across, 0.05, method="lower") * (1 + 1e-9 * (x.dtype.kind == "f"))
    for length in (0, radius):
        check_radius(ibc.radius_neighbors(x, length, **how), among, length)
        check_radius(ibc.radius_neighbors(x, length, queries, **how), across, length)


def test_a_radius_takes_the_cosine_and_the_edge_cases():
    x = np.random.default_rng(2).normal(size=(200, 6))
    check_radius(
        ibc.radius_neighbors(x, 0.2, x[:9] + 1, "cosine"), cdist(x[:9] + 1, x, "cosine"), 0.2
    )
    check_radius(ibc.radius_neighbors(x, np.inf, x[:3] + 1), cdist(x[:3] + 1, x), np.inf)
    assert ibc.radius_neighbors(x, 1, x[:0]).shape == (0, 200)
    assert ibc.radius_neighbors(x[:1], 1).shape == (1, 1)
    for radius, options in ((-1, {}), (np.nan, {}), (1, {"k": 3})):
        with pytest.raises(ValueError, match="radius"):
            ibc.radius_neighbors(x, radius, **options)


def test_opposite_rows_are_within_a_cosine_distance_of_2():
    x = np.random.default_rng(0).normal(size=(100, 5))
    assert ibc.radius_neighbors(np.vstack([x, -x]), 2, metric="cosine").nnz == 200 * 199


def test_dbscan_finds_its_own_clusters():
    random = np.random.default_rng(3)
    x = random.normal(size=(2000, 2)) + 12 * random.integers(3, size=(2000, 2))
    ours = DBSCAN(0.7, metric="precomputed").fit_predict(ibc.radius_neighbors(x, 0.7))
    np.testing.assert_array_equal(ours, DBSCAN(0.7).fit_predict(x))
