#!/usr/bin/env python3
"""Times `ibc generality` on five million scores, beside pandas merely reading the same file."""

import sys
from pathlib import Path

import harness
import numpy as np


def write_scores(path: Path, models: int, tasks: int, levels: int) -> None:
    """Made-up scores that fall with difficulty, in a long table whose tasks are in no order."""
    rng = np.random.default_rng(0)
    difficulties = rng.permutation(tasks) % levels * 20 / levels
    with path.open("w") as file:
        file.write("model,task,difficulty,score,samples\n")
        for model in range(models):
            chances = 1 / (1 + np.exp(difficulties - rng.uniform(4, 16)))
            rows = zip(difficulties.tolist(), (rng.binomial(200, chances) / 200).tolist())
            file.writelines(
                f"model-{model},task-{task},{difficulty:.6f},{score},200\n"
                for task, (difficulty, score) in enumerate(rows)
            )


def main() -> None:
    options = harness.parser(__doc__)
    options.add_argument("--rows", type=int, default=5_000_000, help="scores (5000000)")
    with harness.benchmark(options) as bench:
        rows = bench.args.rows
        path = bench.work / "scores.csv"
        read = [sys.executable, "-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path]
        for models, levels in [(50, 100), (5, rows // 5), (5000, 100)]:
            write_scores(path, models, rows // models, levels)
            command = bench.ibc("generality", path, "--bootstrap", 0, "--json")
            own, peer = bench.compare(command, read)
            bench.add(
                models=models,
                tasks=rows // models,
                levels=own.records()[0]["levels"],
                ibc=own,
                pandas_read=peer,
                ratio=peer.seconds / own.seconds,
            )


if __name__ == "__main__":
    main()
