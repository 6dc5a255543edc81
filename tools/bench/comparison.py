#!/usr/bin/env python3
"""How steady both figures are over equal samples, and whether they rank sets as test error does.

Each classifier is trained on the first sample's rows, and tested on up to 2000 of the others. A set
takes part at a size if it has half as many rows again.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import harness
import numpy as np
from scipy.stats import spearmanr
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifierCV
from sklearn.neighbors import KNeighborsClassifier

TEST_ROWS = 2000
FIGURES = ["paper", "robust", "nn_error"]
CLASSIFIERS = {
    "ridge": lambda: RidgeClassifierCV(alphas=np.logspace(-2, 4, 7)),
    "forest": lambda: RandomForestClassifier(40, random_state=0),
    "five_nn": KNeighborsClassifier,
}
TABLES = [
    "iris.csv",
    "wine.csv",
    "heart_scale",
    "penguins.csv",
    "breast-cancer-wisconsin.csv",
    "10x_pbmc68k_reduced.h5ad --labels obs/bulk_labels",
    "german.csv",
    "winequality-red.csv",
    "segment.arff",
    "optdigits_adbench.npz",
    "letter-recognition.data",
]


def sources() -> Iterator[tuple[str, Path, list[object]]]:
    """Each set's name, its file, and how to import it. Tables are later standardized."""
    for table in TABLES:
        name, *options = table.split()
        yield Path(name).stem, harness.SHARED_DATA / "small" / name, [*options, "--drop-missing"]
    for name, folder in [
        ("mnist", harness.SHARED_DATA / "mnist"),
        ("fashion", harness.FASHION_MNIST),
    ]:
        labels = folder / "train-labels-idx1-ubyte.gz"
        yield name, folder / "train-images-idx3-ubyte.gz", ["--labels-file", labels]
    for name, archive in [
        ("omniglot", "omniglot-background.tar.gz"),
        ("flowers", "photos/flowers-224.tar.gz"),
        ("tiny-imagenet", "photos/tiny-imagenet-80.tar.xz"),
    ]:
        yield name, harness.SHARED_DATA / archive, ["--resize", 32]


def held_out_errors(path: Path, numbers: Any, standardize: bool) -> dict[str, float]:
    """`numbers` are the training rows, counted in the source and not in the imported file."""
    with h5py.File(path) as file:
        features, labels = file["features"][:], file["labels"][:]
        every = file["row_numbers"][:] if "row_numbers" in file else np.arange(len(labels))
    in_sample = np.isin(every, numbers)
    others = np.random.default_rng(0).permutation(np.flatnonzero(~in_sample))[:TEST_ROWS]
    train, test = (
        features[rows].reshape(len(labels[rows]), -1).astype(np.float32)
        for rows in (in_sample, others)
    )
    center = train.mean(axis=0)
    unit = np.where(train.std(axis=0) > 0, train.std(axis=0), 1) if standardize else 255
    train, test = (train - center) / unit, (test - center) / unit
    return {
        name: 1 - make().fit(train, labels[in_sample]).score(test, labels[others])
        for name, make in CLASSIFIERS.items()
    }


def measure(bench: harness.Bench, name: str, path: Path, size: int, is_table: bool) -> None:
    table = bench.work / "rows.csv"
    options = ["--sample", size, "--replicates", bench.args.replicates, "--per-row", table]
    options += ["--standardize"] if is_table else ["--invert"] if name == "omniglot" else []
    result = harness.run(bench.ibc("measure", path, *options, "--json")).records()[0]
    numbers = np.loadtxt(table, int, delimiter=",", skiprows=1, usecols=0)
    bench.add(
        rows=size,
        data=name,
        classes=result["classes"],
        paper=result.get("log10_bits_mean"),
        paper_sd=result.get("log10_bits_sd"),
        robust=result.get("robust_log10_bits_mean"),
        robust_sd=result.get("robust_log10_bits_sd"),
        nn_error=result["nn_error"],
        **(held_out_errors(path, numbers, is_table) if size <= bench.args.fit_up_to else {}),
    )


def correlate(bench: harness.Bench, size: int) -> None:
    """Spearman's coefficient, over the sets that have both figures."""
    rows = [
        row
        for row in bench.rows
        if row["rows"] == size and all(row.get(key) is not None for key in [*FIGURES, *CLASSIFIERS])
    ]
    for figure in FIGURES if len(rows) > 2 else []:
        ranks = {
            name: float(spearmanr([row[figure] for row in rows], [row[name] for row in rows])[0])
            for name in CLASSIFIERS
        }
        bench.add(rows=size, data=f"rank correlation of {figure}, {len(rows)} sets", **ranks)


def main() -> None:
    options = harness.parser(__doc__)
    options.add_argument("--sizes", type=int, nargs="+", default=[100, 1000, 5000])
    options.add_argument("--replicates", type=int, default=30)
    options.add_argument("--fit-up-to", type=int, default=1000, help="no classifiers on more rows")
    with harness.benchmark(options) as bench:
        for name, source, how in sources():
            if not source.exists():
                print(f"{name} is left out: {source} is missing", file=sys.stderr)
                continue
            path = bench.work / "data.h5"
            imported = harness.run(bench.ibc("import", source, *how, "-o", path, "--json"))
            for size in bench.args.sizes:
                if imported.records()[0]["rows"] >= 1.5 * size:
                    measure(bench, name, path, size, source.parent.name == "small")
            path.unlink()
        bench.rows.sort(key=lambda row: row["rows"])
        for size in bench.args.sizes:
            correlate(bench, size)


if __name__ == "__main__":
    main()
