"""How the program finds out who started it, and whether to join others through MPI."""

import os
import shlex
from pathlib import Path

import numpy as np
import pytest

BROKEN_MPI = {"OMPI_MCA_pml": "absent"}


@pytest.fixture
def data(write_h5):
    rows = np.random.default_rng(0).normal(size=(40, 3))
    return write_h5("data.h5", features=rows, labels=np.arange(40) % 2).name


def test_under_mpirun_everything_is_said_once(ibc, data):
    assert len(ibc.records("info", ranks=3)) == 1
    assert len(ibc.records("measure", data, ranks=3)) == 1
    assert ibc.fails("measure", data, "--jsno", ranks=3, status=2).count("did you mean") == 1
    assert ibc.fails("report", "absent.h5", ranks=3).count("absent.h5") == 1


def test_a_script_on_each_rank_gets_its_own_answer(ibc):
    script = shlex.join(ibc.command("--version")) + "; true"
    done = ibc.finish(ibc.spawn([ibc.mpiexec, "-n", "2", "sh", "-c", script]))
    assert len(done.stdout.splitlines()) == 2


def test_mpi_is_started_only_under_a_launcher_or_on_request(ibc, data):
    ibc("measure", data, env=BROKEN_MPI)
    step = {"SLURM_STEP_NUM_TASKS": 1, "SLURM_STEP_ID": 0, "SLURM_JOB_ID": 7, "SLURM_PROCID": 0}
    ibc("measure", data, env=BROKEN_MPI | step)
    assert ibc("measure", data, env=BROKEN_MPI | {"IBC_USE_MPI": 1}, status=None).returncode != 0


def test_the_sites_choice_of_transport_stands(ibc, data):
    Path("site.conf").write_text("pml = absent\n")
    site = {"OMPI_MCA_pml": None, "OMPI_MCA_mca_base_param_files": Path("site.conf").resolve()}
    assert ibc("measure", data, ranks=1, env=site, status=None).returncode != 0


def test_ranks_with_different_jobs_are_refused_unless_they_run_apart(ibc, data):
    script = shlex.join(ibc.command("measure", data)) + ' -o "out$OMPI_COMM_WORLD_RANK.h5"; exit $?'
    farm = [ibc.mpiexec, "-n", 2, "sh", "-c", script]
    assert "IBC_USE_MPI=0" in ibc.run_other(*farm, status=2).stderr
    assert os.listdir() == [data]
    ibc.run_other(*farm, env={"IBC_USE_MPI": 0})
    assert sorted(os.listdir()) == [data, "out0.h5", "out1.h5"]


def test_a_slurm_task_does_not_repeat_what_another_is_doing(ibc, data):
    def task(number, **more):
        return {"SLURM_STEP_NUM_TASKS": 4, "SLURM_PROCID": number, **more}

    os.mkfifo("slow.csv")
    first = ibc.start("measure", "slow.csv", env=task(0))
    with open("slow.csv", "w") as pipe:
        message = ibc.fails("measure", "slow.csv", env=task(1), status=2)
        assert all(words in message for words in ("4 tasks", "--mpi=pmix", "IBC_USE_MPI=0"))
        ibc("measure", data, env=task(2))
        pipe.write("x,label\n" + "".join(f"{i * i},{'ab'[i % 2]}\n" for i in range(40)))
    ibc.finish(first)
    assert sorted(os.listdir()) == [data, "slow.csv"]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
@pytest.mark.parametrize("binding", [{"OMP_PLACES": "threads"}, {"OMP_PROC_BIND": "spread"}])
def test_bound_threads_use_every_core_without_a_warning(ibc, data, binding):
    unset = {"OMP_NUM_THREADS": None}
    free = ibc.record("measure", data, env=unset)["provenance"]["threads"]
    assert ibc.record("measure", data, env=unset | binding)["provenance"]["threads"] == free
    assert "core" not in ibc("measure", data, "--threads", 2, env=binding).stderr
