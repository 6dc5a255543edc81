"""Generated points against the geometry of their shapes."""

import h5py
import numpy as np
import pytest
import scipy.stats
from scipy.spatial.distance import pdist


def generate(ibc, shape, **options):
    flags = [item for name, value in options.items() for item in (f"--{name}", value)]
    ibc("generate", shape, *flags, "-o", "out.h5", "--force")
    with h5py.File("out.h5") as file:
        return file["features"][:], file["labels"][:]


@pytest.mark.parametrize(
    ("shape", "dimension", "law"),
    [
        ("sphere", 2, scipy.stats.uniform(-1, 2)),  # Archimedes' hat-box theorem
        ("cube", 3, scipy.stats.uniform(-1, 2)),
        ("gaussian", 3, scipy.stats.norm()),
        ("gaussian", 1, scipy.stats.norm()),
    ],
)
def test_each_coordinate_has_its_law(ibc, shape, dimension, law):
    points, labels = generate(ibc, shape, rows=6000, dimension=dimension, classes=3)
    assert list(np.bincount(labels)) == [2000] * 3
    for column in points.T:
        assert scipy.stats.kstest(column, law.cdf).pvalue > 1e-3


def test_classes_are_regions(ibc):
    points, labels = generate(ibc, "sphere", rows=500, dimension=3, classes=5)
    turns = np.arctan2(points[:, 1], points[:, 0]) / (2 * np.pi) % 1
    assert list((turns * 5).astype(int)) == list(labels)


@pytest.mark.parametrize(("dimension", "features"), [(5, 7), (5, 1100), (40, 42)])
def test_a_larger_space_keeps_all_distances(ibc, dimension, features):
    plain, _ = generate(ibc, "sphere", rows=100, dimension=dimension)
    placed, _ = generate(ibc, "sphere", rows=100, dimension=dimension, features=features)
    assert placed.shape == (100, features) and placed.std(axis=0).min() > 0
    np.testing.assert_allclose(np.linalg.norm(placed, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(pdist(placed), pdist(plain), atol=1e-5)


@pytest.mark.parametrize("shape", ["sphere", "cube", "gaussian"])
def test_bytes_are_the_same_points_rounded(ibc, shape):
    reals, _ = generate(ibc, shape, rows=300, features=50)
    levels, _ = generate(ibc, shape, rows=300, features=50, element="uint8")
    assert levels.dtype == "u1" and np.ptp(levels) > 128
    line = np.polyfit(reals.ravel(), levels.ravel(), 1)
    assert np.abs(np.polyval(line, reals) - levels).max() < 0.55


def test_a_row_depends_only_on_the_seed_and_its_number(ibc):
    many, _ = generate(ibc, "cube", rows=3000, features=784, threads=2)
    few, _ = generate(ibc, "cube", rows=1500, features=784, threads=1)
    other, _ = generate(ibc, "cube", rows=1500, features=784, seed=1)
    assert np.array_equal(many[:1500], few)
    assert not (other == few).all(axis=1).any()
    assert len(np.unique(many[:, :4], axis=0)) == 3000


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        (["torus"], "sphere"),
        (["sphere", "--dimension", 3, "--features", 3], "at least 4"),
        (["cube", "--rows", 3, "--classes", 4], "--classes"),
    ],
)
def test_impossible_requests(ibc, tmp_path, arguments, word):
    assert word in ibc.fails("generate", *arguments, "-o", "out.h5", status=2)
    assert not list(tmp_path.iterdir())
