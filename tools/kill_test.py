"""Kills a rank of a checkpointing measurement at seeded random moments, resumes the same command on
a random number of ranks each time, and checks that every finished run gives the undisturbed result.

Checkpoints are written after every pair of blocks, so many kills land in the middle of a write.
"""

import argparse
import contextlib
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import h5py

ROOT = Path(__file__).resolve().parents[1]
HANG_SECONDS = 120
SEARCHES = ("full", "screened")


def mpi_environment(session: Path) -> dict[str, str]:
    lines = (ROOT / "tests/mpi.env").read_text().splitlines()
    settings = dict(line.split("=", 1) for line in lines if line and not line.startswith("#"))
    # Killed ranks leave their shared memory behind, so it goes where it is removed afterwards.
    folders = ("OMPI_MCA_orte_tmpdir_base", "OMPI_MCA_btl_vader_backing_directory")
    return {**os.environ, **settings, **dict.fromkeys(folders, str(session))}


def children_of(pid: int) -> list[int]:
    children = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == pid:
                children.append(int(stat.parent.name))
    return children


class Trial:
    def __init__(self, args: argparse.Namespace, work: Path) -> None:
        self.ibc, self.work = str(args.ibc.resolve()), work
        self.random = random.Random(args.seed)
        self.checkpoint = work / "checkpoint"
        self.counts = dict.fromkeys(("kills", "kills_mid_write", "finished", "resumed"), 0)
        shape = ["--rows", str(args.rows), "--features", "64", "--element", "uint8"]
        self.finish(self.start([self.ibc, "generate", "gaussian", *shape, "-o", "data.h5"]))
        self.measure = [self.ibc, "measure", "data.h5", "--save-neighbors", "--json", "--force"]
        self.measure += ["-o", "results.h5", "--threads", "1"]
        self.expected = self.outcome(self.finish(self.start(self.measure)))
        self.measure += ["--checkpoint", str(self.checkpoint), "--checkpoint-every", "1e-6"]
        self.measure += ["--block-rows", str(args.rows // 12)]

    def start(self, command: list[str]) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            command,
            cwd=self.work,
            env=mpi_environment(self.work),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def finish(self, process: "subprocess.Popen[str]", killed: bool = False) -> str:
        try:
            stdout, stderr = process.communicate(timeout=HANG_SECONDS)
        except subprocess.TimeoutExpired:
            process.terminate()
            sys.exit("the job hung")
        if "damaged" in stderr or (process.returncode != 0 and not killed):
            sys.exit(f"the job ended with status {process.returncode}:\n{stderr}")
        return stdout

    def outcome(self, stdout: str) -> dict[str, Any]:
        record: dict[str, Any] = json.loads(stdout)
        self.counts["resumed"] += "resumed_share" in record.pop("provenance")
        del record["timing"]
        with h5py.File(self.work / "results.h5") as file:
            for name in ("neighbors", "distances"):
                record[name] = file[f"tasks/data/{name}"][...].tobytes()
        return record

    def launch(self) -> "subprocess.Popen[str]":
        launcher = [os.environ.get("IBC_MPIEXEC", "mpirun"), "-n", str(self.random.randint(1, 4))]
        return self.start([*launcher, *self.measure, "--search", self.random.choice(SEARCHES)])

    def changed_at(self) -> int:
        with contextlib.suppress(FileNotFoundError):
            return self.checkpoint.stat().st_mtime_ns
        return 0

    def kill_a_rank(self, process: "subprocess.Popen[str]", before: int) -> bool:
        """Mostly waits until the search is under way, so that few kills are spent on start-up."""
        if self.random.random() < 0.85:
            while process.poll() is None and self.changed_at() == before:
                time.sleep(0.002)
        time.sleep(self.random.expovariate(1 / 0.05))
        ranks = children_of(process.pid) if process.poll() is None else []
        with contextlib.suppress(ProcessLookupError, IndexError):
            os.kill(self.random.choice(ranks), signal.SIGKILL)
            return True
        return False

    def check(self, stdout: str) -> None:
        if self.outcome(stdout) != self.expected:
            sys.exit(f"the result differs after {self.counts['kills']} kills")
        if self.checkpoint.exists():
            sys.exit("success left the checkpoint behind")
        self.counts["finished"] += 1

    def run_to_the_end(self, kills: int) -> None:
        for _ in range(kills):
            before = self.changed_at()
            process = self.launch()
            stdout = self.finish(process, killed=self.kill_a_rank(process, before))
            if process.returncode == 0:
                return self.check(stdout)
            self.counts["kills"] += 1
            self.counts["kills_mid_write"] += any(self.checkpoint.glob("*.draft"))
        return self.check(self.finish(self.launch()))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--ibc", type=Path, default=ROOT / "build/bin/ibc", help="the program")
    options.add_argument("--kills", type=int, default=50, help="at least this many (50)")
    options.add_argument("--rows", type=int, default=24000, help="the size of the data (24000)")
    options.add_argument("--seed", type=int, default=0)
    args = options.parse_args()
    with tempfile.TemporaryDirectory(prefix="ibc-kills-") as work:
        trial = Trial(args, Path(work))
        while trial.counts["kills"] < args.kills:
            trial.run_to_the_end(trial.random.randint(1, 3))
        print(json.dumps(trial.counts))


if __name__ == "__main__":
    main()
