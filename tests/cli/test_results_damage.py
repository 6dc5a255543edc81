"""Damaged results files: a message within seconds, never a wrong value, and the rest is kept."""

import os
import random
import re
from pathlib import Path

import h5py
import interface
import numpy as np
import pytest
from program import json_lines

HDF5_LEAKS_HERE = {"LSAN_OPTIONS": "detect_leaks=0"}
TRIALS = int(os.environ.get("IBC_DAMAGE_TRIALS", "25"))


@pytest.fixture
def whole(ibc, write_h5):
    """The records of whole.h5, which has more tasks than HDF5 keeps in a group's own header."""
    rows = np.random.default_rng(0).normal(size=(60, 3))
    write_h5("data.h5", features=rows, labels=np.arange(60) % 3)
    Path("c.yaml").write_text("""
tasks:
  - {name: measured, data: data.h5, save-neighbors: yes}
  - {name: given, rows: 99, dimension: 2, radius: 1, margin: 0.1, sweep: {classes: "2:11"}}
""")
    return ibc.records("run", "c.yaml", "-o", "whole.h5")


def change(source, start, new):
    content = bytearray(Path(source).read_bytes())
    content[start : start + len(new)] = new
    Path("bad.h5").write_bytes(content)


def attempt(ibc, *arguments):
    done = ibc(*arguments, status=None, timeout=20, env=HDF5_LEAKS_HERE)
    assert done.returncode in (0, 1), done.stderr
    assert done.returncode == 0 or "bad.h5" in done.stderr
    return done


def damage_at_random(source, seed):
    """Changes a few bytes, for every other seed near the start of a heap of strings."""
    choose = random.Random(seed)
    content = Path(source).read_bytes()
    start = choose.randrange(len(content))
    if seed % 2:
        heaps = [found.start() for found in re.finditer(b"GCOL", content)]
        start = choose.choice(heaps) + choose.randrange(400)
    change(source, start, choose.choice([choose.randbytes, bytes])(choose.choice([1, 2, 8, 24])))


def test_any_damage_is_refused_or_harmless(ibc, whole):
    refused = 0
    for seed in range(TRIALS):
        damage_at_random("whole.h5", seed)
        done = attempt(ibc, "report", "bad.h5", "--json")
        refused += done.returncode
        assert done.returncode == 1 or json_lines(done.stdout) == whole, seed
        Path("rest.h5").unlink(missing_ok=True)
        attempt(ibc, "merge", "bad.h5", "-o", "rest.h5")
        if Path("rest.h5").exists():
            assert all(record in whole for record in ibc.records("report", "rest.h5")), seed
    assert refused > TRIALS / 4


def test_a_file_without_checksums_neither_hangs_nor_crashes(ibc):
    refused = 0
    for seed in range(TRIALS):
        damage_at_random(interface.FOLDER / "results-v1.h5", seed)
        refused += attempt(ibc, "report", "bad.h5", "--json").returncode
    assert refused > TRIALS / 4


@pytest.mark.parametrize("size", [0, 2**20, 2**64 - 16])
def test_a_wrong_size_in_the_heap_is_caught_before_hdf5_sees_it(ibc, whole, size):
    first_object = Path("whole.h5").read_bytes().index(b"GCOL") + 16
    change("whole.h5", first_object, bytes(8) + size.to_bytes(8, "little"))
    assert "heap" in attempt(ibc, "report", "bad.h5").stderr


@pytest.mark.parametrize("array", ["closest_pairs/distance", "neighbors"])
def test_merge_names_the_damaged_and_keeps_the_rest(ibc, whole, array):
    with h5py.File("whole.h5") as file:
        change("whole.h5", file[f"tasks/measured/{array}"].id.get_offset() + 3, b"\x55")
    other = ibc.record("measure", "data.h5", "-o", "other.h5")
    Path("cut.h5").write_bytes(Path("other.h5").read_bytes()[:2000])
    message = ibc.fails("merge", "bad.h5", "cut.h5", "other.h5", "-o", "all.h5")
    assert re.search(r"bad\.h5: .*checksum \(results left out: 1\)", message)
    assert "cut.h5: the file is truncated" in message
    assert ibc.records("report", "all.h5") == [*whole[1:], other]


def test_merge_writes_nothing_if_nothing_can_be_read_or_a_name_is_wrong(ibc, whole):
    Path("notes.txt").write_text("my notes")
    assert "notes.txt" in ibc.fails("merge", "notes.txt", "-o", "all.h5")
    assert "absent.h5" in ibc.fails("merge", "whole.h5", "absent.h5", "-o", "all.h5")
    assert not Path("all.h5").exists()


def test_an_edit_with_h5py_is_no_damage(ibc, whole):
    with h5py.File("whole.h5", "a") as file:
        file["tasks/measured"].attrs["margin_method"] = "by eye"
        file["tasks/given[classes=2]"].attrs.modify("radius", 7.0)
    first, second, *_ = ibc.records("report", "whole.h5")
    assert (first["margin_method"], second["radius"]) == ("by eye", 7)
