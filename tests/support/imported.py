"""Runs `ibc import` and reads back what it wrote."""

from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np


def _categories(file, codes, names):
    if codes not in file:
        return None
    values = file[codes][:]
    return list(file[names].asstr()[:][values]) if names in file else values.tolist()


def imported(ibc, *args, **options):
    """Imports, and gives what h5py finds in the result: labels are numbers or names."""
    summary = ibc.record("import", *args, "-o", "out.h5", **options)
    with h5py.File("out.h5") as file:
        result = SimpleNamespace(
            features=file["features"][:],
            scale=file["features"].attrs["scale"],
            labels=_categories(file, "labels", "class_names"),
            groups=_categories(file, "groups", "group_names"),
            targets=file["targets"][:] if "targets" in file else None,
            names=list(file["row_names"].asstr()) if "row_names" in file else None,
            notes="\n".join(summary.get("input_notes", [])),
            warnings="\n".join(summary["warnings"]),
            summary=summary,
        )
    Path("out.h5").unlink()
    return result


def refused(ibc, *args, **options):
    """Expects an import to fail and to leave nothing behind, and gives its message."""
    before = set(Path().iterdir())
    message = ibc.fails("import", *args, "-o", "out.h5", "--temp-dir", ".", **options)
    assert set(Path().iterdir()) == before
    assert len(message.splitlines()) <= 2, message
    return message


def assert_same(found, expected):
    assert found.shape == expected.shape
    np.testing.assert_array_equal(found, expected)
