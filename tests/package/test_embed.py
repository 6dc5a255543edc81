"""A second build from nothing: fetched by another project, with no optional library."""

import shutil
from pathlib import Path

import pytest

CALLER = """
cmake_minimum_required(VERSION 3.18)
project(caller LANGUAGES C)
include(FetchContent)
FetchContent_Declare(ibc GIT_REPOSITORY {url} GIT_TAG main)
FetchContent_MakeAvailable(ibc)
add_executable(measure_rows ${{ibc_SOURCE_DIR}}/examples/measure_rows.c)
target_link_libraries(measure_rows PRIVATE ibc::ibc m)
"""
SHIPPED = ["include", "src", "tools", "examples", "inputs", "jobs", "docs"]
OPTIONAL = {
    "ARCHIVE": "libarchive",
    "PNG": "libpng",
    "JPEG": "libjpeg",
    "LZF": "liblzf",
    "DEFLATE": "libdeflate",
    "TIFF": "libtiff",
    "GIF": "giflib",
    "WEBP": "libwebp",
    "ZSTD": "libzstd",
    "JANSSON": "jansson",
    "DUCKDB": "duckdb",
}


@pytest.fixture
def repository(ibc, root, need):
    """The working tree as it stands, committed or not."""
    need("git")
    folder = Path("repository").resolve()
    for name in SHIPPED:
        shutil.copytree(root / name, folder / name)
    for name in ("CMakeLists.txt", "README.md"):
        shutil.copy(root / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    ibc.run_other(*git, "init", "--initial-branch=main")
    ibc.run_other(*git, "add", ".")
    ibc.run_other(*git, "commit", "--no-gpg-sign", "-m", "Snapshot")
    return folder


def test_fetched_build_works_and_outlives_its_sources(
    ibc, repository, cmake_build, check_example, check_main_jobs
):
    Path("CMakeLists.txt").write_text(CALLER.format(url=repository.as_uri()))
    without = [f"-DIBC_WITH_{name}=OFF" for name in OPTIONAL]
    cmake_build(".", "b", "-DIBC_INSTALL=ON", "-DIBC_WERROR=ON", *without)
    check_example("b/measure_rows", 2)

    cache = Path("b/CMakeCache.txt").read_text()
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache, "the caller's build type is the caller's own"
    assert "IBC_BUILD_TESTS:BOOL=OFF" in cache

    prefix = Path("prefix").resolve()
    ibc.run_other("cmake", "--install", "b", "--prefix", prefix)
    shutil.rmtree("b")
    shutil.rmtree(repository)
    check_main_jobs(prefix)

    needed = ibc.run_other("readelf", "-d", next(prefix.rglob("libibc.so"))).stdout
    assert [name for name in OPTIONAL.values() if name in needed] == []
    archive = shutil.make_archive("images", "tar", prefix / "share/ibc/examples")
    refusal = ibc.run_other(prefix / "bin/ibc", "import", archive, "-o", "images.h5", status=1)
    assert "libarchive" in refusal.stderr
