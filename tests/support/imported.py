"""Runs `ibc import` and reads back what it wrote."""

from pathlib import Path
from types import SimpleNamespace

import h5py


def imported(ibc, *args, **options):
    summary = ibc.record("import", *args, "-o", "imported.h5", "--force", **options)
    with h5py.File("imported.h5") as file:

        def texts(codes, names):
            if codes not in file:
                return None
            numbers = file[codes][:]
            return list(file[names].asstr()[:][numbers] if names in file else map(str, numbers))

        return SimpleNamespace(
            features=file["features"][:],
            scale=file["features"].attrs["scale"],
            targets=file["targets"][:] if "targets" in file else None,
            labels=texts("labels", "class_names"),
            groups=texts("groups", "group_names"),
            names=list(file["row_names"].asstr()[:]) if "row_names" in file else None,
            notes="\n".join(summary.get("input_notes", [])),
            warnings="\n".join(summary["warnings"]),
            summary=summary,
        )


def refused(ibc, *args, status=1):
    """The message of an import that must fail and leave nothing behind."""
    before = set(Path().iterdir())
    message = ibc.fails("import", *args, "-o", "refused.h5", status=status)
    assert set(Path().iterdir()) == before
    return message
