"""What the benchmarks share: whole-process time and peak memory, repeats, provenance, output."""

import argparse
import datetime
import json
import os
import platform
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
FASHION_MNIST = Path(os.environ.get("IBC_FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
SHARED_DATA = Path(os.environ.get("IBC_TEST_DATA") or ROOT.parent / "shared/data")

Command = Sequence[object]


@dataclass(frozen=True)
class Timing:
    """Repeats of one command. The peak is that of its largest process: one rank, under mpirun."""

    samples: tuple[float, ...]
    peak_bytes: int = 0
    stdout: str = ""

    @property
    def seconds(self) -> float:
        return statistics.median(self.samples)

    @property
    def peak_mb(self) -> float:
        return self.peak_bytes / 1e6

    def records(self) -> list[dict[str, Any]]:
        """The last repeat's output, as JSON Lines."""
        return [json.loads(line) for line in self.stdout.splitlines()]


def environment(changes: Mapping[str, str] | None = None) -> dict[str, str]:
    """Lets mpirun run as root, and OpenBLAS pick its best kernels, on both sides alike."""
    forced = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    return {
        **{name: value for name, value in os.environ.items() if name not in forced},
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_pml": os.environ.get("OMPI_MCA_pml", "ob1"),  # noqa: SIM112
        **(changes or {}),
    }


def run(command: Command, env: Mapping[str, str] | None = None, timeout: float = 7200) -> Timing:
    """Runs a command once. A failure ends the benchmark with the command's own message."""
    words = [str(word) for word in command]
    # A direct child's ru_maxrss starts from this interpreter's size, so GNU time stands between.
    gnu_time = shutil.which("time") or sys.exit("The benchmarks need GNU time (package: time).")
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        done = subprocess.run(
            [gnu_time, "-f", "%M", "-o", usage.name, "timeout", "-k", "5", str(timeout), *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env=environment(env),
        )
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            sys.exit(f"{shlex.join(words)}\nended with status {done.returncode}:\n{done.stderr}")
        return Timing((seconds,), int(usage.read()) * 1024, done.stdout)


def _pooled(runs: Sequence[Timing]) -> Timing:
    samples = tuple(seconds for each in runs for seconds in each.samples)
    return Timing(samples, max(each.peak_bytes for each in runs), runs[-1].stdout)


def _cpu_name() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def _columns(row: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        if isinstance(value, Timing):
            prefix = "" if key == "time" else f"{key}_"
            yield f"{prefix}seconds", value.seconds
            yield f"{prefix}min", min(value.samples)
            yield f"{prefix}max", max(value.samples)
            if value.peak_bytes:
                yield f"{prefix}peak_mb", value.peak_mb
        else:
            yield key, value


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e7 else f"{value:.3g}"
    return "" if value is None else str(value)


def _table(rows: Sequence[Mapping[str, Any]]) -> str:
    keys = list(dict.fromkeys(key for row in rows for key in row))
    lines = [keys, *([_cell(row.get(key)) for key in keys] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


class Bench:
    """One run of a benchmark: its options, a scratch folder, and the rows to print."""

    def __init__(self, args: argparse.Namespace, work: Path) -> None:
        self.args = args
        self.work = work
        self.rows: list[dict[str, Any]] = []

    def ibc(self, *args: object, ranks: int | None = None) -> list[object]:
        """The command line of an ibc run, alone or under mpirun."""
        launcher: list[object] = [] if ranks is None else ["mpirun", "-n", ranks]
        if ranks is not None:
            launcher += ["--oversubscribe", "--bind-to", "none"]
        return [*launcher, self.args.ibc, *args]

    def compare(self, *commands: Command, env: Mapping[str, str] | None = None) -> list[Timing]:
        """Times commands in turn, round after round, so that a drift in speed touches all."""
        rounds = [[run(command, env) for command in commands] for _ in range(self.args.repeats)]
        return [_pooled(runs) for runs in zip(*rounds)]

    def time(self, command: Command, env: Mapping[str, str] | None = None) -> Timing:
        return self.compare(command, env=env)[0]

    def add(self, **row: Any) -> None:
        """Adds a row. A Timing becomes its median, least and greatest seconds, and its peak."""
        self.rows.append(dict(_columns(row)))
        print(*(f"{key}={_cell(value)}" for key, value in self.rows[-1].items()), file=sys.stderr)

    def provenance(self) -> dict[str, Any]:
        return {
            "command": shlex.join(sys.argv),
            "date": datetime.datetime.now().astimezone().isoformat(timespec="seconds"),
            "version": run(self.ibc("--version")).stdout.strip(),
            "cpu": _cpu_name(),
            "cores": len(os.sched_getaffinity(0)),
            "system": platform.platform(),
            "repeats": self.args.repeats,
            "build": run(self.ibc("info", "--json")).records()[0],
        }


def parser(description: str | None) -> argparse.ArgumentParser:
    """The options of every benchmark; add your own to it."""
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--ibc", type=Path, default=ROOT / "build/bin/ibc", help="the program")
    options.add_argument("--repeats", type=int, default=3, help="runs of each command (3)")
    options.add_argument("--work", type=Path, help="where to make the scratch folder")
    options.add_argument("--json", action="store_true", help="print JSON instead of a table")
    return options


@contextmanager
def benchmark(options: argparse.ArgumentParser) -> Iterator[Bench]:
    """Parses the command line and, once the block ends, prints the provenance and the rows."""
    args = options.parse_args()
    if args.repeats < 1:
        options.error("--repeats must be at least 1")
    with tempfile.TemporaryDirectory(prefix="ibc-bench-", dir=args.work) as work:
        bench = Bench(args, Path(work))
        provenance = bench.provenance()
        yield bench
    if args.json:
        print(json.dumps({"provenance": provenance, "rows": bench.rows}))
        return
    for key, value in provenance.items():
        print(f"{key:8} {json.dumps(value) if isinstance(value, dict) else value}")
    print(f"\n{_table(bench.rows)}")
