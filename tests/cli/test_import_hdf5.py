"""HDF5 as other programs write it."""

import gzip
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.sparse
from array_files import save_anndata, save_matlab73
from imported import assert_same, imported, refused

X = np.random.default_rng(1).integers(0, 100, (30, 4, 3))
FLAT = X.reshape(30, -1).astype("f8")
Y = np.arange(30) % 3
WORDS = [["cat", "dog", "émeu"][label] for label in Y]


@pytest.mark.parametrize(
    "kind", ["u1", "i1", ">u2", "i2", "u4", ">i4", "u8", ">i8", "f2", ">f2", ">f4", "f8", "g"]
)
def test_every_type_keeps_its_values(ibc, write_h5, kind):
    values = (X - 50 * (np.dtype(kind).kind != "u")).astype(kind)
    data = imported(ibc, write_h5("a.h5", x=values, y=Y))
    assert_same(data.features, values)
    assert data.scale == (1 / 255 if kind == "u1" else 1)


def test_every_float16_is_read_exactly(ibc, write_h5):
    halves = np.arange(1 << 16, dtype="u2").view("f2").reshape(-1, 16)
    assert_same(imported(ibc, write_h5("a.h5", x=halves)).features, halves.astype("f4"))


@pytest.mark.parametrize(
    "storage",
    [
        {"chunks": (7, 4, 3)},
        {"chunks": (7, 3, 2), "compression": "gzip", "shuffle": True, "fletcher32": True},
        pytest.param({"compression": "lzf", "shuffle": True}, marks=pytest.mark.needs("LZF")),
    ],
)
def test_chunks_and_filters(ibc, storage):
    with h5py.File("a.h5", "w", userblock_size=1024) as file:
        file.create_dataset("x", data=X, **storage)
    assert_same(imported(ibc, "a.h5", "--row-range", "5:23").features, X[5:23])


@pytest.mark.parametrize(
    ("features", "labels"),
    [
        ("X", "Y"),
        ("data", "target"),
        ("images", "labels"),
        ("features", "targets"),
        ("set/x", "set/y"),
        ("train_set_x", "train_set_y"),
        ("raw/x", "meta/labels"),
        ("pixels", "digit"),
    ],
)
def test_usual_names_are_found(ibc, write_h5, features, labels):
    data = imported(ibc, write_h5("a.h5", **{features: X, labels: Y}))
    assert_same(data.features, X)
    assert data.labels == list(Y)


def test_several_candidates_are_listed_and_can_be_picked(ibc, write_h5):
    write_h5(
        "a.h5", **{"train/data": X, "train/target": Y, "test/data": X[:9], "test/target": Y[9:0:-1]}
    )
    data = imported(ibc, "a.h5")
    assert (data.labels, data.summary["warning_codes"]) == (list(Y), ["split-chosen"])
    assert imported(ibc, "a.h5", "--split", "all").labels == [*Y, *Y[9:0:-1]]
    message = refused(ibc, write_h5("b.h5", **{"left/data": X, "right/data": X[:9]}))
    assert all(word in message for word in ("left/data", "right/data", "9 x 4 x 3", "--features"))
    for choice in (["--features", "/test/data"], ["--features", "test"], ["--split", "test"]):
        assert imported(ibc, "a.h5", *choice).labels == list(Y[9:0:-1])


def test_labels_are_not_guessed_among_other_arrays(ibc, write_h5):
    write_h5("a.h5", x=X, ids=np.arange(30), weights=np.ones(30))
    assert "ids" in refused(ibc, "a.h5")
    assert imported(ibc, "a.h5", "--labels", "none").labels is None


