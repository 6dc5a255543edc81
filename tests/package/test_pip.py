"""Each way of installing the Python package, tried from outside the checkout.

Every way builds the library anew, so these run only under tools/matrix pip, which sets
IBC_PIP_PYTHONS to the interpreters and IBC_PIP_BACKEND to a folder that holds scikit-build-core.
"""

import os
import shutil
from pathlib import Path

import pytest

PYTHONS = os.environ.get("IBC_PIP_PYTHONS", "").split()
pytestmark = pytest.mark.skipif(not PYTHONS, reason="run by tools/matrix pip")

BUILD_SECONDS = 1500


@pytest.fixture(scope="module")
def checkout(ibc, root, tmp_path_factory):
    """A repository of the working tree, with whatever is not yet committed."""
    copy = tmp_path_factory.mktemp("pip") / "checkout"
    shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".git", "build", "build-*"))
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in (["init"], ["add", "."], ["commit", "-m", "test"]):
        ibc.run_other(*git, *step)
    return copy


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("way", ["checkout", "git", "wheel"])
def test_the_installed_package_passes_its_tests(ibc, checkout, python, way):
    ibc.run_other(python, "-m", "venv", "--system-site-packages", "venv")
    inside = Path("venv/bin/python").absolute()

    def pip(verb, *arguments):
        options = ["--no-index", "--no-deps", "--no-build-isolation"]
        env = {"PYTHONPATH": os.environ["IBC_PIP_BACKEND"]}
        ibc.run_other(
            inside, "-m", "pip", verb, *options, *arguments, env=env, timeout=BUILD_SECONDS
        )

    source = f"git+{checkout.as_uri()}" if way == "git" else checkout
    if way == "wheel":
        pip("wheel", checkout)
        (source,) = Path().glob("ibc-*-py3-none-*.whl")
    pip("install", source)

    alone = {"PYTHONPATH": None}
    folder = ibc.run_other(inside, "-c", "import ibc; print(*ibc.__path__)", env=alone).stdout
    assert Path(folder.strip()).is_relative_to(Path("venv").absolute())
    assert Path(folder.strip(), "py.typed").exists()
    ibc.run_other(inside, "-m", "pytest", "-q", checkout / "tests/python", env=alone, timeout=600)
