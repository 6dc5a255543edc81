"""Parquet as pyarrow writes it. tools/matrix conda has both pyarrow and a build with DuckDB."""

import io
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
from imported import imported, refused
from PIL import Image

pytestmark = pytest.mark.needs("DUCKDB")

X = np.random.default_rng(0).normal(size=(40, 8))
Y = (np.arange(40) % 2).tolist()
NUMBERS = {name: X[:, i].tolist() for i, name in enumerate("abcdefgh")}

WRITER = """
import pickle, sys, pyarrow as pa, pyarrow.parquet as pq
name, columns, types = pickle.load(sys.stdin.buffer)
arrays = {key: pa.array(values, eval(types.get(key, "None"))) for key, values in columns.items()}
pq.write_table(pa.table(arrays), name, row_group_size=16)
"""


def save(columns, name="data.parquet", **types):
    """pyarrow is in the Python on PATH, which need not be the tests' own."""
    if subprocess.run(["python3", "-c", "import pyarrow"], capture_output=True).returncode:
        pytest.skip("python3 has no pyarrow")
    subprocess.run(
        ["python3", "-c", WRITER], input=pickle.dumps((name, columns, types)), check=True
    )
    return name


def test_a_table_gives_the_values_of_a_brute_force(ibc):
    result = ibc.record("measure", save({**NUMBERS, "label": Y}, "it's [a] *.parquet"))
    assert [result["dimension"], result["margin"]] == pytest.approx([6.325953, 1.337531], abs=1e-6)


def test_single_precision_words_and_gaps(ibc):
    single = X[:, 0].astype(np.float32)
    columns = {"a": single.tolist(), "town": ["NA", "Oslo"] * 20, "b": [None, *X[1:, 1].tolist()]}
    name = save({**columns, "label": ["1.1", "1.10"] * 20}, a="pa.float32()")
    assert "--drop-missing" in refused(ibc, name, "--labels", "label")
    data = imported(ibc, name, "--labels", "label", "--drop-missing")
    expected = np.column_stack([single, np.eye(2)[Y], X[:, 1]])
    np.testing.assert_array_equal(data.features, expected[1:])
    assert data.labels == (["1.1", "1.10"] * 20)[1:]


@pytest.mark.parametrize("kind", ["pa.list_(pa.float32())", "pa.list_(pa.float32(), 8)"])
def test_a_column_of_embeddings(ibc, kind):
    rows = X.astype(np.float32)
    texts = [f"sentence number {row}" for row in range(40)]
    data = imported(ibc, save({"text": texts, "vector": rows.tolist(), "label": Y}, vector=kind))
    np.testing.assert_array_equal(data.features, rows)
    assert data.labels == Y


def test_embeddings_of_two_lengths_are_refused(ibc):
    assert "7 numbers" in refused(ibc, save({"vector": [*X[1:].tolist(), X[0, 1:].tolist()]}))


@pytest.mark.needs("PNG")
def test_a_column_of_encoded_images(ibc):
    pixels = np.random.default_rng(0).integers(0, 256, (40, 6, 5, 3), np.uint8)
    images = []
    for row, values in enumerate(pixels):
        Image.fromarray(values).save(file := io.BytesIO(), "png")
        images.append({"bytes": file.getvalue(), "path": f"{row}.png"})
    data = imported(ibc, save({"image": images, "label": Y}))
    np.testing.assert_array_equal(data.features, pixels)
    assert (data.labels, data.names) == (Y, [image["path"] for image in images])
    assert imported(ibc, "data.parquet", "--resize", 4).features.shape == (40, 4, 4, 3)


def test_a_truncated_file_is_refused(ibc):
    path = Path(save(NUMBERS))
    path.write_bytes(path.read_bytes()[:-20])
    assert "data.parquet: cannot be read as Parquet" in refused(ibc, path)
