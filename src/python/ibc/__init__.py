"""The inductive bias complexity of machine-learning tasks, in bits, and exact nearest neighbours.

    result = ibc.measure(x, y)
    result["log10_bits"]
    distances, rows = ibc.neighbors(x, k=10)

All the computing is done by libibc, the library behind the `ibc` command.
"""

from ._functions import calc, generality, measure, neighbors, read_results, wasserstein
from ._library import Error, version
from ._results import DataWarning, Result, Results

__version__ = version()
__all__ = [
    "DataWarning",
    "Error",
    "Result",
    "Results",
    "calc",
    "generality",
    "measure",
    "neighbors",
    "read_results",
    "wasserstein",
]
