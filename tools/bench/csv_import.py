#!/usr/bin/env python3
"""`ibc import` of CSV against pandas.read_csv, and its time and memory at ten times the rows.

ibc's time is that of the whole process, with its writing of the HDF5 file. pandas' is that of the
read_csv call alone. The data are MNIST if IBC_TEST_DATA has it, or else Fashion-MNIST.
"""

import gzip
import sys
from pathlib import Path

import harness
import numpy as np

PANDAS = """
import sys, time, pandas
start = time.perf_counter()
pandas.read_csv(sys.argv[1])
print(time.perf_counter() - start)
"""


def write_pixels(folder: Path, rows: int, path: Path) -> None:
    with gzip.open(folder / "train-images-idx3-ubyte.gz") as file:
        pixels = np.frombuffer(file.read(16 + 784 * rows)[16:], np.uint8).reshape(rows, 784)
    with gzip.open(folder / "train-labels-idx1-ubyte.gz") as file:
        labels = np.frombuffer(file.read(8 + rows)[8:], np.uint8)
    words = [str(value) for value in range(256)]
    with path.open("w") as out:
        print("label", *(f"pixel{i}" for i in range(784)), sep=",", file=out)
        for label, row in zip(labels, pixels):
            print(label, ",".join(words[value] for value in row.tolist()), sep=",", file=out)


def write_reals(rows: int, path: Path) -> None:
    values = np.random.default_rng(0).normal(size=(rows, 64))
    with path.open("w") as out:
        print(*(f"x{i}" for i in range(64)), "label", sep=",", file=out)
        for number, row in enumerate(values):
            print(",".join(map(repr, row.tolist())), f"class{number % 10}", sep=",", file=out)


def compare(bench: harness.Bench, case: str, path: Path, rows: int) -> harness.Timing:
    ours = bench.time(bench.ibc("import", path, "-o", bench.work / "out.h5", "--force", "--json"))
    if ours.records()[0]["rows"] != rows:
        sys.exit(f"{case}: ibc did not read {rows} rows")
    runs = [harness.run([sys.executable, "-c", PANDAS, path]) for _ in range(bench.args.repeats)]
    peer = harness.Timing(tuple(float(run.stdout) for run in runs), runs[0].peak_bytes)
    bench.add(case=case, rows=rows, ibc=ours, pandas=peer, speedup=peer.seconds / ours.seconds)
    return ours


def main() -> None:
    options = harness.parser(__doc__)
    options.add_argument("--rows", type=int, default=60000, help="from 10 to 60000 (60000)")
    with harness.benchmark(options) as bench:
        rows, path = bench.args.rows, bench.work / "table.csv"
        mnist = harness.SHARED_DATA / "mnist"
        folder = mnist if mnist.exists() else harness.FASHION_MNIST
        timings = []
        for count in (rows // 10, rows):
            write_pixels(folder, count, path)
            timings.append(compare(bench, folder.name, path, count))
        small, large = timings
        bench.add(
            case="ten times the rows",
            time_ratio=large.seconds / small.seconds,
            memory_ratio=large.peak_bytes / small.peak_bytes,
        )
        write_reals(rows, path)
        compare(bench, "64 reals of 17 digits", path, rows)


if __name__ == "__main__":
    main()
