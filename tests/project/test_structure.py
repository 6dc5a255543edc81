"""No files call each other in a circle, and no type name has two meanings."""

import graphlib
import re
import subprocess
from collections import defaultdict

import pytest

TYPE_NAME = re.compile(r"^\} (ibc_\w+);|^struct (ibc_\w+) \{", re.MULTILINE)


def circle(defined, used):
    """Some files that need each other's symbols in a circle, or None."""
    needs = {file: {defined[name] for name in used[file] if name in defined} for file in used}
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def test_no_files_call_each_other_in_a_circle(ibc, root):
    objects = {
        str(path): source
        for folder in ibc.path.parents[1].glob("CMakeFiles/ibc_*.dir")
        for path in folder.glob("src/**/*.c.o")
        if (root / (source := path.relative_to(folder).with_suffix(""))).exists()
    }
    if not objects:
        pytest.skip("the program is not in its build folder")
    listing = subprocess.check_output(["nm", "--portability", "-A", "-g", *objects], text=True)
    defined, used = {}, defaultdict(set)
    for path, name, kind in re.findall(r"^(.*): ((?:ibc|cli)_\S+) (\w)", listing, re.MULTILINE):
        if kind == "U":
            used[objects[path]].add(name)
        else:
            defined[name] = objects[path]
    assert "ibc_measure" in defined
    assert circle(defined, used) is None


def test_a_circle_is_noticed():
    defined = {"f": "a.c", "g": "b.c", "h": "c.c"}
    assert circle(defined, {"a.c": {"g", "free"}, "b.c": {"h"}}) is None
    assert set(circle(defined, {"a.c": {"g"}, "b.c": {"f", "h"}})) == {"a.c", "b.c"}


def test_locks_are_not_openmps(root):
    """Those of LLVM's OpenMP, which conda's PyTorch brings, crash after a fork. Use a mutex."""
    sources = list((root / "src").rglob("*.[ch]"))
    lock = re.compile("omp critical|omp_lock_t")
    assert sources
    assert [path.name for path in sources if lock.search(path.read_text())] == []


def test_each_type_is_defined_once(root):
    places = defaultdict(set)
    for path in [*(root / "src").rglob("*.[ch]"), *(root / "include").rglob("*.h")]:
        for names in TYPE_NAME.findall(path.read_text()):
            places["".join(names)].add(str(path.relative_to(root)))
    assert "ibc_team" in places
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


def filter_names(root):
    paths = (root / "src/search/filters").rglob("filter_*.c")
    return {path.stem.removeprefix("filter_") for path in paths}


def mentions_of_filters(text, names):
    """A filter's descriptor, its name as a string, its headers, or a look at its own state."""
    any_name = "|".join(names)
    pattern = rf'ibc_filter_(?:{any_name})\b|"(?:{any_name})"|search/filters/|(?:->|\.)parameters\b'
    return re.findall(pattern + r"|filter->name|filter ?[=!]=", text)


def test_the_code_that_moves_blocks_names_no_filter(root):
    names = filter_names(root)
    assert {"cascade", "tree"} <= names
    assert mentions_of_filters("if (plan->filter == &ibc_filter_tree)", names)
    folders = ("core", "ranks", "tiled", "indexed", "checkpoint")
    texts = {
        path.relative_to(root): path.read_text()
        for folder in folders
        for path in (root / "src/search" / folder).iterdir()
    }
    found = {path: mentions_of_filters(text, names) for path, text in texts.items()}
    assert {path: words for path, words in found.items() if words} == {}
    # Nor does what the two drivers share know either of them.
    drivers = re.compile(r"search/(tiled|indexed)/|&ibc_(tiled|indexed)_driver")
    shared = [path for path in texts if path.parent.name not in ("tiled", "indexed")]
    assert [path for path in shared if drivers.search(texts[path])] == []


def test_a_filter_is_one_file(root):
    """The build finds it by its name, so no other file has to list it."""
    for name in filter_names(root):
        users = [
            path.name
            for path in (root / "src").rglob("*.[ch]")
            if re.search(rf"\bibc_filter_{name}\b", path.read_text())
        ]
        assert users == [f"filter_{name}.c"]
