#!/usr/bin/env python3
"""Times the Python package: a small call, Fashion-MNIST beside the command, and the neighbour graph
beside scikit-learn's. It uses the package in the program's build tree."""

import importlib
import sys
import time
import warnings
from collections.abc import Callable

import data_sets
import h5py
import harness
import numpy as np
from sklearn.neighbors import NearestNeighbors


def compare(repeats: int, *calls: Callable[[], object]) -> list[harness.Timing]:
    """Times calls in turn, round after round."""

    def seconds(call: Callable[[], object]) -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    rounds = [[seconds(call) for call in calls] for _ in range(repeats)]
    return [harness.Timing(samples) for samples in zip(*rounds)]


def main() -> None:
    warnings.simplefilter("ignore")
    with harness.benchmark(harness.parser(__doc__)) as bench:
        sys.path.insert(0, str(bench.args.ibc.resolve().parents[1] / "python"))
        ibc = importlib.import_module("ibc")
        path = data_sets.write(bench, "fashion") or sys.exit(1)
        with h5py.File(path) as file:
            x, y = file["features"][:].reshape(-1, 784), file["labels"][:]

        for features in (10, 784):
            rows = np.ascontiguousarray(x[:100, 392 - features // 2 :][:, :features])
            (own,) = compare(100, lambda rows=rows: ibc.measure(rows, y[:100]))  # type: ignore[misc]
            bench.add(call=f"measure, 100 x {features}", ibc=own)

        def add(call: str, peer: str, *calls: Callable[[], object]) -> None:
            own, other = compare(bench.args.repeats, *calls)
            bench.add(call=call, ibc=own, peer=peer, its=other, ratio=other.seconds / own.seconds)

        add(
            "measure, Fashion-MNIST",
            "the command",
            lambda: ibc.measure(x.reshape(-1, 28, 28), y),
            lambda: harness.run(bench.ibc("measure", path)),
        )
        train, queries = x[:50000], x[50000:]
        searcher = NearestNeighbors(n_neighbors=10, algorithm="brute").fit(train.astype(np.float32))
        add(
            "neighbors, 10000 queries in 50000",
            "scikit-learn",
            lambda: ibc.neighbors(train, 10, queries=queries),
            lambda: searcher.kneighbors(queries.astype(np.float32)),
        )


if __name__ == "__main__":
    main()