LABEL_FORMS = {
    "column": (Y[:, None], list(Y)),
    "row": (Y[None], list(Y)),
    "caffe": (Y.reshape(30, 1, 1, 1).astype("f4"), list(Y)),
    "one_hot": (np.eye(3)[Y], list(Y)),
    "one_hot_bool": (np.eye(3, dtype=bool)[Y], list(Y)),
    "negative_sparse": (np.array([-7, 0, 10**6], ">i4")[Y], list(np.array([-7, 0, 10**6])[Y])),
    "huge": (2**62 + Y, [str(2**62 + label) for label in Y.tolist()]),
    "bool": (Y == 1, list(Y == 1)),
    "enum": (
        np.array([5, -2, 9])[Y].astype(h5py.enum_dtype({"cat": 5, "dog": -2, "émeu": 9}, ">i2")),
        WORDS,
    ),
    "fixed": (np.array([word.encode() for word in WORDS]), WORDS),
    "variable": (np.array([WORDS], dtype=h5py.string_dtype()), WORDS),
    "texts_of_numbers": (np.array([b"1", b"01", b"1.0"])[Y], [["1", "01", "1.0"][i] for i in Y]),
}


@pytest.mark.parametrize("form", LABEL_FORMS)
def test_label_forms(ibc, write_h5, form):
    stored, expected = LABEL_FORMS[form]
    assert imported(ibc, write_h5("a.h5", x=X, y=stored)).labels == expected


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"x": X, "y": Y[:29]}, ["different lengths", "29", "30"]),
        ({"x": X, "y": Y + 0.5}, ["row 0", "0.5", "--kind general"]),
        ({"x": X, "y": np.where(np.arange(30) == 4, np.nan, Y)}, ["row 4", "--drop-missing"]),
        ({"x": X, "y": np.ones((30, 3))}, ["multi-label", "numpy.unique"]),
        ({"x": X, "y": np.full((30, 3), 2)}, ["one-hot"]),
        ({"x": X[:0], "y": Y[:0]}, ["empty"]),
        ({"x": X.astype("c8"), "y": Y}, ["complex"]),
        ({"x": np.array([b"a"] * 30)}, ["texts"]),
        ({"x": h5py.ExternalLink("gone.h5", "x"), "y": Y}, ["link"]),
        ({}, ["no arrays"]),
    ],
)
def test_unusable_contents(ibc, write_h5, arrays, words):
    message = refused(ibc, write_h5("a.h5", **arrays))
    assert all(word in message for word in ["a.h5", *words]), message


def test_a_wrong_name_lists_what_there_is(ibc, write_h5):
    message = refused(ibc, write_h5("a.h5", pixels=X, y=Y), "--features", "pixel")
    assert "'pixel'" in message and "pixels (30 x 4 x 3, int64)" in message


def test_a_truncated_file(ibc, write_h5):
    Path("cut.h5").write_bytes(write_h5("a.h5", x=X, y=Y).read_bytes()[:-900])
    assert "truncated" in refused(ibc, "cut.h5")


@pytest.mark.parametrize("chunks", [None, (8, 4, 3)])
def test_unwritten_data_are_not_read_as_zeros(ibc, chunks):
    with h5py.File("a.h5", "w") as file:
        dataset = file.create_dataset("x", X.shape, "f4", chunks=chunks)
        if chunks:
            dataset[:24] = X[:24]
    assert "never written" in refused(ibc, "a.h5")


def save_virtual(path, source):
    layout = h5py.VirtualLayout(X.shape, X.dtype)
    layout[:] = source
    with h5py.File(path, "w") as file:
        file.create_virtual_dataset("x", layout)


@pytest.mark.parametrize("part", [..., slice(2, 32)], ids=["whole", "slice"])
def test_a_virtual_dataset_needs_its_sources(ibc, write_h5, part):
    held = X if part is ... else np.concatenate([X[:2], X])
    save_virtual("a.h5", h5py.VirtualSource("part.h5", "x", held.shape)[part])
    assert "part.h5 is missing" in refused(ibc, "a.h5")
    write_h5("part.h5", other=held)
    assert "part.h5, 'x': is not in that file" in refused(ibc, "a.h5")
    write_h5("part.h5", x=held[:-1])
    assert "part.h5, 'x': is shorter" in refused(ibc, "a.h5")
    with h5py.File("part.h5", "w") as file:
        file.create_dataset("x", held.shape, X.dtype, chunks=(8, 4, 3))[:16] = held[:16]
    assert all(words in refused(ibc, "a.h5") for words in ("part.h5", "never written"))
    write_h5("part.h5", x=held)
    assert_same(imported(ibc, "a.h5").features, X)


