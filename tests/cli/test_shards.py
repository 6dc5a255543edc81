"""Many files as one data set, on any number of ranks, and the formats that large sets come in."""

import gzip
import io
import json
import resource
import tarfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from array_files import safetensors_bytes
from imported import assert_same, imported, refused
from PIL import Image
from scipy.spatial.distance import cdist

RANDOM = np.random.default_rng(0)
Y = RANDOM.integers(0, 3, 150)
X = (RANDOM.normal(size=(150, 6)) + 2 * Y[:, None]).astype("f4")
PARTS = np.split(np.arange(150), np.sort(RANDOM.choice(np.arange(2, 150, 2), 11, replace=False)))
PICTURES = RANDOM.integers(0, 256, (150, 5, 4, 3), dtype="u1")
needs_json = pytest.mark.needs("JANSSON")
needs_tars = pytest.mark.needs("ARCHIVE", "PNG")


def write_lines(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_hdf5(path, x, y):
    with h5py.File(path, "w") as file:
        file.create_dataset("features", data=x, compression="gzip")
        # Each shard numbers its classes in its own way.
        names, file["labels"] = np.unique(y, return_inverse=True)
        file["class_names"] = [str(name) for name in names]


def vecs_bytes(x):
    return b"".join(np.int32(len(row)).tobytes() + row.tobytes() for row in x)


WRITERS = {
    "npy": lambda path, x, y: np.save(path, x),
    "fvecs": lambda path, x, y: Path(path).write_bytes(vecs_bytes(x)),
    "npz": lambda path, x, y: np.savez_compressed(path, x=x, y=y),
    "h5": write_hdf5,
    "safetensors": lambda path, x, y: Path(path).write_bytes(
        safetensors_bytes(embeddings=("F32", x), labels=("I64", y))
    ),
    "jsonl": lambda path, x, y: write_lines(
        path, [{"e": row, "label": label} for row, label in zip(x.tolist(), y.tolist())]
    ),
    "csv": lambda path, x, y: pd.DataFrame({"e": x.tolist(), "label": y}).to_csv(path, index=False),
}


def write_shards(ending="npy", folder="set", x=X):
    """Also writes the labels, whole and in parts, and the strays that tools leave."""
    Path(folder).mkdir()
    Path("labels").mkdir(exist_ok=True)
    for number, rows in enumerate(PARTS):
        WRITERS[ending](f"{folder}/emb_{number}.{ending}", x[rows], Y[rows])
        np.savetxt(f"labels/y{number}.txt", Y[rows], "%d")
    np.save("y.npy", Y)
    for stray in ("_SUCCESS", ".emb_0.crc", "README.md", "index.json"):
        Path(folder, stray).write_text("1,2\n")


def assert_measured(ibc, *args, rows=slice(None), **options):
    """Each row has its own label, and the nearest row that NumPy finds."""
    command = ["measure", *args, "--per-row", "rows.csv", "--force"]
    result = ibc.record(*command, **options)
    table, distances = pd.read_csv("rows.csv"), cdist(X[rows], X[rows])
    np.fill_diagonal(distances, np.inf)
    assert table["row"].tolist() == np.arange(150)[rows].tolist()
    assert table["label"].tolist() == Y[rows].tolist()
    np.testing.assert_allclose(table["nearest_distance"], distances.min(axis=1), rtol=1e-5)
    return result


@pytest.mark.needs("JANSSON", "ARCHIVE")
@pytest.mark.parametrize("ending", WRITERS)
def test_a_folder_is_its_shards_in_natural_order(ibc, ending):
    write_shards(ending)
    labels = ["--labels-file", "y.npy"] * (ending in ("npy", "fvecs"))
    alone = imported(ibc, "set", *labels)
    assert_same(alone.features, X)
    assert alone.labels == Y.tolist()
    assert "12 files, from emb_0" in alone.notes
    together = imported(ibc, "set", *labels, ranks=3)
    assert_same(together.features, X)
    assert (together.labels, together.summary) == (alone.labels, alone.summary)
    assert_measured(ibc, "set", *labels, ranks=2)
    assert ibc.record("info", "set")["rows"] == 150


@pytest.mark.parametrize("ending", ["npy", "csv"])
@pytest.mark.parametrize("labels", ["y.npy", "labels/y*.txt", "labels/y{0..11}.txt"])
def test_labels_in_one_file_or_in_one_for_each(ibc, ending, labels):
    write_shards(ending)
    given = [f"set/emb_*.{ending}", "--labels-file", labels]
    assert imported(ibc, *given).labels == Y.tolist()
    assert_measured(ibc, *given, "--row-range", "31:140", rows=slice(31, 140), ranks=3)


def test_labels_may_lie_beside_the_shards(ibc):
    write_shards()
    np.save("set/labels.npy", Y)
    assert "'set/emb_*.npy'" in refused(ibc, "set")
    assert_measured(ibc, "set", "--labels-file", "set/labels.npy")


def test_the_order_of_a_shell_is_a_question(ibc):
    write_shards()
    listed = sorted(map(str, Path("set").glob("*.npy")))
    assert "emb_11.npy is listed before set/emb_2.npy" in ibc.fails("measure", *listed, status=2)
    assert_measured(ibc, *listed, "--labels-file", "y.npy", "--file-order", "natural")
    expected = np.concatenate([np.load(path) for path in listed])
    assert_same(imported(ibc, *listed, "--file-order", "listed").features, expected)
    assert_same(imported(ibc, "set", "--file-order", "listed").features, expected)
    backwards = ["set/emb_2.npy", "set/emb_1.npy", "--labels-file", "y.npy"]
    assert "--file-order" in ibc.fails("measure", *backwards, status=2)
    message = ibc.fails("measure", "y.npy", "--test", *listed[:2], status=2)
    assert "in quotes" in message


def cut(path, count):
    Path(path).write_bytes(Path(path).read_bytes()[:-count])


def shift_a_label():
    np.savetxt("labels/y6.txt", Y[PARTS[6]][1:], "%d")
    np.savetxt("labels/y7.txt", Y[[0, *PARTS[7]]], "%d")


FAULTS = {
    "emb_7.npy: has 5 float32": lambda: np.save("set/emb_7.npy", X[PARTS[7], :5]),
    "emb_7.npy: has 6 int8": lambda: np.save("set/emb_7.npy", X[PARTS[7]].astype("i1")),
    "emb_11.npy: the header promises": lambda: cut("set/emb_11.npy", 24),
    "emb_11.npy.part": lambda: Path("set/emb_11.npy").rename("set/emb_11.npy.part"),
    "not parts of one series": lambda: np.save("set/emb.npy", X),
    "11 files of data and 12": lambda: Path("set/emb_11.npy").unlink(),
    "no file between emb_3.npy and emb_5.npy": lambda: Path("set/emb_4.npy").unlink(),
    "not numbered alike": lambda: Path("labels/y4.txt").rename("labels/y12.txt"),
    "different lengths: labels/y6.txt": shift_a_label,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_one_shard_is_named(ibc, fault):
    write_shards()
    FAULTS[fault]()
    given = ["set", "--labels-file", "labels/*"]
    status = 2 if "files of data" in fault else 1
    assert fault in refused(ibc, *given, status=status)
    assert ibc.fails("measure", *given, status=status, ranks=2).count(fault) == 1


def test_a_missing_shard(ibc):
    write_shards()
    Path("set/emb_4.npy").unlink()
    pattern = "set/emb_*.npy"
    assert f"such as '{pattern}'" in refused(ibc, "set")
    assert "no file between emb_3.npy and emb_5.npy" in imported(ibc, pattern).warnings
    assert "different lengths" in ibc.fails("measure", pattern, "--labels-file", "y.npy")
    assert "different lengths" in refused(ibc, pattern, "--labels-file", "y.npy")
    assert "emb_4.npy: cannot open" in refused(ibc, "set/emb_{0..11}.npy")
    Path("hub").mkdir()
    for number in range(2):
        np.save(f"hub/train-0000{number}-of-00003-{'ab'[number] * 16}.npy", X)
    assert "holds 2 files" in refused(ibc, "hub")


def test_no_shard_is_replaced_by_an_output(ibc):
    write_shards("csv")
    write_shards("h5", "other")
    assert "also an input" in ibc.fails("import", "other", "-o", "other/emb_3.h5", "--force")
    assert "also an input" in ibc.fails("measure", "set/*.csv", "--per-row", "set/emb_3.csv")


@needs_json
def test_a_fault_that_another_rank_meets(ibc):
    write_shards("jsonl")
    cut("set/emb_5.jsonl", 20)
    place = f"emb_5.jsonl, line {len(PARTS[5])}: "
    assert ibc.fails("import", "set", "-o", "out.h5", ranks=3).count(place) == 1
    write_lines("set/emb_5.jsonl", [{"other": row, "label": 1} for row in X.tolist()])
    assert "lists in 'other'" in ibc.fails("import", "set", "-o", "out.h5", ranks=3)
    assert not list(Path().glob("*out.h5*"))


def test_tables_with_gaps_and_new_categories_on_any_ranks(ibc):
    frame = pd.DataFrame(X[:, :2].astype("f8"), columns=["a", "b"])
    frame["colour"] = [f"c{'xyz'[row // 70]}" if row % 2 else "red" for row in range(150)]
    frame["label"] = np.array(["cat", "dog", "eel"])[Y]
    frame.loc[[3, 77], "a"], frame.loc[40, "label"] = np.nan, None
    for number, rows in enumerate(np.split(np.arange(150), 10)):
        frame.iloc[rows, :: 1 if number % 3 == 0 else -1].to_csv(f"t{number}.csv", index=False)
    kept = frame.dropna(subset="label")
    colours = pd.get_dummies(kept["colour"])[["cx", "red", "cy", "cz"]]
    expected = np.c_[kept[["a", "b"]].fillna(kept["a"].mean()), colours].astype("f8")
    found = [imported(ibc, "t*.csv", ranks=ranks) for ranks in (None, 2, 4)]
    for each in found:
        np.testing.assert_allclose(each.features, expected, rtol=1e-12)
        assert (each.labels, each.summary) == (kept["label"].tolist(), found[0].summary)


def test_a_shard_of_test_rows_does_not_slip_in(ibc):
    frame = pd.DataFrame(X).add_prefix("x").assign(label=Y, split=["train"] * 70 + ["test"] * 80)
    for number in range(3):
        frame[50 * number : 50 * number + 50].to_csv(f"t{number}.csv", index=False)
    assert "t2.csv: has a table with labels in 'label', of the split 'test'" in refused(ibc, "t*")
    assert imported(ibc, "t*", "--split", "all").labels == Y.tolist()


@pytest.mark.parametrize("ranks", [None, 2])
def test_groups_and_names_are_read_in_place(ibc, write_h5, ranks):
    names = np.array([f"r{row}" for row in range(150)], "S")
    arrays = {"x": X, "y": np.arange(150) % 6, "groups": np.arange(150) % 2, "row_names": names}
    write_h5("whole.h5", **arrays)
    for number, rows in enumerate(PARTS):
        write_h5(f"p{number}.h5", **{name: values[rows] for name, values in arrays.items()})
    given = ["--kind", "few-shot", "--ways", 2, "--temp-dir", "absent"]
    found = ibc.record("measure", "p*.h5", *given, "--per-row", "rows.csv", ranks=ranks)
    assert found["log10_bits"] == ibc.record("measure", "whole.h5", *given)["log10_bits"]
    assert pd.read_csv("rows.csv")["name"].tolist() == names.astype(str).tolist()


def test_sparse_shards_on_any_ranks(ibc):
    x = np.where(X > 2, X, 0).astype("f8")
    for number, rows in enumerate(np.split(np.arange(150), 5)):
        pairs = [" ".join(f"{i + 1}:{float(v)}" for i, v in enumerate(x[r]) if v) for r in rows]
        Path(f"s{number}.svm").write_text("".join(f"{y} {p}\n" for y, p in zip(Y[rows], pairs)))
    found = imported(ibc, "s*.svm", "--input-format", "libsvm", ranks=2)
    assert_same(found.features, x)
    assert found.labels == Y.tolist()


def test_more_shards_than_open_files(ibc):
    x = np.random.default_rng(1).normal(size=(2000, 2, 3))
    Path("set").mkdir()
    for number, rows in enumerate(x):
        np.save(f"set/{number}.npy", rows)
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))}
    # With no folder for a temporary file, they can only have been read in place.
    ibc("neighbors", "set", "-k", 1, "-o", "g.h5", "--temp-dir", "absent", **limit)
    x = x.reshape(-1, 3)
    with h5py.File("g.h5") as file:
        assert_same(file["neighbors"][:, 0], (cdist(x, x) + 99 * np.eye(4000)).argmin(axis=1))
    assert_same(imported(ibc, "set", **limit).features, x)


