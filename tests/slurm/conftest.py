"""Drives the private cluster of tools/with-slurm, and never any other."""

import os
import signal
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from program import ROOT, TIMEOUT_SECONDS


def logs():
    return "\n".join(f"== {path}\n{path.read_text()}" for path in sorted(Path().glob("*.out")))


def wait_until(condition, what):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}\n{logs()}"
        time.sleep(0.1)


class Slurm:
    def __init__(self, ibc):
        self.ibc = ibc

    def run(self, *command, **env):
        env = {"IBC_PROGRAM": self.ibc.path, "OMPI_MCA_btl": "self,vader,tcp", **env}
        return self.ibc.run_other(*command, env=env).stdout

    def submit(self, script, *args, sbatch=(), **env):
        # One thread a rank: the nodes' CPUs are declared, not real.
        options = ["--parsable", "--cpus-per-task=1", *sbatch]
        return self.run("sbatch", *options, ROOT / "jobs" / script, *args, **env).strip()

    def wait_for_checkpoint(self, jobs=1):
        def has_snapshot(folder):
            return any(name.endswith(".index") for *_, names in os.walk(folder) for name in names)

        def saved():
            assert self.run("squeue", "--noheader"), f"the job ended first\n{logs()}"
            return sum(map(has_snapshot, Path().glob("ibc-state-*"))) == jobs

        wait_until(saved, "a checkpoint")

    def warn(self, *jobs):
        """Sends the time limit's signal, holding the ranks so that they cannot finish first."""
        ranks = self.ibc.rank_pids(SimpleNamespace(pid=1))
        assert ranks, logs()
        for pid in ranks:
            os.kill(pid, signal.SIGSTOP)
        self.run("scancel", "--batch", "--signal=USR1", *jobs)
        wait_until(lambda: logs().count("the time limit is near") == len(jobs), "the warning")
        time.sleep(0.5)
        for pid in ranks:
            os.kill(pid, signal.SIGCONT)

    def drain(self):
        """Waits for every job, cutting short a requeued one's pause."""
        hurried = set()

        def empty():
            queue = self.run("squeue", "--noheader", "--array", "--format=%i %T %r").splitlines()
            for job, state in (line.split(maxsplit=1) for line in queue):
                if state == "PENDING BeginTime" and job not in hurried:
                    # Nodes refuse a job in the same second in which they revoked it.
                    self.run("scontrol", "update", f"job={job}", "StartTime=now+2")
                    hurried.add(job)
            return not queue

        wait_until(empty, "the queue to empty")

    def expect(self, job, state, restarts):
        self.drain()
        words = self.run("scontrol", "--oneliner", "show", "job", job).split()
        found = dict(word.split("=", 1) for word in words if "=" in word)
        assert (found["JobState"], int(found["Restarts"])) == (state, restarts), logs()
        return Path(found["StdOut"]).read_text()


@pytest.fixture
def slurm(ibc):
    if "IBC_PRIVATE_SLURM" not in os.environ:
        pytest.skip("run this through tools/with-slurm")
    cluster = Slurm(ibc)
    yield cluster
    cluster.run("scancel", "--partition=main")
    cluster.drain()