@pytest.mark.needs("LZF")
def test_a_packed_virtual_source_beside_the_target_of_a_link(ibc):
    Path("store").mkdir()
    with h5py.File("store/part.h5", "w") as file:
        file.create_dataset("x", data=X, compression="lzf")
    save_virtual("store/a.h5", h5py.VirtualSource("part.h5", "x", X.shape))
    Path("link.h5").symlink_to("store/a.h5")
    assert_same(imported(ibc, "link.h5").features, X)


def test_links_to_groups_are_followed_but_not_round_a_circle(ibc, write_h5):
    write_h5("other.h5", **{"set/x": X, "set/y": Y, "set/back": h5py.ExternalLink("a.h5", "/")})
    data = imported(ibc, write_h5("a.h5", far=h5py.ExternalLink("other.h5", "set")))
    assert_same(data.features, X)
    links = {"latest": h5py.SoftLink("/v2"), "v2/top": h5py.SoftLink("/")}
    write_h5("b.h5", **{"v2/x": X, "v2/y": Y}, **links)
    for choice in ([], ["--features", "latest"], ["--features", "latest/x"]):
        assert imported(ibc, "b.h5", *choice).labels == list(Y)


def test_a_virtual_dataset_with_a_hole(ibc, write_h5):
    layout = h5py.VirtualLayout(X.shape, X.dtype)
    layout[:20] = h5py.VirtualSource(write_h5("part.h5", x=X[:20]), "x", X[:20].shape)
    with h5py.File("a.h5", "w") as file:
        file.create_virtual_dataset("x", layout)
    assert "no source" in refused(ibc, "a.h5")


@pytest.mark.parametrize("through", ["data.h5", "a.h5"], ids=["itself", "as a virtual source"])
def test_external_raw_files_must_be_whole(ibc, through):
    raw = X.tobytes()
    Path("store").mkdir()
    Path("store/one.raw").write_bytes(b"header" + raw[:100])
    with h5py.File("data.h5", "w") as file:
        parts = [("one.raw", 6, 100), ("two.raw", 0, h5py.h5f.UNLIMITED)]
        file.create_dataset("x", X.shape, X.dtype, external=parts)
    save_virtual("a.h5", h5py.VirtualSource("data.h5", "x", X.shape))
    env = {"HDF5_EXTFILE_PREFIX": "${ORIGIN}/store"}
    assert "one.raw is missing" in refused(ibc, through)
    Path("store/two.raw").write_bytes(raw[100:-1])
    assert "two.raw is too short" in refused(ibc, through, env=env)
    Path("store/two.raw").write_bytes(raw[100:])
    assert_same(imported(ibc, through, env=env).features, X)


def test_the_chunks_of_virtual_sources_are_read_once(ibc):
    """Each chunk is larger than HDF5's own cache, and all of them are more than is kept."""
    part = np.random.default_rng(0).integers(0, 4, (900, 5000), np.uint8)
    with h5py.File("part0.h5", "w") as file:
        file.create_dataset("x", data=part, chunks=(900, 2500), compression=1)
    layout = h5py.VirtualLayout((10 * 900, 5000), part.dtype)
    for i in range(10):
        Path(f"part{i}.h5").write_bytes(Path("part0.h5").read_bytes())
        layout[900 * i : 900 * (i + 1)] = h5py.VirtualSource(f"part{i}.h5", "x", part.shape)
    with h5py.File("a.h5", "w") as file:
        file.create_virtual_dataset("x", layout)
    # A shell's count of the bytes read includes its children's.
    script = ["sh", "-c", '"$@" >/dev/null && cat /proc/$$/io', "sh"]
    counts = ibc.run_other(*script, *ibc.command("import", "a.h5", "-o", "out.h5")).stdout
    assert int(counts.split()[1]) < 1.5 * 10 * Path("part0.h5").stat().st_size
    with h5py.File("out.h5") as file:
        assert (file["features"][:].reshape(10, *part.shape) == part).all()


