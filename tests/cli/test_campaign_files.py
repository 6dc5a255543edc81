"""What a campaign file may say, and how its faults are reported before any work."""

import json
import random
from pathlib import Path

import formulas
import pytest
import yaml
from brute_force import blobs

TASK = "rows: 1000, dimension: 5, radius: 10, margin: 1, classes: 3"


def run(ibc, text, *args):
    Path("c.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return {result["task"]: result for result in ibc.records("run", "c.yaml", *args)}


def test_task_comes_before_command_line_before_defaults(ibc):
    text = f"""
defaults: {{error: 0.2, convention: script, k: 9, margin: evt, ways: 5}}
tasks:
  - {{name: plain, {TASK}}}
  - {{name: own, {TASK}, error: 0.3}}
  - {{name: unset, {TASK}, error: null}}
  - {{name: control, kind: control, rows: 10, dimension: 2, outputs: 1}}
  - {{name: both, combine: [plain, own]}}
"""
    results = run(ibc, text, "--error", 0.1)
    assert [results[name]["error"] for name in ("plain", "own", "unset")] == [0.1, 0.3, 0.01]
    assert results["control"]["margin"] == 0.001
    assert {result["convention"] for result in results.values()} == {"script"}
    lower, upper = formulas.combination(results["plain"], results["own"], "script")
    assert results["both"]["log10_bits_lower"] == pytest.approx(lower)
    assert results["both"]["log10_bits_upper"] == pytest.approx(upper)


def test_small_combinations_keep_the_bit_between_their_bounds(ibc):
    text = """
tasks:
  - {name: a, rows: 2, dimension: 1, radius: 1, margin: 5, classes: 2, error: 0.9}
  - {name: solved, rows: 1e9, dimension: 1, radius: 1, margin: 5, classes: 2}
  - combine: [a, a]
  - combine: [a, solved]
"""
    results = run(ibc, text)
    lower, upper = (10 ** results["a+a"][f"log10_bits_{end}"] for end in ("lower", "upper"))
    assert lower == pytest.approx(upper / 2 - 1)
    assert results["a+solved"]["log10_bits_upper"] is None


def test_sweeps_are_named_and_tidy(ibc):
    sweep = "{classes: '2:3', convention: [paper, script]}"
    results = run(ibc, f"tasks: [{{name: s, {TASK}, sweep: {sweep}}}]")
    points = [(c, name) for c in (2, 3) for name in ("paper", "script")]
    assert list(results) == [f"s[classes={c},convention={name}]" for c, name in points]
    for (classes, convention), result in zip(points, results.values()):
        assert result["sweep_of"] == "s"
        assert result["sweep"] == {"classes": classes, "convention": convention}
        expected = formulas.log10_bits(result, classes=classes, convention=convention)
        assert result["log10_bits"] == pytest.approx(expected)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_as_editors_save_it(ibc, encoding):
    text = f"""---
x-base: &base {{{TASK}}}
tasks:
  - name: 'données: <1>' # a comment
    rows: 1_000
    <<: *base
    classes: "4"
    models:
  -
...
""".replace("\n", "\r\n")
    (result,) = run(ibc, text.encode(encoding)).values()
    assert (result["task"], result["rows"], result["classes"]) == ("données: <1>", 1000, 4)


@pytest.mark.parametrize("seed", range(6))
def test_nested_merges_are_as_pyyaml_reads_them(ibc, seed):
    choose = random.Random(seed)
    keys = ["rows", "dimension", "radius", "margin", "classes"]
    lines = [f"x-0: &m0 {{{TASK}}}"]
    for i in range(1, 6):
        own = [f"{key}: {10 * i + j}" for j, key in enumerate(choose.sample(keys, 2))]
        merged = ", ".join(f"*m{j}" for j in choose.sample(range(i), min(i, 2)))
        lines.append(f"x-{i}: &m{i} {{{', '.join(choose.sample([*own, f'<<: [{merged}]'], 3))}}}")
    lines += ["tasks:", *(f"- {{<<: [*m{i}, *m{5 - i}], name: t{i}}}" for i in range(6))]
    results = run(ibc, "\n".join(lines))
    for task in yaml.safe_load("\n".join(lines))["tasks"]:
        assert [results[task["name"]][key] for key in keys] == [task[key] for key in keys]


def test_anchors_outlive_their_task_and_defaults_may_come_last(ibc):
    text = f"""
tasks:
  - &first {{name: a, {TASK}}}
  - {{name: b, {TASK}, error: &small 0.001}}
  - {{name: c, {TASK}}}
  - {{<<: *first, name: d, error: *small}}
defaults: {{error: 0.2}}
"""
    assert [result["error"] for result in run(ibc, text).values()] == [0.2, 0.001, 0.2, 0.001]


FAULTS = [
    ("{name: b, <<: *nowhere}", "no anchor &nowhere"),
    ("[" * 100 + "]" * 100, "nested over 64"),
    (f"{{name: b, {TASK}, eror: 0.1}}", "'eror'; did you mean 'error'?"),
    (f"{{name: b, {TASK}, sweep: {{train_error: [0]}}}}", "did you mean 'train-error'?"),
    (f"{{name: b, {TASK}, error: -1}}", "error"),
    (f"{{name: b, {TASK}, error: [0.1, 0.2]}}", "sweep"),
    (f"{{name: b, {TASK}, error: '1:2'}}", "sweep"),
    (f"{{name: b, {TASK}, rows: 5}}", "'rows' was already given"),
    (f"{{name: b, {TASK}, k: 5}}", "no 'data'"),
    (f"{{name: b, {TASK}, ways: 5}}", "'ways' has no part"),
    (f"{{name: b, {TASK}, output: x.h5}}", "whole job"),
    (f"{{name: b, {TASK}, models: {{big: 12}}}}", "'big'"),
    (f"{{name: b, {TASK}, sweep: {{rows: '1:1000', classes: '2:999'}}}}", "ibc calc"),
    (f"{{name: a, {TASK}}}", "'a' is already used on line 2"),
    (f"{{{TASK}}}", "needs a 'name'"),
    ("{name: b, rows: 10}", "classes"),
    ("{name: b, data: absent.h5}", "absent.h5"),
    ("{name: b, data: c.yaml, labels-file: absent.txt}", "absent.txt"),
    ("{name: b, data: c.yaml, rows: 5}", "'rows' is measured"),
    ("{name: b, from: absent.h5}", "absent.h5"),
    ("{name: b, combine: [a, nothing]}", "'nothing'"),
    ("{name: b, combine: [a]}", "two tasks"),
    ("{name: b, combine: [a, c]}\n  - {name: c, combine: [b, a]}", "cycle, 'b' -> 'c' -> 'b'"),
    ("{name: b, combine: [a, c]}\n  - {name: c, data: c.yaml, kind: control}", "'c' is not a"),
    ("&loop {name: b, <<: *loop}", "into itself"),
    ("name:\u00a0b", "no-break space"),
    ("{name: b]", "not valid YAML"),
]


@pytest.mark.parametrize(("task", "words"), FAULTS, ids=[words for _, words in FAULTS])
def test_faults_name_their_line_and_nothing_is_done(ibc, task, words):
    Path("c.yaml").write_text(f"tasks:\n  - {{name: a, {TASK}}}\n  - {task}\n")
    failed = ibc("run", "c.yaml", "-o", "out.h5", status=1)
    assert "c.yaml, line 3: " in failed.stderr
    assert words in failed.stderr
    assert failed.stdout == ""
    assert not Path("out.h5").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"", "has no tasks"),
        (b"task: []", "did you mean 'tasks'?"),
        (b"tasks: []\n# caf\xe9\n", "line 2: not YAML text"),
        (b"defaults: {k: 0}\ntasks: [{name: a}]", "line 1: "),
    ],
)
def test_faults_of_the_whole_file(ibc, text, words):
    Path("c.yaml").write_bytes(text)
    assert words in ibc.fails("run", "c.yaml")