def test_test_sets_queries_and_campaigns(ibc):
    write_shards("h5")
    write_shards(folder="test", x=X + 0.25)
    np.save("x.npy", X)
    np.save("test.npy", X + 0.25)
    whole = ibc.record("measure", "x.npy", "--labels-file", "y.npy", "--test", "test.npy")
    Path("c.yaml").write_text("tasks:\n  - {name: a, data: set/*.h5, test: test}\n")
    for found in (
        ibc.record("measure", "set", "--test", "test", "--test-labels-file", "labels/*", ranks=2),
        ibc.record("run", "c.yaml"),
    ):
        assert all(found[key] == whole[key] for key in ("margin", "wasserstein", "log10_bits"))
    ibc("neighbors", "set", "--queries", "test/*.npy", "-k", 1, "-o", "g.h5", ranks=2)
    with h5py.File("g.h5") as file:
        assert_same(file["neighbors"][:, 0], cdist(X + 0.25, X).argmin(axis=1))


def png_bytes(picture):
    stream = io.BytesIO()
    Image.fromarray(picture).save(stream, "PNG")
    return stream.getvalue()


def write_tar(path, members, mode="w"):
    with tarfile.open(path, mode) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def samples(rows):
    members = {}
    for row in rows:
        members[f"{row:04}.cls"] = b"%d\n" % Y[row % 150]
        members[f"{row:04}.png"] = png_bytes(PICTURES[row % 150])
        members[f"{row:04}.json"] = b"{}"
    return members


