"""Other processors, under qemu: each gets the right kernel, and that kernel the right answer."""

import platform
import shutil
import subprocess

import numpy as np
import pytest
from brute_force import outcome
from program import json_lines


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="module")
def arm_check(root, tmp_path_factory):
    """check_kernels.c for Arm. As in the real build, only the kernel gets its extension."""
    folder = tmp_path_factory.mktemp("arm")
    compiler = [program("aarch64-linux-gnu-gcc"), "-std=c11", "-O3", "-D_GNU_SOURCE", "-Werror"]
    compiler += [
        "-Wall",
        "-Wextra",
        "-Wno-psabi",
        "-fopenmp-simd",
        f"-I{root}/src",
        f"-I{root}/include",
    ]
    extended = ["-march=armv8.2-a+dotprod", "-c", root / "src/kernel/bytes_neon_dot.c"]
    subprocess.run([*compiler, *extended], cwd=folder, check=True)
    plain = [root / "tests/emulated/check_kernels.c", root / "src/base/random.c"]
    plain += [
        root / f"src/kernel/{name}.c" for name in ("kernel", "bytes_reference", "routines_portable")
    ]
    linked = ["bytes_neon_dot.o", "-static", "-lm", "-o", "check"]
    subprocess.run([*compiler, "-DIBC_HAVE_NEON_DOT", *plain, *linked], cwd=folder, check=True)
    return folder / "check"


@pytest.mark.parametrize(
    ("cpu", "verdict", "chosen"),
    [("neoverse-n1", "pass", "neon-dot"), ("cortex-a53", "not run", "reference")],
)
def test_arm(ibc, arm_check, cpu, verdict, chosen):
    output = ibc.finish(ibc.spawn([program("qemu-aarch64"), "-cpu", cpu, arm_check])).stdout
    assert f"kernel neon-dot: {verdict}" in output
    assert output.endswith(f"the automatic choice is {chosen}\n")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the program is not built for x86-64")
@pytest.mark.parametrize(("cpu", "chosen"), [("Nehalem", "reference"), ("Haswell", "avx2")])
def test_older_x86(ibc, write_h5, cpu, chosen):
    def emulated(*args):
        command = [program("qemu-x86_64"), "-cpu", cpu, *ibc.command(*args, "--json")]
        # A core forced for this machine may have instructions that the emulated one lacks.
        return json_lines(ibc.finish(ibc.spawn(command, {"OPENBLAS_CORETYPE": None})).stdout)[0]

    assert emulated("info")["kernel"] == chosen
    rng = np.random.default_rng(0)
    points = rng.normal(size=(300, 6)) @ rng.normal(size=(6, 90))
    labels = np.arange(300) % 3
    pixels = np.clip(128 + 15 * points, 0, 255).astype("u1")
    for features, search in [(pixels, "full"), (points, "screened")]:
        args = "measure", write_h5("a.h5", features=features, labels=labels), "--search", search
        assert outcome(emulated(*args)) == outcome(ibc.record(*args))
