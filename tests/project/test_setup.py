"""What the scripts in tools/ do about missing packages, with stand-ins for apt-get and sudo."""

import os
from pathlib import Path

import pytest

STAND_INS = {
    "apt-get": 'echo "apt-get $*" >&2; exit 100',
    "sudo": 'case $1 in -*) exit 0 ;; esac; exec "$@"',
    "lacking-cc": 'case "$*" in *yaml.h* | *png.h*) exit 1 ;; esac',
}


@pytest.fixture
def run_tool(ibc, root):
    """Runs a tool on a machine that lacks libyaml, which is needed, and libpng, which is not."""
    for name, body in STAND_INS.items():
        Path(name).write_text(f"#!/bin/sh\n{body}\n")
        Path(name).chmod(0o755)
    path = f"{Path.cwd()}:{os.environ['PATH']}"

    def run(name, no_install=None):
        env = {"PATH": path, "CC": "lacking-cc", "IBC_BUILD_DIR": "b", "IBC_NO_INSTALL": no_install}
        lines = ibc.run_other(root / "tools" / name, env=env, status=1).stderr.splitlines()
        (needed,) = (line for line in lines if line.startswith("Needed"))
        (optional,) = (line for line in lines if line.startswith("Optional"))
        assert "libyaml-dev" in needed and "libpng-dev" not in needed
        assert "libpng-dev" in optional and "libyaml-dev" not in optional
        assert not Path("b").exists()
        return lines

    return run


@pytest.mark.parametrize("name", ["demo", "test"])
def test_packages_are_named_before_they_are_installed(run_tool, name):
    announcement, update, install, *_ = run_tool(name)
    assert announcement.startswith("Installing with")
    assert ("sudo" in announcement) == (os.geteuid() != 0)
    assert update.startswith("apt-get update")
    assert install.endswith(announcement.partition(":")[2])


def test_nothing_is_installed_when_that_is_forbidden(run_tool):
    assert [line for line in run_tool("demo", no_install=1) if "apt-get" in line] == []
