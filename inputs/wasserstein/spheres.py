#!/usr/bin/env python3
"""Repeats appendix C.4 of Boopathy et al. (2023), which tests the law W ~ n^(-1/m).

10000 points stand for the uniform distribution on the unit sphere of dimension m. Their exact
distance W to n other points is measured, and straight lines are fitted to log W.
"""

import argparse
import json
import math
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import linear_regression


def integers(text: str) -> list[int]:
    values = sorted({int(word) for word in text.split(",")})
    if len(values) < 2:
        raise argparse.ArgumentTypeError("a line needs two values or more")
    return values


def run(*words: object) -> str:
    done = subprocess.run(
        [*map(str, words), "--json", "--quiet"], stdout=subprocess.PIPE, text=True
    )
    if done.returncode != 0:
        raise SystemExit(done.returncode)
    return done.stdout


def measure(args: argparse.Namespace, folder: Path) -> list[tuple[int, int, float]]:
    """Gives (m, n, W) for each trial. Every set has a seed of its own."""
    seeds = iter(range(1, 2**31))

    def sphere(name: str, dimension: int, rows: int) -> Path:
        shape = ["--dimension", dimension, "--features", dimension + 1, "--rows", rows]
        run(
            args.ibc,
            "generate",
            "sphere",
            *shape,
            "--classes",
            1,
            "--seed",
            next(seeds),
            "-o",
            folder / name,
            "--force",
        )
        return folder / name

    found = []
    for m in args.dimensions:
        for _ in range(args.trials):
            uniform = sphere("uniform.h5", m, args.uniform)
            for n in args.sizes:
                output = run(args.ibc, "wasserstein", uniform, sphere("sample.h5", m, n))
                found.append((m, n, json.loads(output)["wasserstein"]))
    return found


def slope(points: Iterable[tuple[float, float]]) -> float:
    return linear_regression(*zip(*points)).slope


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--ibc", default="ibc", help="the program (found on PATH)")
    options.add_argument("--dimensions", type=integers, default="3,7,11,15,19", help="values of m")
    options.add_argument("--sizes", type=integers, default="10,20,50,100,200,500", help="of n")
    options.add_argument("--uniform", type=int, default=10000, help="points for the whole sphere")
    options.add_argument("--trials", type=int, default=5, help="for each m and n (5)")
    args = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        found = measure(args, Path(folder))

    print("log W against log n\n   m   fitted     -1/m")
    for dimension in args.dimensions:
        fitted = slope((math.log(n), math.log(w)) for m, n, w in found if m == dimension)
        print(f"{dimension:4} {fitted:8.3f} {-1 / dimension:8.3f}")
    print("\nlog W against 1/m\n   n   fitted   -log n")
    for size in args.sizes:
        fitted = slope((1 / m, math.log(w)) for m, n, w in found if n == size)
        print(f"{size:4} {fitted:8.3f} {-math.log(size):8.3f}")


if __name__ == "__main__":
    main()
