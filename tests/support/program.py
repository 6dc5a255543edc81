"""Runs the ibc program as a user would, alone or under mpirun, and never waits for ever."""

import json
import os
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT_SECONDS = 120


def mpi_settings():
    lines = (ROOT / "tests/mpi.env").read_text().splitlines()
    return dict(line.split("=", 1) for line in lines if line and not line.startswith("#"))


def descendants(pid):
    children = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            parent = int(Path(f"/proc/{name}/stat").read_bytes().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue
        children.setdefault(parent, []).append(int(name))
    family = [pid]
    for member in family:
        family += children.get(member, [])
    return family[1:]


def end(process):
    """Kills a process and all that it started: mpirun gives each rank its own process group."""
    if process.poll() is None:
        for pid in [*descendants(process.pid), process.pid]:
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
    process.wait()


def _refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


def json_lines(text):
    return [json.loads(line, parse_constant=_refuse_constant) for line in text.splitlines()]


class Ibc:
    """Arguments may be paths or numbers. `ranks=None` runs the program with no launcher."""

    def __init__(self, path, scratch):
        self.path = Path(path)
        self.mpiexec = os.environ.get("IBC_MPIEXEC", "mpirun")
        # Open MPI 5 gathers output into lines, and now and then drops the start of a long one.
        version = subprocess.run([self.mpiexec, "--version"], capture_output=True).stdout
        self._whole_output = ["--output", ":raw"] if b"(Open MPI) 5." in version else []
        self._scratch = scratch
        self._started = []

    def command(self, *args, ranks=None):
        launcher = [] if ranks is None else [self.mpiexec, "-n", str(ranks), *self._whole_output]
        return [*launcher, str(self.path), *map(str, args)]

    def environment(self, changes=None):
        """The tests' environment, with `changes` applied: a value of None removes a variable."""
        # Open MPI jobs that start together race to make and remove a shared session folder.
        session = tempfile.mkdtemp(dir=self._scratch)
        merged = {
            **os.environ,
            **mpi_settings(),
            "OMPI_MCA_orte_tmpdir_base": session,
            "PRTE_MCA_prte_tmpdir_base": session,
            **(changes or {}),
        }
        return {name: str(value) for name, value in merged.items() if value is not None}

    def spawn(self, command, env=None, **popen):
        """Starts any command in the tests' environment. It is killed when the test ends."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        text = {"encoding": "utf-8", "errors": "surrogateescape"}
        process = subprocess.Popen(command, env=self.environment(env), **{**pipes, **text, **popen})
        self._started.append(process)
        return process

    def start(self, *args, ranks=None, **popen):
        return self.spawn(self.command(*args, ranks=ranks), **popen)

    def finish(self, process, status=0, timeout=TIMEOUT_SECONDS, input=None):
        """Waits for a started process and checks its exit status, unless `status` is None."""
        shown = shlex.join(map(str, process.args))
        try:
            stdout, stderr = process.communicate(input, timeout)
        except subprocess.TimeoutExpired as expired:
            end(process)
            raise AssertionError(f"{shown}\nhung for {timeout} s:\n{expired.stderr}") from None
        for mark in ("Sanitizer:", "runtime error:"):
            assert mark not in (stderr or ""), f"{shown}\n{stderr}"
        assert status in (None, process.returncode), (
            f"{shown}\nended with {process.returncode}, not {status}:\n"
            f"{(stdout or '')[-2000:]}{stderr}"
        )
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def run_other(self, *command, status=0, timeout=TIMEOUT_SECONDS, **spawn):
        """Runs any other command in the tests' environment."""
        return self.finish(self.spawn([*map(str, command)], **spawn), status, timeout)

    def __call__(self, *args, status=0, timeout=TIMEOUT_SECONDS, input=None, **start):
        if input is not None:
            start["stdin"] = subprocess.PIPE
        return self.finish(self.start(*args, **start), status, timeout, input)

    def records(self, *args, **options):
        """Runs with --json and gives every object printed."""
        return json_lines(self(*args, "--json", **options).stdout)

    def record(self, *args, **options):
        """Runs with --json and gives the only object printed."""
        (only,) = self.records(*args, **options)
        return only

    def fails(self, *args, status=1, **options):
        """Expects a failure and gives standard error."""
        return self(*args, status=status, **options).stderr

    def rank_pids(self, process):
        """The running ibc processes of a started command."""
        program = self.path.resolve()
        candidates = [process.pid, *descendants(process.pid)]
        return [pid for pid in candidates if os.path.realpath(f"/proc/{pid}/exe") == str(program)]

    def end_all(self):
        while self._started:
            end(self._started.pop())
