"""The functions' results, and their keywords."""

import inspect
import json
import pickle
import re

import ibc
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

pytestmark = pytest.mark.filterwarnings("ignore::ibc.DataWarning")

MNIST = {"rows": 60000, "dimension": 14, "radius": 17.2, "margin": 2.4, "classes": 10}


@pytest.mark.parametrize("name", ["measure", "calc", "wasserstein", "generality"])
def test_keywords_are_the_commands_options(command, name):
    flags = re.findall(r"^ +(?:-\w, )?--?([a-z][\w-]*)", command(name, "--help").stdout, re.M)
    expected = {flag.replace("-", "_") for flag in flags} - {"help", "json", "format", "quiet"}
    function = getattr(ibc, name)
    assert len(expected) > 5
    assert expected <= set(inspect.signature(function).parameters)
    assert all(f"\n{keyword} : " in function.__doc__ for keyword in expected)


def test_the_version_is_the_projects(root):
    assert f'\nversion = "{ibc.__version__}"\n' in (root / "pyproject.toml").read_text()


def test_a_result_is_a_plain_value_that_shows_its_summary(blobs):
    result = ibc.measure(*blobs, name="<b>")
    assert repr(result).startswith("<b>: classification, 120 rows")
    assert result._repr_html_().startswith("<pre>&lt;b&gt;: classification")
    assert json.loads(json.dumps(result)) == result
    copy = pickle.loads(pickle.dumps(result))
    assert (copy, repr(copy)) == (result, repr(result))
    assert copy.per_row.equals(result.per_row)


def test_the_table_of_rows_is_that_of_the_file(blobs):
    x, y = blobs
    x[50], x[70] = x[2], x[4] + 1e-6
    frame = ibc.measure(x, y, per_row="rows.csv").per_row
    written = pd.read_csv("rows.csv", float_precision="round_trip").dropna(axis=1, how="all")
    assert (frame["duplicate_of"][50], frame["near_duplicate_of"][70]) == (2, 4)
    pd.testing.assert_frame_equal(frame[written.columns].astype(float), written.astype(float))
    with pytest.raises(ibc.Error, match="table of rows"):
        _ = ibc.measure(x, y, dry_run=True).per_row


def test_warnings_are_python_warnings(blobs):
    x, y = blobs
    x[1] = x[0]
    with pytest.warns(ibc.DataWarning) as caught:
        ibc.measure(x, y)
    (warning,) = [each for each in caught if each.message.code == "conflicts"]
    assert "rows 0 and 1 are equal" in str(warning.message)
    assert warning.filename == __file__


def test_calc_gives_one_result_or_a_grid(command):
    flags = [f"--{key}={value}" for key, value in MNIST.items()]
    assert ibc.calc("classification", **MNIST) == command.record("calc", "classification", *flags)
    grid = ibc.calc("classification", **MNIST, error=np.array([0.1, 0.01]))
    assert grid == command.records("calc", "classification", *flags, "--error=0.1,0.01")
    assert list(grid.to_frame()["error"]) == [0.1, 0.01]
    assert len(ibc.calc("classification", **MNIST, error=[0.1])) == 1


def test_results_are_saved_and_read(blobs):
    saved = [ibc.measure(*blobs, k=k, name=f"k{k}", output="results.h5") for k in (3, 4)]
    read = ibc.read_results("results.h5")
    assert read == saved
    assert read["k4"]["k"] == 4
    assert "k3" in repr(read) and "k4" in repr(read)


def test_wasserstein_is_the_best_assignment(blobs, write_h5):
    a, b = blobs[0][:60], blobs[0][60:]
    costs = cdist(a, b)
    expected = costs[linear_sum_assignment(costs)].mean()
    for pair in (
        (a, b),
        (write_h5("a.h5", features=a), b),
        (pd.DataFrame(a), np.asfortranarray(b)),
    ):
        assert ibc.wasserstein(*pair)["wasserstein"] == pytest.approx(expected, rel=1e-12)


def test_generality_takes_tables_of_any_form():
    """Scores of 1, 1, 0 at difficulties 1, 2, 4 enclose an area of 3."""
    wide = pd.DataFrame([[1, 1, 0], [1, 0, 0]], index=["big", "small"], columns=list("abc"))
    long = wide.stack().rename_axis(["model", "task"]).rename("score")
    levels = {"a": 1, "b": 2, "c": 4}
    long.to_csv("scores.csv")
    for scores in (wide, long, long.reset_index(), "scores.csv"):
        models = ibc.generality(scores, difficulty=levels, bootstrap=0)
        assert [(model["model"], model["capability"]) for model in models] == [
            ("big", 3),
            ("small", 1.5),
        ]
    assert ibc.generality(wide.to_numpy(), difficulty=[1, 2, 4])[0]["capability"] == 3
