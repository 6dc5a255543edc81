"""In this folder `ibc` is the package, and the program is the fixture `command`."""

import numpy as np
import pytest


@pytest.fixture
def command(ibc):
    return ibc


@pytest.fixture
def blobs():
    """120 rows of 6 features, in three classes that barely overlap."""
    random = np.random.default_rng(0)
    y = np.arange(120) % 3
    return random.normal(size=(120, 6)) + 6 * np.eye(3, 6)[y], y
