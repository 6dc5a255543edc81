"""Near-duplicates are joined, and the result is that of exact copies."""

import h5py
import numpy as np
import pandas as pd
import pytest
from brute_force import BruteForce, blob, blobs, outcome
from pytest import approx
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

X, Y = blob()
KEYS = ["distinct_rows", "conflicting_points", "margin_rows", "knn_error", "knn_k", "nn_error"]
FIGURES = ["radius", "margin", "robust_margin", "dimension", "dimension_low", "log10_bits"]


def with_copies(copied, noise, seed=0):
    """The blob, and after it copies of these rows."""
    jitter = noise * np.random.default_rng(seed).normal(size=(len(copied), 16))
    return np.vstack([X, X[copied] + jitter]), np.append(Y, Y[copied])


COPIES = {
    "some twins": (np.arange(30), 1e-5),
    "all twins": (np.arange(300), 1e-5),
    "all twins, less near": (np.arange(300), 1e-3),
    "most are twins": (np.arange(200), 1e-3),
    "a third are twins": (np.arange(100), 1e-3),
    "five of some": (np.repeat(np.arange(0, 300, 7), 4), 1e-4),
    "eight of each": (np.tile(np.arange(300), 7), 1e-3),
    "every size": (np.repeat(np.arange(63), np.arange(1, 64)), 1e-4),
}


@pytest.mark.parametrize("case", COPIES)
def test_the_result_is_that_of_exact_copies(ibc, write_h5, case):
    copied, noise = COPIES[case]
    x, y = with_copies(copied, 0)
    y[-1] = (y[-1] + 1) % 3
    exact = ibc.record("measure", write_h5("exact.h5", features=x, labels=y))
    data = write_h5("a.h5", features=with_copies(copied, noise)[0], labels=y)
    result = ibc.record("measure", data, "--max-listed", 5000)
    assert [result[key] for key in KEYS] == [exact[key] for key in KEYS]
    assert [result[key] for key in FIGURES] == approx([exact[key] for key in FIGURES], rel=noise)
    assert (result["conflicting_points"], result["near_duplicate_rows"]) == (1, len(copied))
    assert result["near_duplicates"]["near"] == list(copied)
    assert result["near_duplicates"]["distance"] == approx([4 * noise] * len(copied), rel=0.9)
    given = ibc.record("measure", data, "--as-given")
    assert result["as_given_log10_bits"] == given["log10_bits"]
    assert outcome(ibc.record("measure", data, "--max-listed", 5000, ranks=3)) == outcome(result)


@pytest.mark.parametrize("seed", range(8))
def test_the_margins_after_a_join_are_those_of_exact_copies(ibc, write_h5, seed):
    """Copies lie anywhere. Some are exact, have another label, or are in the closest pairs."""
    random = np.random.default_rng(seed)
    rows, copies = 4000, [2, 30, 150, 600][seed % 4]
    x = random.integers(0, 250, (rows, [12, 40][seed % 2]))
    y = random.integers(4, size=rows) if seed < 6 else (x[:, 0] > 125).astype(int)
    nearest = np.where(y[:500, None] != y, cdist(x[:500], x), np.inf).min(axis=1).argsort()
    origins = np.append(np.arange(rows), random.choice(np.append(nearest[:20], range(500)), copies))
    order = random.permutation(len(origins))
    origins, is_copy = origins[order], order >= rows
    labels = (y[origins] + is_copy * (random.random(len(order)) < 0.3 * (seed != 1))) % 4
    is_moved = is_copy & (order % 4 > 0)
    near = x[origins] + is_moved[:, None] * random.random((len(order), x.shape[1])) / 100
    _, lowest, clumps = np.unique(origins, return_index=True, return_inverse=True)
    options = ["--closest-pairs", 300, "--margin", ["exact", "quantile:0.1"][seed % 3 == 0]]
    options += ["--search", ["auto", "cascade", "tree"][seed % 3]]
    exact = write_h5("exact.h5", features=near[lowest[clumps]], labels=labels)
    expected = ibc.record("measure", exact, *options)
    data = write_h5("a.h5", features=near, labels=labels)
    result = ibc.record("measure", data, *options, ranks=3 if seed % 2 else None)
    assert result["distinct_rows"] == rows
    for key in ("conflicting_points", "margin", "robust_margin", "closest_pairs"):
        assert result[key] == expected[key], key


