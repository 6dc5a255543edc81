"""Checks of an installed copy, shared by the ways of making one."""

import math
import re
import shutil

import numpy as np
import pytest
from program import json_lines


@pytest.fixture(scope="session")
def need():
    def programs(*names):
        for name in names:
            if not shutil.which(name):
                pytest.skip(f"{name} is not installed")

    return programs


@pytest.fixture(scope="session")
def cmake_build(ibc):
    def build(source, folder, *options):
        generator = ["-GNinja"] if shutil.which("ninja") else []
        ibc.run_other("cmake", "-S", source, "-B", folder, *generator, *options)
        ibc.run_other("cmake", "--build", folder, "--parallel", 2, timeout=500)

    return build


@pytest.fixture(scope="session")
def check_example(ibc):
    """The example's spheres are surfaces, 0.25 apart."""

    def check(program, ranks, env=None):
        printed = ibc.run_other(ibc.mpiexec, "-n", ranks, program, env=env).stdout
        found = re.fullmatch(r"dimension (\S+), margin 0\.25, (\S+) bits\n", printed)
        assert found, printed
        assert float(found[1]) == pytest.approx(2, abs=0.25)
        assert float(found[2]) > 0
        return printed

    return check


@pytest.fixture(scope="session")
def check_main_jobs(ibc, write_h5):
    """Runs a measurement on two ranks and the paper's campaign, from a prefix alone."""

    def check(prefix):
        program = prefix / "bin/ibc"
        loaded = re.search(r"libibc\S* => (\S+)", ibc.run_other("ldd", program).stdout)[1]
        assert loaded.startswith(f"{prefix}/")

        rng = np.random.default_rng(1)
        rows, labels = rng.normal(size=(200, 6)), np.arange(200) % 2
        data = write_h5("data.h5", features=rows, labels=labels)
        done = ibc.run_other(ibc.mpiexec, "-n", 2, program, "measure", data, "--json")
        margin = np.linalg.norm(rows[::2, None] - rows[None, 1::2], axis=2).min()
        assert json_lines(done.stdout)[0]["margin"] == pytest.approx(margin, rel=1e-12)

        campaign = prefix / "share/ibc/inputs/paper.yaml"
        done = ibc.run_other(program, "run", campaign, "-o", "paper.h5", "--json")
        exponents = [task.get("log10_bits") or 0 for task in json_lines(done.stdout)]
        assert any(math.isclose(each, 41.394638, abs_tol=1e-6) for each in exponents)  # ImageNet

    return check
