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
        time.sleep(0.02)


class Slurm:
    def __init__(self, ibc):
        self.ibc = ibc

    def run(self, *command, **env):
        return self.ibc.run_other(*command, env={"IBC_PROGRAM": self.ibc.path, **env}).stdout

    def submit(self, script, *args, sbatch=(), **env):
        # One thread a rank: the nodes' CPUs are declared, not real.
        options = ["--parsable", "--cpus-per-task=1", *sbatch]
        return self.run("sbatch", *options, ROOT / "jobs" / script, *args, **env).strip()

    def wait_for_checkpoint(self, folders=1, inside=""):
        def holds_a_file(folder):
            return any(files for _, _, files in os.walk(folder / inside))

        wait_until(
            lambda: sum(map(holds_a_file, Path().glob("ibc-state-*"))) == folders, "a checkpoint"
        )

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
        """Waits for every job, sparing requeued ones their pause."""

        def empty():
            queue = self.run("squeue", "--noheader", "--array", "--format=%i %r").splitlines()
            for job, reason in (line.split(maxsplit=1) for line in queue):
                if reason == "BeginTime":
                    update = ["scontrol", "update", f"job={job}", "StartTime=now"]
                    self.ibc.run_other(*update, status=None)
            time.sleep(0.2)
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
