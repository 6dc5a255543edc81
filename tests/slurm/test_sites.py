"""Settings that sites and users really have, and tasks that srun starts without MPI."""

import os
import pty
from pathlib import Path

import numpy as np
import pytest

ONE_NODE = ["--nodes=1", "--ntasks-per-node=2"]


@pytest.fixture
def data(write_h5):
    rows = np.random.default_rng(0).normal(size=(100, 3))
    return write_h5("data.h5", features=rows, labels=np.arange(100) % 2).name


def ranks_of(ibc, path):
    return [result["provenance"]["ranks"] for result in ibc.records("report", path)]


def test_a_job_needs_nothing_exported(slurm, ibc, root, data):
    # What a user would get from their login scripts or modules.
    settings = {name: value for name, value in ibc.environment().items() if "OMPI_" in name}
    settings |= {"SLURM_CONF": os.environ["SLURM_CONF"], "IBC_PROGRAM": ibc.path}
    settings |= {"IBC_JOBS": root / "jobs"}
    first, rest = (root / "jobs/measure.sbatch").read_text().split("set -euo pipefail", 1)
    exports = "".join(f"export {name}='{value}'\n" for name, value in settings.items())
    Path("mine.sbatch").write_text(f"{first}{exports}set -euo pipefail{rest}")
    options = [*ONE_NODE, "--export=NONE"]
    job = slurm.submit(Path("mine.sbatch").resolve(), data, "-o", "out.h5", sbatch=options)
    slurm.expect(job, "COMPLETED", restarts=0)
    assert ranks_of(ibc, "out.h5") == [2]


def test_filters_for_squeue_do_not_hide_the_job(slurm, data):
    filters = {"SQUEUE_PARTITION": "other", "SQUEUE_STATES": "PENDING"}
    job = slurm.submit("measure.sbatch", data, sbatch=ONE_NODE, **filters)
    assert "srun --mpi=pmix " in slurm.expect(job, "COMPLETED", restarts=0)


def test_the_sites_plug_in_stands(slurm, ibc, data):
    configuration = Path(os.environ["SLURM_CONF"])
    before = configuration.read_text()
    try:
        configuration.write_text(before + "MpiDefault=pmix\n")
        slurm.run("scontrol", "reconfigure")
        job = slurm.submit("measure.sbatch", data, "-o", "out.h5", sbatch=ONE_NODE)
        assert "--mpi" not in slurm.expect(job, "COMPLETED", restarts=0)
    finally:
        configuration.write_text(before)
        slurm.run("scontrol", "reconfigure")
    assert ranks_of(ibc, "out.h5") == [2]


@pytest.mark.parametrize(("plug_in", "env"), [("none", {}), ("pmix", {"IBC_USE_MPI": 0})])
def test_a_task_farm_runs(slurm, ibc, data, plug_in, env):
    script = f'"$IBC_PROGRAM" measure {data} --name "task $SLURM_PROCID" -o out.h5'
    slurm.run("srun", f"--mpi={plug_in}", "--ntasks=3", "sh", "-c", script, **env)
    assert ranks_of(ibc, "out.h5") == [1, 1, 1]
    assert sorted(os.listdir()) == [data, "out.h5"]


@pytest.mark.parametrize("plug_in", ["none", "pmix"])
def test_an_interactive_shell_runs_alone(slurm, ibc, data, plug_in):
    outer, inner = pty.openpty()
    # As with `srun --pty bash`, the tasks that have no terminal end at once.
    shell = ["bash", "-c", f"[ -t 0 ] || exit 0; '{ibc.path}' measure {data} -o out.h5; exit $?"]
    srun = ["srun", f"--mpi={plug_in}", "--ntasks=2", "--pty"]
    ibc.run_other(*srun, *shell, stdin=inner, stdout=inner)
    os.close(outer)
    os.close(inner)
    assert ranks_of(ibc, "out.h5") == [1]