@needs_tars
def test_webdataset(ibc):
    Path("set").mkdir()
    for number, rows in enumerate(PARTS):
        write_tar(f"set/shard-{number:06}.tar", samples(rows))
    write_tar("all.tar", {path.name: path.read_bytes() for path in Path("set").iterdir()})
    for source, ranks in ("set", None), ("set", 3), ("all.tar", None):
        found = imported(ibc, source, ranks=ranks)
        assert_same(found.features, PICTURES)
        assert found.labels == Y.tolist()

    last, members = "set/shard-000011.tar", samples(PARTS[11])
    Image.new("RGBA", (4, 5)).save(clear := io.BytesIO(), "png")
    write_tar(last, members | {"0149.png": clear.getvalue()})
    assert "shard-000011.tar has transparent images" in refused(ibc, "set")
    first = ["set/shard-000000.tar", "--file-order", "listed"]
    assert imported(ibc, last, *first).features.shape[1:] == (5, 4, 4)
    del members["0149.cls"]
    write_tar(last, members)
    assert "0149.png: it has no label" in refused(ibc, "set")
    assert imported(ibc, "set", "--drop-missing").labels == Y[:-1].tolist()
    Path(last).write_bytes(Path(last).read_bytes()[:3072])  # one whole sample
    assert "shard-000011.tar: the archive is truncated" in refused(ibc, "set")
    write_tar("bare.tar", {f"shard{n}/a.png": png_bytes(PICTURES[n]) for n in range(3)})
    assert "a shard or a class" in refused(ibc, "bare.tar")


