#!/usr/bin/env python3
"""What the default evidence costs, or with --coverage how often the dimension's interval covers."""

import json
from typing import Any

import h5py
import harness
import numpy as np

MANIFOLDS = "sphere:1 sphere:2 sphere:5 sphere:10 sphere:20 cube:5 gaussian:2 gaussian:30"


def sample(shape: str, dimension: int, rows: int) -> Any:
    rng = np.random.default_rng(dimension)
    if shape == "cube":
        return rng.random((rows, dimension))
    if shape == "gaussian":
        return rng.normal(size=(rows, dimension))
    points = rng.normal(size=(rows, dimension + 1))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def share_covering(results: list[dict[str, Any]], value: float) -> float:
    return float(np.mean([r["dimension_low"] <= value <= r["dimension_high"] for r in results]))


def coverage(bench: harness.Bench) -> None:
    """Independent samples of each manifold are row ranges of one file, and tasks of one run."""
    rows, samples = bench.args.rows or 1000, bench.args.samples
    tasks = [
        {"name": f"s{i}", "data": "points.h5", "row-range": f"{i * rows}:{(i + 1) * rows}"}
        for i in range(samples)
    ]
    campaign = bench.work / "campaign.yaml"
    campaign.write_text(json.dumps({"defaults": {"k": bench.args.k, "threads": 1}, "tasks": tasks}))
    for manifold in bench.args.manifolds:
        shape, dimension = manifold.split(":")[0], int(manifold.split(":")[1])
        with h5py.File(bench.work / "points.h5", "w") as file:
            file["features"] = sample(shape, dimension, rows * samples)
        output = bench.work / f"{shape}{dimension}.h5"
        results = harness.run(bench.ibc("run", campaign, "-o", output, "--json")).records()
        mean = float(np.mean([result["dimension"] for result in results]))
        bench.add(
            manifold=shape,
            dimension=dimension,
            mean_estimate=mean,
            covers_mean_estimate=share_covering(results, mean),
            covers_dimension=share_covering(results, dimension),
        )


def cost(bench: harness.Bench) -> None:
    fashion, table = bench.work / "fashion.h5", bench.work / "table.h5"
    images = harness.FASHION_MNIST / "train-images-idx3-ubyte.gz"
    labels = harness.FASHION_MNIST / "train-labels-idx1-ubyte.gz"
    harness.run(bench.ibc("import", images, "--labels-file", labels, "-o", fashion))
    points = sample("gaussian", 8, bench.args.rows or 1_000_000).astype("float32")
    with h5py.File(table, "w") as file:
        file["features"] = points
        file["labels"] = np.digitize(points[:, 0], [-1, 0, 1])
    limit = ["--row-range", f"0:{min(bench.args.rows, 60000)}"] if bench.args.rows else []
    sets: dict[str, list[Any]] = {"Fashion-MNIST": [fashion, *limit], f"{len(points)} x 8": [table]}
    for name, data in sets.items():
        measure = bench.ibc("measure", *data, "-k", bench.args.k, "--json")
        bare, default, audit = bench.compare(
            [*measure, "--no-evidence"], measure, [*measure, "--audit"]
        )
        bench.add(
            data=name,
            bare=bare,
            default=default,
            default_over_bare=default.seconds / bare.seconds,
            audit_over_bare=audit.seconds / bare.seconds,
        )


def main() -> None:
    options = harness.parser(__doc__)
    options.add_argument("--coverage", action="store_true", help="check the interval instead")
    options.add_argument("--samples", type=int, default=500, help="of each manifold (500)")
    options.add_argument("--manifolds", nargs="+", default=MANIFOLDS.split(), metavar="SHAPE:DIM")
    options.add_argument("--rows", type=int, help="of each sample (1000), or a cap on the data")
    options.add_argument("-k", type=int, default=5, help="neighbours (5)")
    with harness.benchmark(options) as bench:
        (coverage if bench.args.coverage else cost)(bench)


if __name__ == "__main__":
    main()
