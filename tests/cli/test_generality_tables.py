"""The tables that `ibc generality` reads, and those it refuses."""

import math
from pathlib import Path

import pytest

DIFFICULTIES = "Task,Difficulty\nb,4\nunused,9\na,2\n"
LONG = "model,task,score\nx,a,1\nx,b,0.5\ny,a,0.25\ny,b,0\n"

SAME_SCORES = {
    "long": (LONG,),
    "any order and case": ("SCORE,note,Task,Model\n0,n,b,y\n1,n,a,x\n.25,n,a,y\n.5,n,b,x\n",),
    "marked cells": ("model,task,score\nx,a,100%\nx,b,0.5\ny,a,25%\ny,b,0%\n",),
    "marked column": ("model,task,Score (%)\nx,a,100\nx,b,50%\ny,a,25\ny,b,0\n",),
    "flag": ("model,a,b\nx,100,50\ny,25,0\n", "--percent"),
    "overridden column": ("model,task,score,difficulty\nx,a,1,7\nx,b,.5,8\ny,a,.25,7\ny,b,0,8\n",),
    "wide": ("model,a,b\nx,1,0.5\ny,0.25,0\n",),
    "tasks in capitals": ("MODEL,A,B\nx,1,0.5\ny,0.25,0\n",),
    "wide with marks": ("System,a (%),b [%]\nx,100,50\ny,25,0\n",),
    "pandas pivot": (",a,b\nx,1,0.5\ny,0.25,0\n",),
    "pandas index": (",name,a,b\n0,x,1,0.5\n1,y,0.25,0\n",),
    "spreadsheet": ("\ufeffScores\r\n\r\nModel;a;b\r\nx;1;0,5\r\ny;0,25;0\r\n",),
    "tasks in rows": ("task,kind,x,y\na,easy,1,0.25\nb,hard,0.5,0\nAverage,all,0.75,0.125\n",),
    "leaderboard": (
        "Rank,Model,Licence,Params (B),Average ⬆️,a,b\n1,x,MIT,70,75,100,50\n2,y,GPL,7,12.5,25,0\n",
        "--percent",
        "--exclude",
        "Params (B)",
    ),
    "excluded tasks": (LONG + "x,toy1,7\ny,toy2,none\n", "--exclude", "toy*"),
    "weight 0": ("model,a,b,c\nweight,2,2,0\nx,1,0.5,1\ny,0.25,0,\n",),
}


@pytest.mark.parametrize("case", SAME_SCORES)
def test_every_layout_gives_the_same_curves(ibc, case):
    text, *args = SAME_SCORES[case]
    Path("s.csv").write_bytes(text.encode())
    Path("d.csv").write_text(DIFFICULTIES)
    records = ibc.records("generality", "s.csv", "--difficulty", "d.csv", *args)
    assert [(r["model"], r["curve"], r["mean_score"], r["missing_tasks"]) for r in records] == [
        ("x", {"difficulty": [2, 4], "score": [1, 0.5]}, 0.75, 0),
        ("y", {"difficulty": [2, 4], "score": [0.25, 0]}, 0.125, 0),
    ]


def test_a_named_encoding_serves_scores_and_difficulties(ibc):
    Path("s.csv").write_text("model,čtení,psaní\nžák,1,0.5\n", "cp1250")
    Path("d.csv").write_text("task,difficulty\nčtení,2\npsaní,4\n", "cp1250")
    (record,) = ibc.records("generality", "s.csv", "--difficulty", "d.csv", "--encoding", "cp1250")
    assert (record["model"], record["curve"]["difficulty"]) == ("žák", [2, 4])


def test_columns_left_out_are_named(ibc):
    text, *args = SAME_SCORES["leaderboard"]
    Path("s.csv").write_bytes(text.encode())
    record = ibc.records("generality", "s.csv", *args)[0]
    assert all(name in str(record["warnings"]) for name in ("Rank", "Licence", "Average"))


