#!/usr/bin/python3
"""The search on photographs and on awkward data: growth, little memory, cliffs, another build."""

import sys
from pathlib import Path

import data_sets
import h5py
import harness
import numpy as np
from harness import Bench
from scaling import add_ratio, add_with_forecast, measure

SHARED_KEYS = ("dimension", "margin", "radius", "log10_bits", "closest_pairs")


def need(bench: Bench, name: str) -> Path:
    return data_sets.write(bench, name) or sys.exit(1)


def growth(bench: Bench) -> None:
    data = need(bench, "tiny-imagenet-80")
    for rows in (5000, 10_000, 20_000, 40_000):
        time = bench.time(measure(bench, data, "--sample", rows))
        counts = time.records()[0]["provenance"]
        each = {key: counts[f"pairs_{key}"] / rows for key in ("scanned", "passed", "settled")}
        bench.add(case=f"{rows} photographs", time=time, **each)


def memory(bench: Bench) -> None:
    for name in ("flowers-224", "tiny-imagenet-80"):
        data = need(bench, name)
        command = measure(bench, data)
        timings = bench.compare([*command, "--memory", data.stat().st_size // 8], command)
        add_ratio(bench, f"{name}: an eighth in memory against all", *timings)


def forecasts(bench: Bench) -> None:
    for name in ("tiny-imagenet-80", "flowers-224", "tiny-32", "fashion", "few-features"):
        add_with_forecast(bench, name, need(bench, name))


def cliffs(bench: Bench) -> None:
    def add(case: str, command: list[object], plain: list[object]) -> None:
        time, against = bench.compare(command, plain)
        bench.add(case=case, time=time, against=against, ratio=time.seconds / against.seconds)

    def save(name: str, features: data_sets.Array) -> list[object]:
        with h5py.File(bench.work / name, "w") as file:
            file["features"], file["labels"] = features, random.integers(10, size=len(features))
        return measure(bench, bench.work / name)

    random = np.random.default_rng(0)
    rows, numbers = random.standard_normal((400_000, 4), np.float32), np.arange(400_000)[:, None]
    plain = save("plain.h5", rows)
    add("nine tenths zeros", save("odd.h5", np.where(numbers < 40_000, rows, 0)), plain)
    add("half within 1e-6", save("odd.h5", np.where(numbers % 2, rows, rows * 2e-7)), plain)
    fashion = measure(bench, need(bench, "fashion"))
    part = [*fashion, "--row-range", "0:10000", "-k"]
    add("-k 4000 against 1000", [*part, 4000], [*part, 1000])
    add("--closest-pairs 100000", [*fashion, "--closest-pairs", 100_000], fashion)
    few = measure(bench, need(bench, "few-features"))
    add("--audit on 1,000,000 x 8", [*few, "--audit"], few)


def builds(bench: Bench) -> None:
    for name in bench.args.data if bench.args.other else ():
        if data := data_sets.write(bench, name):
            command = measure(bench, data)
            time, against = bench.compare(command, [bench.args.other, *command[1:]])
            ours, theirs = time.records()[0], against.records()[0]
            if any(ours[key] != theirs[key] for key in SHARED_KEYS):
                sys.exit(f"{name}: the two builds gave different results.")
            bench.add(case=name, time=time, against=against, speedup=against.seconds / time.seconds)


def main() -> None:
    cases = {case.__name__: case for case in (growth, memory, forecasts, cliffs, builds)}
    options = harness.parser(__doc__)
    options.add_argument("--cases", nargs="+", choices=cases, default=list(cases))
    options.add_argument("--other", type=Path, help="another build of ibc, for the case builds")
    options.add_argument("--data", nargs="+", choices=data_sets.NAMES, default=data_sets.NAMES)
    with harness.benchmark(options) as bench:
        for name in bench.args.cases:
            cases[name](bench)


if __name__ == "__main__":
    main()