@needs_tars
@pytest.mark.parametrize("source", ["folder", "set.tar", "set.tgz"])
def test_the_images_of_one_source_are_shared_out(ibc, source):
    members = samples(range(1200))
    members["0700.png"] = members["0700.png"][:60]
    members["0900.png"] = png_bytes(np.dstack([PICTURES[0], np.zeros((5, 4), "u1")]))
    if source == "folder":
        Path(source).mkdir()
        for name, content in members.items():
            Path(source, name).write_bytes(content)
    else:
        write_tar(source, members, "w:gz" if source.endswith("gz") else "w")
    expected = np.tile(np.insert(PICTURES, 3, 255, axis=3), (8, 1, 1, 1))
    expected[900] = 0
    given = [source, "--threads", 1, "--temp-dir", "."]
    found = imported(ibc, *given, "--drop-missing", ranks=3)
    assert_same(found.features, np.delete(expected, 700, axis=0))
    assert found.labels == np.delete(np.tile(Y, 8), 700).tolist()
    assert found.summary == imported(ibc, *given, "--drop-missing").summary
    assert ibc.fails("import", *given, "-o", "out.h5", ranks=2).count("0700.png") == 1
    assert [path.name for path in Path().iterdir()] == [source]


@pytest.mark.parametrize(
    ("ending", "dtype"),
    [("fvecs", "f4"), ("bvecs", "u1"), ("ivecs", "i4"), ("fbin", "f4"), ("u8bin", "u1")],
)
def test_vectors_of_benchmarks(ibc, ending, dtype):
    x = np.random.default_rng(2).uniform(0, 255, (3000, 400)).astype(dtype)
    content = vecs_bytes(x) if "vecs" in ending else np.array(x.shape, "u4").tobytes() + x.tobytes()
    name = f"base.{ending}"
    Path(name).write_bytes(content)
    Path(f"{name}.gz").write_bytes(gzip.compress(content, 1))
    assert_same(imported(ibc, name).features, x)
    assert_same(imported(ibc, f"{name}.gz").features, x)
    cut(name, 4)
    assert "truncated" in refused(ibc, name)
    if "vecs" in ending:
        Path(name).write_bytes(vecs_bytes([x[0], x[1, :-1], np.append(x[2], x[2, :1])]))
        assert "row 1 has another length" in refused(ibc, name)


