#!/usr/bin/python3
"""Whole `ibc measure` processes against the search alone of FAISS and scikit-learn, at k = 5.

Both sides run in this one run, on the same cores. The peers come from conda-forge; see
docs/performance.md. A peer's distance counts as wrong if it is off by more than float32's rounding
from the one that direct differences give, and its neighbour if that is truly farther than the
right one. Every distance that ibc reports is checked by direct differences too.
"""

import os
import sys
from pathlib import Path
from typing import Any

import data_sets
import h5py
import harness
import numpy as np
from data_sets import Array

K = 5
FLOAT32_ROUNDING = 2.0**-22


def direct_distances(features: Array, rows: Array, neighbors: Array) -> Array:
    batches = []
    for batch in np.array_split(np.arange(len(rows)), 1 + len(rows) * features.shape[1] // 200_000):
        gaps = features[neighbors[batch]].astype(float) - features[rows[batch], None]
        batches.append(np.sqrt(np.einsum("ijk,ijk->ij", gaps, gaps)))
    return np.concatenate(batches)


class Truth:
    """The distances to ibc's neighbours, for the rows that no duplicate is near."""

    def __init__(self, bench: harness.Bench, data: Path) -> None:
        results = bench.work / "graph.h5"
        options = ["--scale", 1, "--save-neighbors", "-o", results, "--name", "graph", "--force"]
        harness.run(bench.ibc("measure", data, *options))
        with h5py.File(data) as file:
            self.features = file["features"][...].reshape(len(file["features"]), -1)
        with h5py.File(results) as file:
            neighbors, distances = (
                file[f"tasks/graph/{x}"][...] for x in ("neighbors", "distances")
            )
        keys = np.array([hash(row.tobytes()) for row in self.features])
        _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
        repeated = counts[inverse] > 1
        self.rows = np.flatnonzero(~repeated & ~repeated[neighbors].any(axis=1))
        self.distances = direct_distances(self.features, self.rows, neighbors[self.rows])
        self.ibc_wrong = int((abs(distances[self.rows] / self.distances - 1) > 1e-12).sum())

    def count_errors(self, saved: Path) -> dict[str, int]:
        found = np.load(saved)
        true = direct_distances(self.features, self.rows, found["neighbors"][self.rows])
        excess = np.sort(true, axis=1) / self.distances - 1
        off = abs(found["distances"][self.rows] / self.distances - 1) > FLOAT32_ROUNDING
        return {
            "distances": self.distances.size,
            "peer_wrong_distances": int(off.sum()),
            "peer_wrong_neighbors": int((excess > 1e-12).sum()),
            "ibc_wrong": self.ibc_wrong + int((excess < -1e-12).sum()),
        }


def peers_for(bench: harness.Bench, name: str) -> list[str]:
    return ["kd-tree"] if name == "few-features" else list(bench.args.peers)


def compare(bench: harness.Bench, name: str, data: Path) -> None:
    cores = len(os.sched_getaffinity(0))
    measure = ("measure", data, "-k", K, "--json", "--search", bench.args.search)
    threads, ranks = bench.compare(
        bench.ibc(*measure, "--threads", cores), bench.ibc(*measure, "--threads", 1, ranks=cores)
    )
    truth = Truth(bench, data)
    for peer in peers_for(bench, name):
        saved = bench.work / "peer.npz"
        script = Path(__file__).with_name("peer_search.py")
        ran: dict[str, Any] = harness.run(
            [bench.args.peer_python, script, peer, data, K, saved],
            {"OMP_WAIT_POLICY": "passive"},  # or the peer's OpenMP threads hinder its BLAS
        ).records()[0]
        bench.add(
            data=name,
            peer=f"{peer} {ran['version']} ({ran['blas']})",
            peer_seconds=ran["seconds"],
            filter=threads.records()[0]["provenance"]["filter"],
            threads=threads,
            threads_ratio=ran["seconds"] / threads.seconds,
            ranks_seconds=ranks.seconds,
            ranks_ratio=ran["seconds"] / ranks.seconds,
            data_mb=truth.features.nbytes / 1e6,
            **truth.count_errors(saved),
        )


def main() -> None:
    options = harness.parser(__doc__)
    options.add_argument("--data", nargs="+", choices=data_sets.NAMES, default=data_sets.NAMES)
    options.add_argument(
        "--peers", nargs="+", choices=["faiss", "sklearn"], default=["faiss", "sklearn"]
    )
    options.add_argument("--search", choices=["auto", "full", "screened"], default="auto")
    options.add_argument(
        "--peer-python", default=sys.executable, help="a Python that has the peers"
    )
    with harness.benchmark(options) as bench:
        for name in bench.args.data:
            if data := data_sets.write(bench, name):
                compare(bench, name, data)
                data.unlink()


if __name__ == "__main__":
    main()
