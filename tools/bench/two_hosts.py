#!/usr/bin/python3
"""Two hosts over a 1 Gbit/s link against shared memory, on the full search of Fashion-MNIST.

The hosts are two network namespaces joined by a rate-limited veth pair, each with its own host
name. They share this machine's cores and disk. It needs root, ip and tc.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import harness

HOSTS = {"a": "192.0.2.1", "b": "192.0.2.2"}
INSIDE = "IBC_BENCH_IN_NAMESPACES"

# mpirun starts here, on host a, and calls this in place of ssh to reach host b.
AGENT = """#!/bin/sh
shift
exec ip netns exec b unshare --uts env TMPDIR="$(dirname "$0")/b" sh -c "hostname b && $*"
"""


def shell(command: str) -> str:
    return subprocess.run(command.split(), check=True, stdout=subprocess.PIPE, text=True).stdout


def make_hosts(work: Path, rate: str) -> None:
    shell("hostname a")
    shell("mount -t tmpfs tmpfs /run")
    shell("ip netns add b")
    shell("ip link add wire type veth peer name wire netns b")
    for host, address in HOSTS.items():
        where = "" if host == "a" else "-n b"
        shell(f"ip {where} address add {address}/24 dev wire")
        shell(f"ip {where} link set lo up")
        shell(f"ip {where} link set wire up")
        shell(f"tc {where} qdisc add dev wire root tbf rate {rate} burst 256kb latency 50ms")
    (work / "b").mkdir()
    (work / "hosts").write_text(
        "127.0.0.1 localhost\n" + "".join(f"{HOSTS[h]} {h}\n" for h in HOSTS)
    )
    subprocess.run(["mount", "--bind", work / "hosts", "/etc/hosts"], check=True)
    (work / "agent").write_text(AGENT)
    (work / "agent").chmod(0o755)


def bytes_carried() -> int:
    counters = json.loads(shell("ip -json -statistics link show wire"))[0]["stats64"]
    return int(counters["rx"]["bytes"] + counters["tx"]["bytes"])


def main() -> None:
    options = harness.parser(__doc__)
    options.add_argument("--rate", default="1gbit", help="of the link, each way (1gbit)")
    options.add_argument("--rows", type=int, default=60000, help="how many to search (60000)")
    options.parse_args()
    if os.geteuid() != 0:
        sys.exit("This benchmark needs root, to make network namespaces.")
    if INSIDE not in os.environ:
        namespaces = "unshare --net --uts --pid --mount-proc --fork --kill-child".split()  # noqa: SIM905
        os.execvpe("unshare", [*namespaces, sys.executable, *sys.argv], {**os.environ, INSIDE: "1"})

    shell("ip link set lo up")
    with harness.benchmark(options) as bench:
        make_hosts(bench.work, bench.args.rate)
        data = bench.work / "fashion.h5"
        images = harness.FASHION_MNIST / "train-images-idx3-ubyte.gz"
        labels = harness.FASHION_MNIST / "train-labels-idx1-ubyte.gz"
        harness.run(bench.ibc("import", images, "--labels-file", labels, "-o", data))

        search = ["--search", "full", "--threads", 1, "--row-range", f"0:{bench.args.rows}"]
        measure = bench.ibc("measure", data, *search, "--json", "--quiet")
        mpirun = ["mpirun", "-n", 2, "--bind-to", "none", "--mca", "btl", "self,vader,tcp"]
        apart = ["--host", "a,b", "--mca", "plm_rsh_agent", bench.work / "agent"]
        shared, linked = bench.compare(
            [*mpirun, "--host", "a:2", *measure], [*mpirun, *apart, *measure]
        )

        keys = ("dimension", "margin", "margin_rows", "log10_bits")
        if any(shared.records()[0][key] != linked.records()[0][key] for key in keys):
            sys.exit("The two runs gave different results.")
        bench.add(case="shared memory", time=shared)
        bench.add(
            case=f"two hosts, {bench.args.rate}",
            time=linked,
            ratio=linked.seconds / shared.seconds,
            link_mb=bytes_carried() / bench.args.repeats / 1e6,
        )


if __name__ == "__main__":
    main()
