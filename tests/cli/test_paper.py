"""The shipped campaigns, and the values that the paper prints."""

import shutil

import formulas
import pytest

CLASSIFICATION = {
    "MNIST": {"paper": 16.035737, "equation": 16.089992, "script": 16.171669},
    "SVHN": {"paper": 31.046729, "equation": 31.099861, "script": 31.083826},
    "CIFAR-10": {"paper": 32.522794, "equation": 32.574964, "script": 32.536270},
    "ImageNet": {"paper": 41.394638, "equation": 41.398727, "script": 41.554277},
}
OMNIGLOT = {"paper": 144.814990, "equation": 144.814990, "script": 145.252718}
CONTROL = {
    "Cartpole": 9.644899,
    "Figure 3c Cartpole[observations=3]": 25.165512,
    "Figure 3c Cartpole[observations=5]": 40.074543,
    "Reacher": 25.464513,
    "Hopper": 58.881556,
    "Half-Cheetah": 66.235124,
}
TABLE_7 = {
    "MNIST": (1e16, [0.705, 0.817, 0.907, 1.020, 1.094]),
    "SVHN": (1e31, [1.049, 1.075, 1.077, 1.114]),
    "CIFAR-10": (1e32, [2.704, 3.010, 3.195, 3.453, 3.513]),
    "ImageNet": (1e41, [2.290, 2.348, 2.362, 2.363, 2.368, 2.449, 2.461]),
}
TABLE_5 = {
    "MNIST+MNIST": (1.738e26, 3.476e26),
    "MNIST+SVHN": (5.852e39, 4.788e45),
    "MNIST+CIFAR-10": (2.841e42, 8.355e44),
    "SVHN+SVHN": (3.872e54, 7.744e54),
    "SVHN+CIFAR-10": (4.019e50, 4.388e61),
    "CIFAR-10+CIFAR-10": (1.735e55, 3.470e55),
}


def run(ibc, *args):
    return {result["task"]: result for result in ibc.records("run", *args)}


def bounds(result):
    return result["log10_bits_lower"], result["log10_bits_upper"]


@pytest.mark.parametrize("convention", ["paper", "equation", "script"])
def test_figure_2_and_combinations_in_each_convention(ibc, root, convention):
    results = run(ibc, root / "inputs/paper.yaml", "--convention", convention)
    expected = {name: values[convention] for name, values in CLASSIFICATION.items()}
    expected |= CONTROL | {"Omniglot": OMNIGLOT[convention]}
    assert {name: results[name]["log10_bits"] for name in expected} == pytest.approx(
        expected, abs=1e-6
    )
    for name in TABLE_5:
        members = [results[member] for member in name.split("+")]
        assert bounds(results[name]) == pytest.approx(formulas.combination(*members, convention))


def test_tables_5_and_7(ibc, root):
    results = run(ibc, root / "inputs/paper.yaml")
    for name, (unit, printed) in TABLE_7.items():
        models = results[name]["models"]
        ours = [round(10**bits / unit, 3) for bits in models["log10_bits"]]
        assert ours == pytest.approx(printed, abs=0.00101)
    for name, expected in TABLE_5.items():
        assert [float(f"{10**bound:.3e}") for bound in bounds(results[name])] == list(expected)


def test_examples_run_as_their_comments_say(ibc, root):
    assert len(run(ibc, root / "inputs/kinds.yaml")) == 5
    for name in ("measured.yaml", "what-if.yaml"):
        shutil.copy(root / "inputs" / name, ".")
    ibc("generate", "sphere", "--rows", 2000, "--dimension", 5, "-o", "sphere.h5")
    ibc("generate", "cube", "--rows", 2000, "--dimension", 8, "-o", "cube.h5")
    measured = run(ibc, "measured.yaml", "-o", "measured.h5")
    assert len(measured) == 14
    stricter = run(ibc, "what-if.yaml")["stricter"]
    assert stricter["log10_bits"] == measured["sphere by k[k=5,error=0.001]"]["log10_bits"]