@pytest.mark.parametrize(
    "options",
    [
        ["-k", 2],
        ["-k", 40],
        ["--anchors", 50],
        ["--anchors", 50, "--margin", "evt"],
        ["--dimension", 4],
        ["--no-evidence"],
        ["--audit"],
        ["--noise", 0.05],
        ["--margin", "quantile:0.2"],
        ["--kind", "general"],
        ["--kind", "few-shot", "--ways", 2],
        ["--sample", 900, "--replicates", 2],
    ],
    ids=lambda options: " ".join(map(str, options)),
)
def test_with_any_option(ibc, write_h5, options):
    copied, results = np.concatenate([np.tile(np.arange(100), 7), np.arange(100, 130)]), []
    for noise in (0, 1e-8):
        x, y = with_copies(copied, noise)
        group = np.append(np.arange(300), copied) % 2
        arrays = {"labels": y + 3 * group, "groups": group}
        if "general" in options:
            arrays = {"targets": y + np.arange(len(y)) / 1000}
        results.append(ibc.record("measure", write_h5("a.h5", features=x, **arrays), *options))
    keys = ["distinct_rows", "margin", "dimension", "group_dimension", "knn_error", "log10_bits"]
    exact, near = ([result.get(key) for key in keys] for result in results)
    assert near == approx(exact, rel=1e-6)


@pytest.mark.parametrize("case", ["conflicts", "anywhere", "at the margin", "near the margin"])
def test_the_lists_of_a_large_set_are_exact_after_joining(ibc, write_h5, case):
    rng = np.random.default_rng(1)
    x, y = blobs(1, rows=5400, features=10)
    copies = np.arange(5380, 5400)
    originals = rng.choice(5000, 20, replace=False)
    if "margin" in case:
        gaps = np.where(y[:5000, None] != y[:5000], cdist(x[:5000], x[:5000]), np.inf).min(axis=1)
        originals = np.argsort(gaps)[0 if case == "at the margin" else 250 :][:20]
    agreeing = slice(5 if case == "conflicts" else 0, None)
    x[copies], y[copies[agreeing]] = x[originals], y[originals[agreeing]]
    exact = write_h5("exact.h5", features=x, labels=y)
    x[copies] += 1e-6 * rng.normal(size=(20, 10))
    options = ["--save-neighbors", "-o", "r.h5", "--margin", "quantile:0.05"]
    results = [
        ibc.record("measure", data, *options, ranks=ranks)
        for data, ranks in [(exact, None), (write_h5("near.h5", features=x, labels=y), 2)]
    ]
    for key in ("closest_pairs", "conflicts", "margin", "robust_margin", "dimension", "knn_error"):
        assert results[1].get(key) == results[0].get(key)
    with h5py.File("r.h5") as file:
        assert np.array_equal(file["tasks/near/neighbors"], file["tasks/exact/neighbors"])


def clean_data(rng):
    yield "line", rng.random((20_000, 1))
    yield "heavy tails", rng.standard_cauchy(size=(5000, 3))
    curve = 20 + rng.random((200, 1)) * np.ones(10)
    yield "curve beside a cloud", np.vstack([rng.normal(size=(4000, 10)), curve])
    for dimension in (1, 2, 3, 5, 10, 30):
        yield f"gaussian {dimension}", rng.normal(size=(3000, dimension))
        yield f"cube {dimension}", rng.random((3000, dimension))


def test_nothing_is_joined_in_clean_data(ibc, write_h5):
    for name, x in clean_data(np.random.default_rng(8)):
        result = ibc.record("measure", write_h5("a.h5", features=x))
        assert result["near_duplicate_rows"] <= (name == "curve beside a cloud"), name


