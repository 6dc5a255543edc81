#!/usr/bin/env python3
"""A sweep beside one measurement, small data sets on 1 and 2 ranks, and very many results."""

import shlex
from pathlib import Path

import harness

FASHION = Path("/usr/share/datasets/fashion-mnist")


def sweep(bench: harness.Bench) -> None:
    data = bench.args.data
    if data is None:
        data = bench.work / "fashion.h5"
        labels = FASHION / "train-labels-idx1-ubyte.gz"
        images = FASHION / "train-images-idx3-ubyte.gz"
        harness.run(bench.ibc("import", images, "--labels-file", labels, "-o", data))
    campaign = bench.work / "sweep.yaml"
    campaign.write_text(
        f"tasks: [{{data: '{data.resolve()}', "
        "sweep: {k: [3, 5, 10, 20], error: '0.002:0.1:0.002'}}]"
    )
    swept, single = bench.compare(
        fresh(bench, bench.ibc("run", campaign, "--json")),
        fresh(bench, bench.ibc("measure", data, "-k", 20, "--json")),
    )
    ratio = swept.seconds / single.seconds
    case = f"{len(swept.records())} results, against one at k = 20"
    bench.add(case=case, time=swept, other=single, ratio=ratio, target="at most 1.2")


def fresh(bench: harness.Bench, command: list[object]) -> list[object]:
    """The command, saving to a results file that each repeat makes anew."""
    output = bench.work / "results.h5"
    line = shlex.join(map(str, [*command, "-o", output]))
    return ["sh", "-c", f"rm -f {shlex.quote(str(output))} && exec {line}"]


def small_sets(bench: harness.Bench) -> None:
    tasks = []
    for seed in range(bench.args.sets):
        rows = bench.args.rows * (3 + seed % 3) // 4
        shape = ["--rows", rows, "--dimension", 20, "--features", 64, "--seed", seed]
        harness.run(bench.ibc("generate", "gaussian", *shape, "-o", bench.work / f"{seed}.h5"))
        tasks.append(f"  - data: {seed}.h5\n")
    campaign = bench.work / "small.yaml"
    campaign.write_text("defaults: {threads: 1}\ntasks:\n" + "".join(tasks))
    one, two = bench.compare(*(fresh(bench, bench.ibc("run", campaign, ranks=n)) for n in (1, 2)))
    case = f"{len(tasks)} sets of about {bench.args.rows} x 64 on 1 rank, against 2"
    ratio = one.seconds / two.seconds
    bench.add(case=case, time=one, other=two, ratio=ratio, target="at least 1.7")


def grid(bench: harness.Bench) -> None:
    def command(errors: str, form: str) -> list[object]:
        task = ["--rows", 60000, "--radius", 17.2, "--classes", 10, "--format", form]
        axes = ["--dimension", "1:100", "--margin", "0.1:10:0.1", "--error", errors]
        line = shlex.join(map(str, bench.ibc("calc", "classification", *task, *axes)))
        return ["sh", "-c", f"exec {line} >/dev/null"]

    for form in ("table", "csv", "json"):
        large, small = bench.compare(command("0.001:0.1:0.001", form), command("0.001,0.1", form))
        case = f"1,000,000 points as {form}, against 20,000"
        ratio = large.peak_mb / small.peak_mb
        bench.add(case=case, time=large, other=small, ratio=ratio, target="peak memory: 1")


def many_results(bench: harness.Bench) -> None:
    """A sweep of one measurement is run, reported and merged, at two counts."""
    data, campaign = bench.work / "tiny.h5", bench.work / "many.yaml"
    saved = bench.work / "many.h5"
    harness.run(bench.ibc("generate", "gaussian", "--rows", 200, "-o", data))
    for count in (bench.args.results // 20, bench.args.results):
        errors = ", ".join(str((i + 1) / (2 * count)) for i in range(count))
        campaign.write_text(f"tasks: [{{data: {data.name}, sweep: {{error: [{errors}]}}}}]")
        for name in ("run", "report", "merge"):
            command = bench.ibc(name, campaign if name == "run" else saved, "--json")
            command = command if name == "report" else fresh(bench, command)
            time = bench.time(["sh", "-c", f"exec {shlex.join(map(str, command))} >/dev/null"])
            if name == "run":
                (bench.work / "results.h5").replace(saved)
            each = 1000 * time.seconds / count
            bench.add(case=f"{name}, {count} results", time=time, ms_each=each, target="150 MB")


def main() -> None:
    cases = {"sweep": sweep, "small-sets": small_sets, "grid": grid, "many": many_results}
    options = harness.parser(__doc__)
    options.add_argument("--only", choices=cases, help="run one case")
    options.add_argument("--data", type=Path, help="the data to sweep (Fashion-MNIST)")
    options.add_argument("--sets", type=int, default=40, help="small data sets (40)")
    options.add_argument("--rows", type=int, default=10000, help="their mean rows (10000)")
    options.add_argument("--results", type=int, default=100000, help="for many (100000)")
    with harness.benchmark(options) as bench:
        for name, case in cases.items():
            if bench.args.only in (None, name):
                case(bench)


if __name__ == "__main__":
    main()
