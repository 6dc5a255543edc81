"""The data sets of the speed benchmarks, each written as HDF5 when first asked for."""

import gzip
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import harness
import numpy as np

Array = np.ndarray[Any, Any]


def _idx(folder: Path) -> tuple[Array, Array]:
    with gzip.open(folder / "train-images-idx3-ubyte.gz") as file:
        images = np.frombuffer(file.read(), np.uint8, offset=16).reshape(-1, 28, 28)
    with gzip.open(folder / "train-labels-idx1-ubyte.gz") as file:
        return images, np.frombuffer(file.read(), np.uint8, offset=8)


def _fashion() -> tuple[Array, Array]:
    return _idx(harness.FASHION_MNIST)


def _mnist() -> tuple[Array, Array]:
    return _idx(harness.SHARED_DATA / "mnist")


def _as_fractions(data: tuple[Array, Array]) -> tuple[Array, Array]:
    return data[0].astype(np.float32) / np.float32(255), data[1]


def _gaussian(rows: int, features: int) -> tuple[Array, Array]:
    random = np.random.default_rng(0)
    return random.standard_normal((rows, features), np.float32), random.integers(10, size=rows)


def _textures() -> tuple[Array, Array]:
    """Made-up 32 x 32 colour pictures with a photograph's spectrum, at mixed contrasts."""
    random = np.random.default_rng(0)
    frequency = np.hypot(np.fft.fftfreq(32, 1.0)[:, None], np.fft.rfftfreq(32, 1.0)) * 32
    amplitude = np.maximum(frequency, 0.55) ** -1.4
    colours = np.array([[1, 1, 1], [0.33, 0, -0.33], [0.08, -0.16, 0.08]])
    batches = []
    for _ in range(50):
        spectra = np.fft.rfft2(random.standard_normal((1000, 3, 32, 32))) * amplitude
        fields = np.fft.irfft2(spectra).transpose(0, 2, 3, 1) @ colours
        contrast = 58 / fields.std() * random.lognormal(0, 0.25, (1000, 1, 1, 1))
        batches.append(np.clip(121 + contrast * fields, 0, 255).astype(np.uint8))
    return np.concatenate(batches), random.integers(10, size=50000)


MAKERS: dict[str, Callable[[], tuple[Array, Array]]] = {
    "fashion": _fashion,
    "mnist": _mnist,
    "textures": _textures,
    "fashion-float32": lambda: _as_fractions(_fashion()),
    "mnist-float32": lambda: _as_fractions(_mnist()),
    "noise": lambda: _gaussian(50000, 768),
    "few-features": lambda: _gaussian(1_000_000, 8),
}
NAMES = [*MAKERS, "omniglot"]


def write(bench: harness.Bench, name: str) -> Path | None:
    """The data set's file, or None, with a note, where its source is not on this machine."""
    path = bench.work / f"{name}.h5"
    try:
        if name == "omniglot":
            archive = (harness.SHARED_DATA / "omniglot-background.tar.gz").resolve(strict=True)
            harness.run(bench.ibc("import", archive, "-o", path))
            return path
        features, labels = MAKERS[name]()
    except FileNotFoundError as error:
        print(f"{name} is left out: {error.filename} is missing", file=sys.stderr)
        return None
    with h5py.File(path, "w") as file:
        file.create_dataset("features", data=features).attrs["scale"] = 1.0
        file["labels"] = labels
    return path
