#!/usr/bin/env python3
"""Times `ibc wasserstein` beside SciPy's assignment solver, which needs sets of equal size."""

import sys

import harness
import numpy as np

# Repeating each row of the smaller set makes the sizes equal and leaves the distance as it was.
PEER = """
import sys, numpy, scipy.optimize, scipy.spatial
a, b = map(numpy.load, sys.argv[1:])
costs = scipy.spatial.distance.cdist(a, b).repeat(len(a) // len(b), axis=1)
print(costs[scipy.optimize.linear_sum_assignment(costs)].mean())
"""


def main() -> None:
    options = harness.parser(__doc__)
    options.add_argument("--shrink", type=int, default=1, help="divide the sizes by 2, 4, 5 or 10")
    with harness.benchmark(options) as bench:
        rng = np.random.default_rng(0)
        paths = [bench.work / "a.npy", bench.work / "b.npy"]
        for sizes, features in [((10000, 500), 4), ((10000, 500), 20), ((4000, 4000), 784)]:
            rows = [size // bench.args.shrink for size in sizes]
            for path, count in zip(paths, rows):
                points = rng.normal(size=(count, features))
                np.save(path, points / np.linalg.norm(points, axis=1, keepdims=True))
            own, peer = bench.compare(
                bench.ibc("wasserstein", *paths, "--json"), [sys.executable, "-c", PEER, *paths]
            )
            bench.add(
                rows=f"{rows[0]} x {rows[1]}",
                features=features,
                ibc=own,
                scipy=peer,
                ratio=peer.seconds / own.seconds,
                difference=abs(own.records()[0]["wasserstein"] - float(peer.stdout)),
            )


if __name__ == "__main__":
    main()