def run_json(ibc, campaign, *arguments):
    Path("c.yaml").write_text(json.dumps(campaign))
    return ibc.records("run", "c.yaml", *arguments)


def test_a_task_is_named_as_measure_would_name_it(ibc, write_h5):
    x, y = blobs(1)
    files = [write_h5(f"layer.{i}.h5", features=x, labels=y).name for i in (1, 2)]
    names = [result["task"] for result in run_json(ibc, {"tasks": [{"data": f} for f in files]})]
    assert names == ["layer.1", "layer.2"]
    assert ibc.record("measure", files[0])["task"] == "layer.1"


def test_defaults_pass_over_kinds_that_cannot_use_them(ibc, write_h5):
    x, y = blobs(2)
    write_h5("labelled.h5", features=x, labels=y)
    write_h5("steps.h5", observations=x, actions=x[:, :2])
    defaults = {"audit": True, "standardize": True, "margin": "evt", "test": "labelled.h5"}
    tasks = [{"data": "labelled.h5"}, {"data": "steps.h5", "kind": "control"}]
    labelled, steps = run_json(ibc, {"defaults": defaults, "tasks": tasks})
    assert (labelled["margin_method"], labelled["test_rows"]) == ("evt", len(x))
    assert (
        steps["log10_bits"] == ibc.record("measure", "steps.h5", "--kind", "control")["log10_bits"]
    )


def test_other_rows_drop_what_was_measured_on_the_earlier_ones(ibc, write_h5):
    x, y = blobs(3)
    data = write_h5("a.h5", features=x, labels=y)
    earlier = ibc.record("measure", data, "--test", write_h5("t.h5", features=x + 1), "-o", "r.h5")
    (more,) = run_json(ibc, {"tasks": [{"name": "a", "from": "r.h5", "rows": 10**5}]})
    assert not {"wasserstein", "wasserstein_method", "distinct_rows"} & set(more)
    shape = [f"--{key}={earlier[key]}" for key in ("dimension", "radius", "margin", "classes")]
    expected = ibc.record("calc", "classification", "--rows", 10**5, *shape)
    assert more["log10_bits"] == expected["log10_bits"]
