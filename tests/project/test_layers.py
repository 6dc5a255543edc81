"""Each layer of src/ includes only the layers and outside libraries that it may use."""

import re
from graphlib import TopologicalSorter

import pytest

LOWEST = {"base", "source", "options", "estimate", "kernel"}
SEARCHING = LOWEST | {"parallel", "dataset", "frame", "search"}
MEASURING = SEARCHING | {"formula", "storage", "input", "load", "wasserstein"}

MAY_USE = {
    "base": set(),
    "source": {"base", "kernel"},
    "options": {"base"},
    "formula": {"base", "options"},
    "estimate": {"base"},
    "kernel": {"base"},
    "parallel": {"base", "kernel"},
    "dataset": {"base", "source", "kernel", "parallel"},
    "frame": {"base", "kernel", "parallel", "dataset"},
    "search": {"base", "source", "kernel", "parallel", "dataset", "frame", "storage"},
    "storage": {"base"},
    "input": {"base", "source", "storage"},
    "load": {"base", "source", "options", "parallel", "storage", "input"},
    "wasserstein": SEARCHING | {"load", "storage"},
    "measure": MEASURING | {"neighbors", "report"},
    "neighbors": SEARCHING | {"storage"},
    "campaign": {"base", "options", "formula", "parallel", "storage", "measure"},
    "generality": {"base", "options", "formula", "estimate", "storage", "input"},
    "report": {"base", "options", "formula"},
    "api": MEASURING | {"measure", "neighbors", "campaign", "generality", "report"},
    "cli": set(),
    "python": set(),
}

OUTSIDE_USERS = {
    "mpi.h": {"parallel", "measure", "wasserstein", "campaign", "api", "cli"},
    "hdf5.h": {"storage", "input", "api"},
    "cblas.h": {"kernel"},
    "immintrin.h": {"kernel"},
    "arm_neon.h": {"kernel"},
}

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)


def faults(layer, source, public_with_mpi=frozenset()):
    for header in INCLUDE.findall(source):
        folder = header.split("/")[0]
        library = "mpi.h" if header in public_with_mpi else header
        if (
            folder == ".."
            or (folder in MAY_USE and folder != layer and folder not in MAY_USE[layer])
            or layer not in OUTSIDE_USERS.get(library, {layer})
        ):
            yield header


def public_headers(root):
    paths = (root / "include/ibc").glob("*.h")
    return {f"ibc/{path.name}": set(INCLUDE.findall(path.read_text())) for path in paths}


def headers_reaching_mpi(root):
    headers, reached = public_headers(root), {"mpi.h"}
    for _ in headers:
        reached |= {name for name, included in headers.items() if included & reached}
    return reached


def test_every_layer_is_in_the_table(root):
    assert {path.name for path in (root / "src").iterdir()} <= set(MAY_USE)


@pytest.mark.parametrize("layer", MAY_USE)
def test_layer_includes_only_what_it_may(root, layer):
    with_mpi = headers_reaching_mpi(root)
    found = [
        f"{path.relative_to(root)} includes {header}"
        for path in sorted((root / "src" / layer).rglob("*"))
        if path.suffix in (".c", ".h", ".inc")
        for header in faults(layer, path.read_text(), with_mpi)
    ]
    assert found == []


def test_no_layers_use_each_other_in_a_circle():
    assert set(TopologicalSorter(MAY_USE).static_order()) == set(MAY_USE)


def test_public_headers_include_nothing_private(root):
    for name, included in public_headers(root).items():
        outside = {header for header in included if not re.match(r"ibc/|std|mpi\.h", header)}
        assert not outside, name


def test_faults_are_noticed():
    source = """
        #include "base/memory.h"
        #include "storage/atomic.h"
        #include "../api/calc.h"
        # include <mpi.h>
        #include <ibc/context.h>
        #include <math.h>
    """
    found = list(faults("formula", source, {"ibc/context.h"}))
    assert found == ["storage/atomic.h", "../api/calc.h", "mpi.h", "ibc/context.h"]
