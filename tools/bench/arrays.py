#!/usr/bin/env python3
"""Importing each array format beside Python doing the same job, and generating large data."""

import gzip
import struct
import sys
from pathlib import Path

import h5py
import harness
import numpy as np
import scipy.io

PEER = """import gzip, sys, h5py, numpy as np
path = sys.argv[1]
{read}
with h5py.File(sys.argv[2], "w") as file:
    file["features"] = np.ascontiguousarray(x)
"""
READ_HDF5 = "x = h5py.File(path)['x'][:]"
READERS = {
    "plain.h5": READ_HDF5,
    "gzip.h5": READ_HDF5,
    "float16.h5": READ_HDF5 + ".astype('f4')",
    "rows.npy": "x = np.load(path)",
    "columns.npy": "x = np.load(path)",
    "packed.npz": "x = np.load(path)['x']",
    "packed.mat": "import scipy.io; x = scipy.io.loadmat(path)['x']",
    "idx.gz": "x = np.frombuffer(gzip.open(path).read(), 'u1', offset=12)",
}


def write_sources(work: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    levels = random.integers(0, 256, (rows, 784), dtype="u1") * (random.random((rows, 784)) < 0.2)
    reals = levels.astype("f4")
    for name, values, compression in (
        ("plain.h5", reals, None),
        ("gzip.h5", reals, 1),
        ("float16.h5", reals.astype("f2"), None),
    ):
        with h5py.File(work / name, "w") as file:
            file.create_dataset("x", data=values, compression=compression)
    np.save(work / "rows.npy", reals)
    np.save(work / "columns.npy", np.asfortranarray(reals))
    np.savez_compressed(work / "packed.npz", x=levels)
    scipy.io.savemat(work / "packed.mat", {"x": levels}, do_compression=True)
    header = struct.pack(">4B2I", 0, 0, 8, 2, rows, 784)
    (work / "idx.gz").write_bytes(gzip.compress(header + levels.tobytes(), 1))


def main() -> None:
    options = harness.parser(__doc__)
    options.add_argument("--rows", type=int, default=60000, help="rows of 784 features (60000)")
    with harness.benchmark(options) as bench:
        rows = bench.args.rows
        write_sources(bench.work, rows)
        output = ["-o", bench.work / "out.h5", "--force"]
        for name, read in READERS.items():
            source = bench.work / name
            ibc, peer = bench.compare(
                bench.ibc("import", source, *output),
                [sys.executable, "-c", PEER.format(read=read), source, bench.work / "peer.h5"],
            )
            bench.add(case=f"import {name}", ibc=ibc, python=peer, ratio=peer.seconds / ibc.seconds)
        for count, features, dimension in ((10 * rows, 784, 14), (rows // 30, 150528, 48)):
            shape = ["--rows", count, "--features", features, "--dimension", dimension]
            command = bench.ibc("generate", "gaussian", *shape, "--element", "uint8", *output)
            bench.add(case=f"generate {count} x {features}", ibc=bench.time(command))


if __name__ == "__main__":
    main()
