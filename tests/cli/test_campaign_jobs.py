"""Campaigns with data: shared searches, groups of ranks, failures, resuming and parts."""

import os
import shutil
import signal
import time
from pathlib import Path

import formulas
import h5py
import numpy as np
import pytest
from program import json_lines

CAMPAIGN = """
defaults: {error: 0.02}
tasks:
  - {name: a, data: 0.h5, models: {linear: 0.2}}
  - {name: given, rows: 1000, dimension: 5, radius: 10, margin: 1, classes: 3}
  - {name: by k, data: ./0.h5, sweep: {k: [3, 8], error: [0.1, 0.01]}}
  - {name: b, data: 1.h5, save-neighbors: yes}
  - {name: files, sweep: {data: [2.h5, 3.h5, 4.h5, 5.h5], noise: [0, 0.1]}}
  - {name: both, combine: [a, b]}
  - {name: mixed, combine: [given, "files[data=5.h5,noise=0]"]}
"""
TASK_COUNT = 17


def write_points(path, seed, rows=120, features=6):
    random = np.random.default_rng(seed)
    with h5py.File(path, "w") as file:
        file["features"] = random.normal(size=(rows, features)).astype("f4")
        file["labels"] = random.integers(0, 3, rows)


@pytest.fixture
def campaign():
    Path("in").mkdir()
    for seed in range(6):
        write_points(f"in/{seed}.h5", seed, rows=100 + 30 * seed)
    Path("in/c.yaml").write_text(CAMPAIGN)
    return "in/c.yaml"


def by_name(results):
    return {result["task"]: result for result in results}


def essence(results):
    return [{k: v for k, v in r.items() if k not in ("provenance", "timing")} for r in results]


def redone(results, marker):
    return {r["task"] for r in results if marker in r["provenance"]["command"]}


def test_results_are_those_of_measure(ibc, campaign):
    results = by_name(ibc.records("run", campaign, "-o", "out.h5"))
    name = "by k[k=3,error=0.1]"
    alone = ibc.record("measure", "in/0.h5", "-k", 3, "--error", 0.1, "--name", name)
    shared = {key: results[name][key] for key in alone}
    for key in ("dimension", "margin", "margin_rows", "log10_bits", "log10_bits_low", "k"):
        assert shared[key] == alone[key]
    assert results[name]["closest_pairs"] == alone["closest_pairs"]
    assert "closest_pairs" not in results["by k[k=3,error=0.01]"]
    assert results["a"]["timing"] == results[name]["timing"], "one search serves both"
    assert results["a"]["models"]["log10_bits"] == pytest.approx(
        [formulas.log10_bits(results["a"], error=0.2)]
    )
    both = results["both"]["log10_bits_lower"], results["both"]["log10_bits_upper"]
    assert both == pytest.approx(formulas.combination(results["a"], results["b"], "paper"))
    with h5py.File("out.h5") as file:
        assert file["tasks/b/neighbors"].shape == (130, 5)


def test_results_do_not_depend_on_the_ranks(ibc, campaign):
    expected = essence(ibc.records("run", campaign, "-o", "1.h5"))
    assert len(expected) == TASK_COUNT
    for ranks in (2, 3, 4):
        results = ibc.records("run", campaign, "-o", f"{ranks}.h5", ranks=ranks)
        assert essence(results) == expected
        assert essence(ibc.records("report", f"{ranks}.h5")) == expected
        assert by_name(results)["a"]["provenance"]["ranks"] == 1


def test_large_data_take_all_ranks_and_small_share_them(ibc, campaign):
    write_points("in/large.h5", 9, rows=600, features=500)
    Path(campaign).write_text("tasks: [{data: 0.h5}, {data: large.h5}, {data: 1.h5}]")
    results = ibc.records("run", campaign, ranks=4)
    assert [result["provenance"]["ranks"] for result in results] == [2, 4, 2]


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_failure_is_recorded_and_the_others_finish(ibc, campaign, ranks):
    Path("in/1.h5").write_bytes(Path("in/1.h5").read_bytes()[:3000])
    Path(campaign).write_text(CAMPAIGN.replace("[3, 8]", "[3, 800]"))
    message = ibc.fails("run", campaign, "-o", "out.h5", ranks=ranks)
    assert message.count(f"4 of {TASK_COUNT} tasks failed") == 1
    saved = ibc.records("report", "out.h5")
    failures = {r["task"]: r["failure"] for r in saved if "failure" in r}
    assert set(failures) == {"b", "both", "by k[k=800,error=0.1]", "by k[k=800,error=0.01]"}
    assert "1.h5" in failures["b"]
    assert "'b'" in failures["both"]
    assert len(saved) == TASK_COUNT

    write_points("in/1.h5", 1)
    again = ibc.records("run", campaign, "-o", "out.h5", "--resume", status=1)
    assert redone(again, "--resume") == set(failures)


def test_resume_repeats_only_what_changed(ibc, campaign):
    first = ibc.records("run", campaign, "-o", "out.h5")
    assert "--resume" in ibc.fails("run", campaign, "-o", "out.h5")
    shutil.copytree("in", "moved")
    again = ibc.records("run", "moved/c.yaml", "-o", "out.h5", "--resume", "--threads", 1)
    assert redone(again, "--resume") == set()
    assert essence(again) == essence(first)

    write_points("in/1.h5", 77, rows=130)
    Path(campaign).write_text(CAMPAIGN.replace("rows: 1000", "rows: 999").replace("3, 8", "3, 9"))
    again = ibc.records("run", campaign, "-o", "out.h5", "--resume", ranks=2)
    new_k = {"by k[k=9,error=0.1]", "by k[k=9,error=0.01]"}
    assert redone(again, "--resume") == {"b", "both", "given", "mixed", *new_k}