@pytest.mark.parametrize(
    "text",
    [
        "model,a,b\nx,1,0.5\nDifficulty,2,4\nWeight,1,3\nSamples,10,90\n",
        "task,samples,x,weight,difficulty\na,10,1,25%,2\nb,90,0.5,75%,4\n",
    ],
)
def test_facts_of_tasks_in_wide_tables(ibc, text):
    Path("s.csv").write_text(text)
    record = ibc.record("generality", "s.csv")
    assert (record["capability"], record["mean_score"]) == (3.5, 0.625)
    assert record["bound_these_tasks"] / record["bound_new_tasks"] == pytest.approx(50**-0.5)


def test_without_difficulties_there_are_mean_scores(ibc):
    Path("s.csv").write_text(LONG)
    record = ibc.records("generality", "s.csv")[0]
    assert record["mean_score"] == 0.75
    assert not {"capability", "curve", "bound_these_tasks"} & set(record)
    assert 'no difficulty for "a", "b"' in record["warnings"][0]


def test_difficulties_from_results_and_from_their_report(ibc):
    Path("c.yaml").write_text(
        "tasks:\n"
        "  - {name: a, rows: 1e9, dimension: 1, radius: 1, margin: 1, classes: 2}\n"
        "  - {name: b, kind: control, rows: 10000, dimension: 2, outputs: 1, models: {m: 0.1}}\n"
    )
    ibc("run", "c.yaml", "-o", "r.h5")
    Path("r.csv").write_text(ibc("report", "r.h5", "--format", "csv").stdout)
    Path("s.csv").write_text(LONG)
    for source in ("r.h5", "r.csv"):
        record = ibc.records("generality", "s.csv", "--difficulty", source)[0]
        assert record["curve"]["difficulty"] == pytest.approx([0, 9.644899], abs=1e-6)
        assert 'under one bit: "a"' in record["warnings"][0]
    Path("s.csv").write_text(LONG + "x,new,1\n")
    assert '"new"' in ibc.fails("generality", "s.csv", "--difficulty", "r.h5")