def test_a_missing_filter_is_named(ibc):
    with h5py.File("a.h5", "w") as file:
        dataset = file.create_dataset(
            "x", X.shape, "u1", chunks=X.shape, compression=32015, allow_unknown_filter=True
        )
        dataset.id.write_direct_chunk((0, 0, 0), b"packed")
    assert "Zstandard (32015)" in refused(ibc, "a.h5", env={"HDF5_PLUGIN_PATH": "."})


def test_the_scale_attribute_and_option(ibc, write_h5):
    with h5py.File(write_h5("a.h5", x=X.astype("u1")), "a") as file:
        file["x"].attrs["scale"] = 0.5
    assert imported(ibc, "a.h5").scale == 0.5
    with h5py.File("a.h5", "a") as file:
        file["x"].attrs["scale"] = "metres"
    assert "--scale" in refused(ibc, "a.h5")
    assert imported(ibc, "a.h5", "--scale", 3).scale == 3


def test_fuel_splits(ibc, write_h5):
    fields = [
        ("split", "S5"),
        ("source", "S8"),
        ("start", "i8"),
        ("stop", "i8"),
        ("indices", h5py.ref_dtype),
        ("available", bool),
        ("comment", "S1"),
    ]
    splits = [
        (name, source, *rows, h5py.Reference(), True, ".")
        for name, rows in (("train", (0, 20)), ("test", (20, 30)))
        for source in ("features", "targets")
    ]
    with h5py.File(write_h5("a.h5", features=X, targets=Y[:, None]), "a") as file:
        file.attrs["split"] = np.array(splits, dtype=fields)
    data = imported(ibc, "a.h5")
    assert_same(data.features, X[:20])
    assert "--split" in data.summary["warnings"][0]
    assert imported(ibc, "a.h5", "--split", "test").labels == list(Y[20:])
    assert imported(ibc, "a.h5", "--row-range", "15:25").labels == list(Y[15:25])
    assert_same(imported(ibc, "a.h5", "--split", "all").features, X)
    assert "train, test" in refused(ibc, "a.h5", "--split", "valid")
    with h5py.File("a.h5", "a") as file:
        file.attrs["split"] = np.array([("all", s[1], 0, 30, *s[4:]) for s in splits[:2]], fields)
    assert_same(imported(ibc, "a.h5").features, X)


@pytest.mark.parametrize("form", [np.array, scipy.sparse.csr_matrix, scipy.sparse.csc_matrix])
def test_anndata(ibc, form):
    matrix = np.where(FLAT > 60, FLAT, 0)
    save_anndata("a.h5ad", form(matrix), cell_type=WORDS, batch=["a", "b"] * 15)
    data = imported(ibc, "a.h5ad", "--groups", "batch")
    assert_same(data.features, matrix)
    assert (data.labels, data.groups, data.names[29]) == (WORDS, ["a", "b"] * 15, "cell29")


def test_anndata_embeddings_missing_categories_and_older_files(ibc):
    save_anndata("a.h5ad", FLAT, kind=[None, *WORDS[1:]])
    with h5py.File("a.h5ad", "a") as file:
        file.update(
            {"obsm/X_pca": FLAT[:, :2], "obs/old": np.int8(Y), "obs/__categories/old": WORDS[:3]}
        )
    assert "obs/kind" in refused(ibc, "a.h5ad")
    assert "row 0" in refused(ibc, "a.h5ad", "--labels", "kind")
    data = imported(
        ibc, "a.h5ad", "--features", "obsm/X_pca", "--labels", "obs/kind", "--drop-missing"
    )
    assert_same(data.features, FLAT[1:, :2])
    assert data.summary["dropped_rows"] == 1
    assert imported(ibc, "a.h5ad", "--labels", "old").labels == WORDS


def test_anndata_names_its_index(ibc):
    save_anndata("a.h5ad", FLAT, kind=WORDS)
    with h5py.File("a.h5ad", "a") as file:
        file.move("obs/_index", "obs/barcode")
        file["obs"].attrs["_index"] = "barcode"
    assert imported(ibc, "a.h5ad", "--labels", "kind").names[29] == "cell29"


