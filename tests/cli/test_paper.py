"""The shipped campaigns, against Boopathy et al., "Model-agnostic Measure of Generalization
Difficulty" (ICML 2023).

PRINTED_* values are copied from the paper. COMPUTED_* values were worked out from its formulas and
the parameters of inputs/paper.yaml in 40-digit arithmetic, without ibc.
"""

import shutil

import formulas
import pytest

COMPUTED_CLASSIFICATION = {
    "MNIST": {"paper": 16.035737, "equation": 16.089992, "script": 16.171669},
    "SVHN": {"paper": 31.046729, "equation": 31.099861, "script": 31.083826},
    "CIFAR-10": {"paper": 32.522794, "equation": 32.574964, "script": 32.536270},
    "ImageNet": {"paper": 41.394638, "equation": 41.398727, "script": 41.554277},
}
COMPUTED_OMNIGLOT = {"paper": 144.814990, "equation": 144.814990, "script": 145.252718}
COMPUTED_CONTROL = {
    "Cartpole": 9.644899,
    "Figure 3c Cartpole[observations=3]": 25.165512,
    "Figure 3c Cartpole[observations=5]": 40.074543,
    "Reacher": 25.464513,
    "Hopper": 58.881556,
    "Half-Cheetah": 66.235124,
}

PRINTED_DIFFICULTIES = {
    "MNIST": "1.09e16",
    "SVHN": "1e31",
    "CIFAR-10": "3e32",
    "ImageNet": "2.48e41",
}
# The paper's lower bound for MNIST+MNIST is 1e26, where its own formula gives 1.74e26.
PRINTED_TABLE_5 = {
    "MNIST+MNIST": (None, "3e26"),
    "MNIST+SVHN": ("6e39", "5e45"),
    "MNIST+CIFAR-10": ("3e42", "8e44"),
    "SVHN+SVHN": ("4e54", "8e54"),
    "SVHN+CIFAR-10": ("4e50", "4e61"),
    "CIFAR-10+CIFAR-10": ("2e55", "3e55"),
}
# The least and the most bits of a model. ImageNet's linear model is left out: see docs/paper.md.
PRINTED_TABLE_7 = {
    "MNIST": (0.705e16, 1.094e16),
    "SVHN": (0.870e31, 1.114e31),
    "CIFAR-10": (2.250e32, 3.513e32),
    "ImageNet": (2.261e41, 2.461e41),
}
TEST_SET_ROWS = {"MNIST": 10000, "SVHN": 26032, "CIFAR-10": 10000, "ImageNet": 50000}


def run(ibc, *args):
    return {result["task"]: result for result in ibc.records("run", *args)}


def bounds(result):
    return result["log10_bits_lower"], result["log10_bits_upper"]


@pytest.mark.parametrize("convention", ["paper", "equation", "script"])
def test_figure_2_and_combinations_in_each_convention(ibc, root, convention):
    results = run(ibc, root / "inputs/paper.yaml", "--convention", convention)
    expected = {name: values[convention] for name, values in COMPUTED_CLASSIFICATION.items()}
    expected |= COMPUTED_CONTROL | {"Omniglot": COMPUTED_OMNIGLOT[convention]}
    assert {name: results[name]["log10_bits"] for name in expected} == pytest.approx(
        expected, abs=1e-6
    )
    for name in PRINTED_TABLE_5:
        members = [results[member] for member in name.split("+")]
        assert bounds(results[name]) == pytest.approx(formulas.combination(*members, convention))


def rounds_to(log10_bits, printed):
    digits = len(printed.split("e")[0].replace(".", ""))
    return float(f"{10**log10_bits:.{digits - 1}e}") == float(printed)


def test_difficulties_and_table_5_round_to_the_printed_values(ibc, root):
    results = run(ibc, root / "inputs/paper.yaml")
    for name, printed in PRINTED_DIFFICULTIES.items():
        assert rounds_to(results[name]["log10_bits"], printed), name
    assert round(results["Omniglot"]["log10_bits"]) == 145
    for name, pair in PRINTED_TABLE_5.items():
        for bound, printed in zip(bounds(results[name]), pair):
            assert printed is None or rounds_to(bound, printed), name


def test_table_7_lies_between_guessing_and_one_mistake(ibc, root):
    """The paper prints no test errors, and those of inputs/paper.yaml were chosen to give its bits,
    so they cannot confirm them. But any model errs less than a guess, and on at least one row."""
    results = run(ibc, root / "inputs/paper.yaml")
    for name, (least, most) in PRINTED_TABLE_7.items():
        task = results[name]
        given = [
            f"--{key}={task[key]}" for key in ("rows", "dimension", "radius", "margin", "classes")
        ]
        errors = f"{1 - 1 / task['classes']},{1 / TEST_SET_ROWS[name]}"
        guess, best = ibc.records("calc", "classification", *given, "--error", errors)
        assert 10 ** guess["log10_bits"] < least < most < 10 ** best["log10_bits"]


def test_a_model_gets_the_difficulty_at_its_own_error(ibc, root):
    results = run(ibc, root / "inputs/paper.yaml")
    for name in PRINTED_TABLE_7:
        models = results[name]["models"]
        expected = [formulas.log10_bits(results[name], error=error) for error in models["error"]]
        assert models["log10_bits"] == pytest.approx(expected, abs=1e-9)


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