@pytest.mark.parametrize(("size", "features"), [(2, 20), (3, 2), (5, 20), (8, 2), (20, 20)])
def test_small_and_well_separated_classes_stay(ibc, write_h5, size, features):
    rng = np.random.default_rng(size)
    y = rng.permutation(np.repeat(np.arange(60), size))
    x = rng.normal(size=(60, features))[y] + 1e-4 * rng.normal(size=(len(y), features))
    result = ibc.record("measure", write_h5("a.h5", features=x, labels=y), ranks=2)
    assert result["distinct_rows"] == len(y)
    assert ibc.record("measure", write_h5("b.h5", features=x))["distinct_rows"] == 60


def test_a_clump_of_over_a_twentieth_of_the_rows_stays(ibc, write_h5):
    for copies, distinct in [(14, 300), (15, 315)]:
        x, y = with_copies(np.zeros(copies, int), 1e-5)
        result = ibc.record("measure", write_h5("a.h5", features=x, labels=y))
        assert result["distinct_rows"] == distinct


@pytest.mark.parametrize(("seed", "ranks"), [(0, None), (1, 2), (2, 3), (3, 4)])
def test_within_joins_exactly_the_chains_inside_it(ibc, write_h5, seed, ranks):
    rng = np.random.default_rng(seed)
    centres = rng.integers(400, size=(40, 2)).repeat(rng.integers(1, 90, size=40), axis=0)
    x = rng.permutation(centres + rng.integers(-4, 5, size=centres.shape))
    data = write_h5("a.h5", features=np.vstack([x, rng.integers(400, size=(200, 2))]))
    with h5py.File(data) as file:
        plain = BruteForce(file["features"][:], scale=0.5)
    within = [0.5, 2.5, 5, 10][seed]
    chains = connected_components(plain.distances <= within)[1]
    lowest = np.unique(chains, return_index=True)[1][chains]
    options = ["--within", within, "--scale", 0.5, "--per-row", "rows.csv"]
    result = ibc.record("measure", data, *options, ranks=ranks)
    rows = pd.read_csv("rows.csv")
    assert list(rows.near_duplicate_of.fillna(rows.duplicate_of).fillna(rows.row)) == list(lowest)
    assert list(rows.duplicate_of.fillna(rows.row)) == list(plain.point_of)
    assert list(rows.keep) == list(rows.row == lowest)
    assert result["distinct_rows"] == chains.max() + 1


def test_similarity_is_a_cosine(ibc, write_h5):
    data = write_h5("a.h5", features=X, labels=Y)
    unit = X / np.linalg.norm(X, axis=1, keepdims=True)
    result = ibc.record("measure", data, "--similarity", 0.99)
    assert result["distinct_rows"] == connected_components(unit @ unit.T >= 0.99)[0] < 300
    assert result["metric"] == "cosine"
    assert "leaves only 1 point" in ibc.fails("measure", data, "--similarity", -1)


def test_a_cosine_that_equals_the_similarity_is_inside_it(ibc, write_h5):
    rng = np.random.default_rng(0)
    codes = np.array([rng.permutation(30) < 6 for _ in range(200)], int)
    result = ibc.record("measure", write_h5("a.h5", features=codes), "--similarity", 4 / 6)
    assert result["distinct_rows"] == connected_components(codes @ codes.T >= 4)[0]
    data = write_h5("b.h5", features=np.vstack([X, X / 10]))
    assert ibc.record("measure", data, "--similarity", 1)["distinct_rows"] == 300


def test_random_pairs_are_between_the_points_that_remain(ibc, write_h5):
    near, y = with_copies(np.arange(300), 1e-5)
    exact = write_h5("exact.h5", features=with_copies(np.arange(300), 0)[0], labels=y)
    margins = [
        ibc.record("measure", data, "--margin", "evt")["margin"]
        for data in (exact, write_h5("near.h5", features=near, labels=y))
    ]
    assert margins[0] == margins[1]