def test_the_oldest_anndata_keeps_its_tables_as_records(ibc, write_h5):
    cells = np.array([(f"cell{i}", y) for i, y in enumerate(Y)], [("index", "S8"), ("kind", "i1")])
    views = np.array(
        [(row[:2], row[2:5]) for row in FLAT], [("X_umap", "f8", 2), ("X_pca", "f4", 3)]
    )
    names = {"uns/kind_categories": [word.encode() for word in WORDS[:3]]}
    write_h5("a.h5ad", X=FLAT, obs=cells, obsm=views, **names)
    data = imported(ibc, "a.h5ad", "--features", "obsm/X_pca", "--labels", "obs/kind")
    assert_same(data.features, FLAT[:, 2:5])
    assert (data.labels, data.names[29]) == (WORDS, "cell29")


@pytest.mark.parametrize("group", ["matrix", "GRCh38"])
def test_10x_has_cells_as_columns_and_labels_by_barcode(ibc, write_h5, group):
    genes = scipy.sparse.csc_matrix(FLAT.T.astype("i4"))
    barcodes = [f"ACGT{i}-1" for i in range(30)]
    parts = {name: getattr(genes, name) for name in ("data", "indices", "indptr", "shape")}
    parts |= {"barcodes": np.bytes_(barcodes), "features/name": np.bytes_(list("abcdefghijkl"))}
    write_h5("a.h5", **{f"{group}/{name}": part for name, part in parts.items()})
    lines = [f"{barcode},{y}" for barcode, y in zip(barcodes, Y)]
    Path("clusters.csv").write_text("\n".join(["Barcode,Cluster", *sorted(lines)]))
    data = imported(ibc, "a.h5", "--labels-file", "clusters.csv", "--labels", "Cluster")
    assert_same(data.features, FLAT)
    assert (data.labels, data.names) == (list(Y), barcodes)


def test_anndata_columns_that_may_have_gaps(ibc):
    save_anndata("a.h5ad", FLAT, kind=WORDS)
    with h5py.File("a.h5ad", "a") as file:
        names = file.pop("obs/kind/categories").asstr()[:]
        for name, values, mask in (
            ("kind/categories", list(names), [False] * 3),
            ("whole", Y, [False] * 30),
            ("gappy", Y, np.arange(30) == 7),
        ):
            file.update({f"obs/{name}/values": values, f"obs/{name}/mask": mask})
            file[f"obs/{name}"].attrs["encoding-type"] = "nullable-array"
    assert imported(ibc, "a.h5ad", "--labels", "kind").labels == WORDS
    assert imported(ibc, "a.h5ad", "--labels", "whole").labels == list(Y)
    assert "row 7" in refused(ibc, "a.h5ad", "--labels", "gappy")


def test_a_sparse_matrix_that_promises_too_many_rows(ibc):
    save_anndata("a.h5ad", scipy.sparse.csc_matrix(FLAT))
    with h5py.File("a.h5ad", "a") as file:
        file["X"].attrs["shape"] = (10**12, 12)
    assert "--max-unpacked" in refused(ibc, "a.h5ad")


def test_a_damaged_sparse_matrix(ibc):
    save_anndata("a.h5ad", scipy.sparse.csr_matrix(FLAT))
    with h5py.File("a.h5ad", "a") as file:
        file["X/indices"][7] = 12
    assert "damaged" in refused(ibc, "a.h5ad")


@pytest.mark.parametrize(
    ("variables", "features", "labels"),
    [
        ({"X": X, "y": Y[:, None] * 1.0}, X, list(Y)),
        ({"X": np.moveaxis(X, 0, -1), "y": np.eye(3)[Y].T}, X, list(Y)),
        ({"fea": scipy.sparse.csc_matrix(FLAT), "gnd": WORDS}, FLAT, WORDS),
        ({"X": FLAT.T, "y": tuple(word.ljust(4) for word in WORDS)}, FLAT, WORDS),
    ],
)
def test_matlab_73(ibc, variables, features, labels):
    save_matlab73("a.mat", **variables)
    data = imported(ibc, "a.mat")
    assert_same(data.features, features)
    assert data.labels == labels