FULL = "model,task,score,difficulty,weight,samples\nx,a,1,1,1,1\n"
REFUSED = {
    "above 1": (LONG + "z,a,85\n", "line 6", '"85"', "--percent"),
    "below 0": (LONG + "z,a,-0.1\n", "line 6", '"-0.1"'),
    "above 100%": (LONG + "z,a,101%\n", "line 6", '"101%"'),
    "text": (LONG + "z,a,good\n", "line 6", '"good"'),
    "infinity": (LONG + "z,a,inf\n", "line 6"),
    "no name": (LONG + ",a,1\n", "line 6", '"model"'),
    "repeated": (LONG + "x,b,1\n", "line 6", "line 3", '"x"', '"b"'),
    "two difficulties": (FULL + "y,a,1,2,1,1\n", "line 3", "line 2", '"a"'),
    "negative difficulty": (FULL + "x,b,1,-2,1,1\n", "line 3", '"difficulty"'),
    "no difficulty": (FULL + "x,b,1,,1,1\n", "no difficulty", '"b"'),
    "no weight": (FULL + "x,b,1,1,,1\n", "no weight", '"b"'),
    "negative weight": (FULL + "x,b,1,1,-1,1\n", "line 3", '"weight"'),
    "no items": (FULL + "x,b,1,1,1,0\n", "line 3", '"samples"'),
    "no score column": ("model,task,accuracy\nx,a,1\n", '"score"', '"accuracy"'),
    "no task column": ("model,dataset,score\nx,a,1\n", '"task"', '"dataset"'),
    "two score columns": ("model,task,score,Score\nx,a,1,1\n", "columns 3 and 4"),
    "no header": ("x,0.5,0.25\ny,1,0\n", '"model"'),
    "header alone": ("model,task,score\n", "no scores"),
    "empty": ("",),
    "wide, out of range": ("model,a,size\nx,1,70\n", "line 2", '"size"', "--exclude"),
    "wide, text first": ("model,a,b\nx,1,oops\ny,1,0\n", "line 2", '"b"'),
    "wide, text later": ("model,a,b\nx,1,0\ny,1,oops\n", "line 3", '"oops"'),
    "wide, no heading": ("model,a,,b\nx,1,,0\ny,1,1,0\n", "line 3", "no heading"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals_name_the_place(ibc, case):
    text, *parts = REFUSED[case]
    Path("s.csv").write_text(text)
    message = ibc.fails("generality", "s.csv", "-o", "r.h5")
    assert all(part in message for part in ["s.csv", *parts]), message
    assert not Path("r.h5").exists()


def test_faults_in_the_difficulties_and_the_options(ibc):
    Path("s.csv").write_text(LONG)
    for text, part in [
        ("task,difficulty\na,1\n", '"b"'),
        ("task,level\na,1\nb,2\n", '"level"'),
        ("task,difficulty\na,1\nb,2\na,3\n", "line 4"),
    ]:
        Path("d.csv").write_text(text)
        message = ibc.fails("generality", "s.csv", "--difficulty", "d.csv")
        assert "d.csv" in message and part in message
    assert "none.csv" in ibc.fails("generality", "s.csv", "--difficulty", "none.csv")
    assert '"zzz"' in ibc.fails("generality", "s.csv", "--exclude", "zzz")
    assert "--bins" in ibc.fails("generality", "s.csv", "--bins", 0, status=2)


TWO_NAMES = {
    "wide": ("Architecture,Weights,a,b\nnet,v1,1,0.5\nnet,v2,0.25,0\n",),
    "any headings": ("Rank,arch,tag,a,b\n1,net,v1,1,0.5\n2,net,v2,0.25,0\n",),
    "apart": ("model,licence,a,b,pretrained\nnet,MIT,1,0.5,v1\nnet,MIT,0.25,0,v2\n",),
    "long": (
        "architecture,weights,task,score\nnet,v1,a,1\nnet,v1,b,.5\nnet,v2,a,.25\nnet,v2,b,0\n",
    ),
    "chosen": (
        "model,owner,run,a,b\nnet,us,v1,1,0.5\nnet,us,v2,0.25,0\n",
        "--name-columns",
        "Model, run",
    ),
}


@pytest.mark.parametrize("case", TWO_NAMES)
def test_two_columns_may_name_a_model(ibc, case):
    text, *args = TWO_NAMES[case]
    Path("s.csv").write_text(text)
    records = ibc.records("generality", "s.csv", *args)
    assert [(r["model"], r["mean_score"], r["missing_tasks"]) for r in records] == [
        ("net (v1)", 0.75, 0),
        ("net (v2)", 0.125, 0),
    ]
    assert ("joined-names" in records[0]["warning_codes"]) == (not args)
    assert "has no column" in ibc.fails("generality", "s.csv", "--name-columns", "nothing")


COUNTS = {
    "commas": 'model,a,b\nsamples,"1,000","12,500"\nx,0.5,0.25\n',
    "tabs": "model\ta (%)\tb (%)\nsamples\t1,000\t12,500\nx\t50\t25\n",
    "points": "model;a;b\nsamples;1.000;12.500\nx;0,5;0,25\n",
    "spaces": "model;a;b\nsamples;1 000;12\u00a0500\nx;50\u00a0%;25\u202f%\n",
    "long": 'model,task,score,samples\nx,a,0.5,"1,000"\nx,b,0.25,"12,500"\n',
    "unused": 'model,Params,a,b\nsamples,,1000,12500\nx,"1,000",0.5,0.25\n',
}


@pytest.mark.parametrize("case", COUNTS)
def test_counts_may_have_their_thousands_set_off(ibc, case):
    Path("s.csv").write_text(COUNTS[case])
    options = {"unused": ["--exclude", "Params"], "tabs": ["--decimal", "point"]}.get(case, [])
    record = ibc.record("generality", "s.csv", *options)
    assert record["mean_score"] == 0.375
    hoeffding = math.sqrt(math.log(2 / 0.05) * (1 / 1000 + 1 / 12500) / 8)
    assert record["bound_these_tasks"] == pytest.approx(hoeffding)


def test_a_no_break_space_is_a_space(ibc):
    scores = "model_name,task,Score (%)\nbig_net,task_a,100_%\nbig net,task b,50\n"
    Path("s.csv").write_text(scores.replace("_", "\u00a0").replace(" (", "\u00a0("))
    Path("d.csv").write_text("task,difficulty\ntask a,2\ntask\u00a0b,4\n")
    record = ibc.record("generality", "s.csv", "--difficulty", "d.csv")
    assert record["model"] == "big net"
    assert record["curve"] == {"difficulty": [2, 4], "score": [1, 0.5]}