def test_ann_benchmarks(ibc, write_h5):
    truth = np.zeros((50, 10), "i4")
    write_h5("ann.hdf5", train=X[:100], test=X[100:], neighbors=truth, distances=truth / 1)
    with h5py.File("ann.hdf5", "a") as file:
        file.attrs["distance"] = "angular"
    ibc("import", "ann.hdf5", "-o", "own.h5")
    for name in "ann.hdf5", "own.h5":
        assert ibc.record("measure", name)["metric"] == "cosine"
        ibc("neighbors", name, "-k", 1, "-o", "g.h5", "--force")
        with h5py.File("g.h5") as file:
            expected = np.sort(cdist(X[:100], X[:100], "cosine"))[:, 1]
            np.testing.assert_allclose(file["distances"][:, 0], expected, atol=1e-6)
    assert_same(imported(ibc, "ann.hdf5", "--split", "test").features, X[100:])
    assert "metric" not in ibc.record("measure", "ann.hdf5", "--metric", "euclidean")
    with h5py.File("ann.hdf5", "a") as file:
        file.attrs["distance"] = "jaccard"
    assert "'jaccard'" in ibc.fails("measure", "ann.hdf5")


@needs_json
def test_json_lines(ibc):
    rows = [
        {"id": 2**60 + row, "text": f"é {row}", "e": X[row].tolist(), "meta": {"label": f"c{y}"}}
        for row, y in enumerate(Y)
    ]
    rows[5] = dict(reversed(rows[5].items()), tags=["late"])
    write_lines("a.jsonl", rows)
    found = imported(ibc, "a.jsonl", "--labels", "meta.label")
    assert_same(found.features, X)
    assert found.labels == [f"c{y}" for y in Y]
    assert found.names == [str(row["id"]) for row in rows]
    for wrong, cause in [
        ([1.5] * 5, "5 numbers"),
        ([None] * 6, "missing"),
        (None, "missing"),
        ("text", "missing"),
        ([np.nan] * 6, "null for NaN"),
    ]:
        write_lines("a.jsonl", [*rows[:9], {**rows[9], "e": wrong}])
        message = refused(ibc, "a.jsonl", "--labels", "meta.label")
        assert "line 10" in message
        assert cause in message
    write_lines("bare.jsonl", X.tolist())
    assert_same(imported(ibc, "bare.jsonl").features, X)
    write_lines("flat.jsonl", [dict(zip("abcdef", x), label=int(y)) for x, y in zip(X.tolist(), Y)])
    assert_same(imported(ibc, "flat.jsonl").features, X)
    for indent in None, 1:
        Path("whole.json").write_text(json.dumps(rows, indent=indent))
        assert "one object a line" in refused(ibc, "whole.json")


@pytest.mark.parametrize(
    "spell",
    [
        lambda row: str(row.tolist()),
        lambda row: np.array2string(row, 40, floatmode="unique"),
        lambda row: "[" + ",".join(f"np.float64({float(value)})" for value in row) + "]",
    ],
)
def test_lists_in_the_cells_of_a_csv_file(ibc, spell):
    frame = pd.DataFrame({"stars": Y * 0.5, "e": list(map(spell, X.astype("f8"))), "label": Y})
    frame.to_csv("a.csv")
    found = imported(ibc, "a.csv")
    assert_same(found.features, X)
    assert found.labels == Y.tolist()
    for wrong in frame.loc[7, "e"][:-9], "[1.5, 2]", "unknown":
        frame.loc[7, "e"] = wrong
        frame.to_csv("a.csv")
        assert '("e")' in refused(ibc, "a.csv")


def test_lists_that_numpy_has_shortened(ibc):
    x = np.random.default_rng(3).normal(size=(30, 1200))
    pd.DataFrame({"e": list(x), "size": x[:, 0], "label": Y[:30]}).to_csv("a.csv", index=False)
    assert "cut short" in refused(ibc, "a.csv")