def test_early_matlab_73_and_a_cell_of_views(ibc):
    save_matlab73(
        "a.mat", X=[FLAT, FLAT[:, :5], scipy.sparse.csc_matrix(FLAT[:, 5:])], Y=Y[:, None]
    )
    with open("a.mat", "r+b") as file:
        file.write(b"MATLAB 7.0")
    assert all(words in refused(ibc, "a.mat") for words in ("X{1} (30 x 12", "--features"))
    assert_same(imported(ibc, "a.mat", "--features", "X{3}").features, FLAT[:, 5:])
    data = imported(ibc, "a.mat", "--features", "X{2}")
    assert_same(data.features, FLAT[:, :5])
    assert data.labels == list(Y)


def test_gzipped_hdf5(ibc, write_h5):
    Path("a.gz").write_bytes(gzip.compress(write_h5("a.h5", x=X, y=Y).read_bytes()))
    assert_same(imported(ibc, "a.gz").features, X)


def test_class_names_are_used_only_where_they_fit(ibc, write_h5):
    assert imported(ibc, write_h5("a.h5", x=X, y=Y, class_names=WORDS[:3])).labels == WORDS
    assert imported(ibc, write_h5("a.h5", x=X, y=Y + 1, class_names=WORDS[:3])).labels == list(
        Y + 1
    )
    assert imported(ibc, write_h5("a.h5", x=X, y=Y, class_names=["a", "b", "a"])).labels == list(Y)


def test_scikit_learns_names_for_classes(ibc, write_h5):
    path = write_h5("a.h5", data=X, target=Y, target_names=np.bytes_(["a", "b", "c"]))
    assert imported(ibc, path).labels == ["abc"[label] for label in Y]


def test_bytes_of_labels_that_are_not_utf_8_are_escaped(ibc, write_h5):
    labels = np.array([word.encode("latin-1") for word in WORDS])
    escaped = [word.replace("é", "\\xE9") for word in WORDS]
    assert imported(ibc, write_h5("a.h5", x=X, y=labels)).labels == escaped


@pytest.mark.parametrize("seed", range(16))
def test_gzipped_chunks_of_any_shape_keep_their_values(ibc, seed):
    random = np.random.default_rng(seed)
    shape = (40, *random.integers(2, 9, random.integers(1, 4)))
    kind = ["u1", "<i2", ">i2", "<f2", ">f2", "<f4", ">f4", "<f8"][seed % 8]
    values = random.integers(200, size=shape).astype(kind)
    chunks = tuple(int(random.integers(1, min(length, 15) + 1)) for length in shape)
    chunks = (chunks[0], *shape[1:]) if seed > 7 else chunks
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("x", data=values, chunks=chunks, compression="gzip", shuffle=seed % 3)
    first, end = random.integers(10), random.integers(25, 41)
    found = imported(ibc, "a.h5", "--row-range", f"{first}:{end}").features
    assert np.array_equal(found, values[first:end])


def test_a_chunk_that_was_left_unpacked_is_read_and_a_damaged_one_is_refused(ibc):
    values = np.arange(240, dtype="f4").reshape(30, 8)
    with h5py.File("a.h5", "w") as file:
        x = file.create_dataset("x", data=values, chunks=(10, 8), compression="gzip")
        x.id.write_direct_chunk((10, 0), values[10:20].tobytes(), filter_mask=1)
    assert_same(imported(ibc, "a.h5").features, values)
    with h5py.File("b.h5", "w") as file:
        x = file.create_dataset("x", data=values, chunks=(10, 8), compression="gzip")
        packed = x.id.read_direct_chunk((20, 0))[1]
        x.id.write_direct_chunk((20, 0), packed[:-1] + bytes([packed[-1] ^ 1]))
    assert "damaged" in refused(ibc, "b.h5")