def test_parts_merge_to_the_whole(ibc, campaign):
    whole = ibc.records("run", campaign, "-o", "whole.h5")
    parts = [ibc.records("run", campaign, "--part", f"{i}/3", "-o", f"{i}.h5") for i in range(3)]
    assert sum(map(len, parts)) == TASK_COUNT
    assert min(map(len, parts)) >= 3
    ibc("merge", "0.h5", "1.h5", "2.h5", "-o", "all.h5")
    assert essence(ibc.records("report", "all.h5")) == essence(whole)
    incomplete = ibc("merge", "0.h5", "2.h5", "-o", "some.h5", status=None)
    assert "part 1" in incomplete.stdout + incomplete.stderr
    assert "0/4" in ibc.fails("run", campaign, "--part", "3/3", status=2)


def test_starting_from_an_earlier_measurement(ibc, campaign):
    earlier = ibc.record("measure", "in/0.h5", "--name", "old", "--error", 0.03, "-o", "in/old.h5")
    Path("in/0.h5").unlink()
    Path(campaign).write_text("""
defaults: {from: old.h5}
tasks:
  - {name: old}
  - {name: lax, from-task: old, error: 0.9, convention: script}
  - {name: wider, from-task: old, dimension: 9}
""")
    same, lax, wider = ibc.records("run", campaign)
    assert essence([same]) == essence([earlier])
    expected = formulas.log10_bits(earlier, error=0.9, convention="script")
    assert lax["log10_bits"] == pytest.approx(expected)
    assert wider["log10_bits"] == pytest.approx(formulas.log10_bits(earlier, dimension=9))
    assert "dimension_low" not in wider


def test_dry_run_plans_and_writes_nothing(ibc, campaign):
    summary, *searches = ibc.records(
        "run", campaign, "-o", "out.h5", "--dry-run", "--plan-ranks", 4
    )
    assert (summary["tasks"], summary["searches"], summary["groups_of_ranks"]) == (17, 10, 4)
    assert sorted(search["tasks_served"] for search in searches) == [1] * 9 + [5]
    assert not Path("out.h5").exists()

    seconds = [search["estimated_seconds"] for search in searches]
    assert summary["estimated_seconds"] > max(*seconds, sum(seconds) / 4)
    assert summary["memory_per_rank_bytes"] == max(s["memory_per_rank_bytes"] for s in searches)
    hours, minutes, _ = map(int, summary["sbatch_time"].split(":"))
    assert 3600 * hours + 60 * minutes > 300 + summary["estimated_seconds"]
    assert int(summary["sbatch_mem_per_rank"][:-1]) * 2**20 > summary["memory_per_rank_bytes"]


@pytest.mark.parametrize("form", [["--json"], []])
def test_a_reader_that_leaves_takes_no_result_with_it(ibc, campaign, form):
    reader, writer = os.pipe()
    os.close(reader)
    ibc("run", campaign, "-o", "out.h5", *form, stdout=writer)
    ibc("measure", "in/0.h5", "-o", "out.h5", *form, stdout=writer)
    os.close(writer)
    assert len(ibc.record("info", "out.h5")["tasks"]) == TASK_COUNT + 1


def test_a_bad_input_is_read_once_for_all_k(ibc):
    Path("c.yaml").write_text("tasks: [{data: once.csv, sweep: {k: [3, 4, 5]}}]")
    os.mkfifo("once.csv")  # a second reading would wait for ever
    ibc.spawn(["sh", "-c", r"printf 'x,label\n1,a\n2\n' >once.csv"])
    assert "3 of 3 tasks failed" in ibc.fails("run", "c.yaml", timeout=30)


def test_an_input_is_never_the_output(ibc, campaign):
    before = Path("in/2.h5").read_bytes()
    assert "2.h5" in ibc.fails("run", campaign, "-o", "in/2.h5", "--force", status=None)
    assert Path("in/2.h5").read_bytes() == before


@pytest.mark.heavy
@pytest.mark.parametrize("ranks", [None, 2])
def test_a_stopped_campaign_resumes_inside_its_searches(ibc, campaign, ranks):
    write_points("in/slow.h5", 9, rows=10000, features=64)
    Path(campaign).write_text("""
tasks:
  - {name: given, rows: 1000, dimension: 5, radius: 10, margin: 1, classes: 3}
  - {name: slow, data: slow.h5, sweep: {noise: [0.1, 0.2]}}
""")
    job = ["run", campaign, "-o", "out.h5", "--resume", "--checkpoint", "saved"]
    slowly = ["--kernel", "reference", "--search", "full", "--block-rows", 200, "--threads", 1]
    process = ibc.start(*job, *slowly, "--checkpoint-every", 0.01, ranks=ranks)
    deadline = time.monotonic() + 60
    while not list(Path().glob("saved/*/*.index")):
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.005)
    os.kill(max(ibc.rank_pids(process)), signal.SIGUSR1)
    assert "--resume" in ibc.finish(process, status=75).stderr
    assert list(by_name(ibc.records("report", "out.h5"))) == ["given"], "one rank stops them all"
    assert list(Path().glob("saved/*/*.index"))

    resumed = ibc(*job, "--json", ranks=ranks)
    assert essence(json_lines(resumed.stdout)) == essence(ibc.records("run", campaign))
    assert ranks or "resuming" in resumed.stderr
    assert not Path("saved").exists()
