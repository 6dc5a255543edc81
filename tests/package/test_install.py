"""`cmake --install` and CPack, and callers built against what they give."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def build_folder(ibc):
    return ibc.path.parents[1]


@pytest.fixture(scope="module")
def prefix(ibc, build_folder, tmp_path_factory):
    """Installed in one place and then moved, as a tarball would be."""
    folder = tmp_path_factory.mktemp("install")
    ibc.run_other("cmake", "--install", build_folder, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def library(prefix):
    return next(prefix.rglob("libibc.so"))


@pytest.fixture(scope="module")
def pkg_config(ibc, library, need):
    need("pkg-config")
    env = {"PKG_CONFIG_PATH": library.parent / "pkgconfig"}
    return lambda *args: shlex.split(ibc.run_other("pkg-config", *args, "ibc", env=env).stdout)


def test_installed_program_runs_its_main_jobs(prefix, check_main_jobs):
    check_main_jobs(prefix)


def test_library_has_a_soname_and_exports_exactly_the_public_api(ibc, prefix, library):
    assert "[libibc.so.1]" in ibc.run_other("readelf", "-d", library).stdout
    symbols = ibc.run_other("nm", "-D", "--defined-only", library).stdout
    headers = "".join(path.read_text() for path in (prefix / "include/ibc").glob("*.h"))
    declared = set(re.findall(r"^IBC_API[^(;]*?(\w+)\(", headers, re.MULTILINE))
    assert "ibc_measure_rows" in declared
    assert {line.split()[-1] for line in symbols.splitlines()} == declared


def test_example_builds_with_find_package(prefix, cmake_build, check_example):
    cmake_build(prefix / "share/ibc/examples", "b", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert check_example("b/measure_rows", 1) == check_example("b/measure_rows", 3)


def test_example_builds_with_pkg_config(ibc, prefix, library, pkg_config, check_example):
    source = prefix / "share/ibc/examples/measure_rows.c"
    flags = [*pkg_config("--cflags", "--libs"), "-lm", f"-Wl,-rpath,{library.parent}"]
    flags += shlex.split(os.environ.get("LDFLAGS", ""))
    ibc.run_other(os.environ.get("CC", "cc"), "-std=c99", source, *flags, "-o", "example")
    check_example("./example", 2)


@pytest.mark.parametrize(("compiler", "language"), [("cc", "c"), ("c++", "c++")])
def test_each_header_compiles_alone(ibc, prefix, pkg_config, need, compiler, language):
    need(compiler)
    strict = ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-pedantic", "-x", language]
    headers = sorted((prefix / "include/ibc").glob("*.h"))
    ibc.run_other(compiler, *strict, *pkg_config("--cflags"), *headers)
    umbrella = (prefix / "include/ibc/ibc.h").read_text()
    assert [path.name for path in headers if f"<ibc/{path.name}>" not in umbrella] == ["ibc.h"]


def test_project_in_cxx_alone_links(ibc, prefix, cmake_build, need):
    need("c++")
    Path("CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.18)
        project(caller LANGUAGES CXX)
        find_package(ibc 1 REQUIRED)
        add_executable(caller caller.cpp)
        target_link_libraries(caller PRIVATE ibc::ibc)
    """)
    Path("caller.cpp").write_text("""
        #include <ibc/ibc.h>
        #include <cstdio>
        int main()
        {
            ibc_options *options = nullptr;
            if (ibc_options_create("measure", &options) == IBC_OK)
                std::puts(ibc_options_text(options, "k"));
            ibc_options_free(options);
        }
    """)
    cmake_build(".", "b", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert ibc.run_other("b/caller").stdout == "5\n"


def test_man_page_renders_cleanly(ibc, prefix, need):
    need("groff")
    page = prefix / "share/man/man1/ibc.1"
    done = ibc.run_other("groff", "-man", "-Tascii", "-ww", "-P-cbou", page)
    assert done.stderr == ""
    assert "--save-neighbors" in done.stdout


def test_completion_is_where_bash_looks(ibc, prefix):
    script = prefix / "share/bash-completion/completions/ibc"
    done = ibc.run_other("bash", "-c", 'source "$0" && complete -p ibc', script)
    assert done.stdout.endswith(" ibc\n")


def test_job_scripts_keep_their_modes(prefix):
    assert os.access(prefix / "share/ibc/jobs/submit-array", os.X_OK)


def test_tarball_runs_where_it_is_unpacked(ibc, build_folder, check_main_jobs):
    ibc.run_other("cpack", "--config", build_folder / "CPackConfig.cmake", "-G", "TGZ")
    (tarball,) = Path().glob("ibc-*.tar.gz")
    shutil.unpack_archive(tarball, "unpacked")
    check_main_jobs(next(Path("unpacked").iterdir()).resolve())


def test_deb_declares_its_dependencies(ibc, build_folder, library, need, check_main_jobs):
    need("dpkg-deb", "dpkg-shlibdeps", "file")
    if not re.search(r"libhdf5\S* => (/usr)?/lib/", ibc.run_other("ldd", library).stdout):
        pytest.skip("not built against Debian's libraries")
    ibc.run_other("cpack", "--config", build_folder / "CPackConfig.cmake", "-G", "DEB")
    (package,) = Path().glob("ibc_*.deb")
    depends = ibc.run_other("dpkg-deb", "--field", package, "Depends").stdout
    for name in ("openmpi-bin", "libopenmpi", "libhdf5", "libopenblas", "libyaml"):
        assert name in depends
    ibc.run_other("dpkg-deb", "--extract", package, "unpacked")
    check_main_jobs(Path("unpacked/usr").resolve())
