#!/usr/bin/env python3
"""Spoils 200 labels, and counts how many are among the 200 rows that each method suspects most.

The peer is cleanlab, if this Python has it. It ranks rows by a model's cross-validated
probabilities, so it is given those of two models.
"""

import gzip
import importlib.util
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import h5py
import harness
import numpy as np
import pandas as pd

Array = np.ndarray[Any, Any]
Scorer = Callable[[Array], Array]  # from labels to suspicions
FLIPS, K = 200, 10


def test_images(folder: Path) -> tuple[Array, Array]:
    with gzip.open(folder / "t10k-images-idx3-ubyte.gz") as file:
        images = np.frombuffer(file.read(), np.uint8, offset=16).reshape(-1, 784)
    with gzip.open(folder / "t10k-labels-idx1-ubyte.gz") as file:
        return images, np.frombuffer(file.read(), np.uint8, offset=8).astype(int)


def letters() -> tuple[Array, Array]:
    table = pd.read_csv(harness.SHARED_DATA / "small/letter-recognition.data", header=None)
    return table.iloc[:, 1:].to_numpy(np.uint8), pd.factorize(table[0], sort=True)[0]


DATA: dict[str, Callable[[], tuple[Array, Array]]] = {
    "Fashion-MNIST test": lambda: test_images(harness.FASHION_MNIST),
    "MNIST test": lambda: test_images(harness.SHARED_DATA / "mnist"),
    "letter-recognition": letters,
}


def measure(bench: harness.Bench, x: Array, y: Array, *options: object) -> None:
    with h5py.File(bench.work / "data.h5", "w") as file:
        file["features"], file["labels"] = x, y
    harness.run(bench.ibc("measure", bench.work / "data.h5", "-k", K, "--force", *options))


def suspicions(bench: harness.Bench, x: Array, y: Array) -> Array:
    measure(bench, x, y, "--per-row", bench.work / "rows.csv")
    return np.asarray(pd.read_csv(bench.work / "rows.csv")["suspicion"])


def neighbors_of(bench: harness.Bench, x: Array, y: Array) -> Array:
    measure(bench, x, y, "--save-neighbors", "-o", bench.work / "results.h5")
    with h5py.File(bench.work / "results.h5") as file:
        return np.asarray(file["tasks/data/neighbors"])


def cleanlab_scorers(x: Array) -> Iterator[tuple[str, Scorer]]:
    if not importlib.util.find_spec("cleanlab"):
        print("cleanlab is left out: this Python does not have it", file=sys.stderr)
        return
    from cleanlab.rank import get_label_quality_scores
    from sklearn.decomposition import PCA
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict
    from sklearn.neighbors import KNeighborsClassifier

    def scorer(model: Any, features: Array) -> Scorer:
        return lambda y: (
            -get_label_quality_scores(
                y, cross_val_predict(model, features, y, cv=5, method="predict_proba")
            )
        )

    values = x.astype(np.float32)
    components = PCA(min(50, x.shape[1]), whiten=True, random_state=0).fit_transform(values)
    yield "cleanlab_knn", scorer(KNeighborsClassifier(K, weights="distance"), values)
    yield "cleanlab_logistic", scorer(LogisticRegression(max_iter=300), components)


def spoil(y: Array, look_alikes: Array | None, seed: int) -> tuple[Array, Array]:
    """New labels, and the rows that changed: each to any other class, or to its look-alike."""
    random, classes = np.random.default_rng(seed), y.max() + 1
    rows, spoilt = random.choice(len(y), FLIPS, replace=False), y.copy()
    any_other = (y[rows] + random.integers(1, classes, FLIPS)) % classes
    spoilt[rows] = any_other if look_alikes is None else look_alikes[y[rows]]
    return spoilt, rows


def compare(bench: harness.Bench, name: str, x: Array, y: Array) -> None:
    neighbors = neighbors_of(bench, x, y)
    meetings = np.zeros((y.max() + 1,) * 2)
    np.add.at(meetings, (y[:, None], y[neighbors]), 1)
    np.fill_diagonal(meetings, -1)
    scorers: dict[str, Scorer] = {
        "ibc": lambda labels: suspicions(bench, x, labels),
        "plain_vote": lambda labels: (labels[neighbors] != labels[:, None]).mean(axis=1),
        **dict(cleanlab_scorers(x)),
    }
    for flips, look_alikes in (("any class", None), ("look-alike", meetings.argmax(axis=1))):
        trials = [spoil(y, look_alikes, seed) for seed in range(bench.args.repeats)]
        found = {}
        for method, score in scorers.items():
            counts = [
                np.isin(np.argsort(-score(labels), kind="stable")[:FLIPS], rows).sum()
                for labels, rows in trials
            ]
            found[method] = f"{np.mean(counts):.0f} ({min(counts)}-{max(counts)})"
        bench.add(data=name, flips=flips, **found)


def main() -> None:
    with harness.benchmark(harness.parser(__doc__)) as bench:
        for name, load in DATA.items():
            try:
                x, y = load()
            except FileNotFoundError as error:
                print(f"{name} is left out: {error.filename} is missing", file=sys.stderr)
                continue
            compare(bench, name, x, y)


if __name__ == "__main__":
    main()
