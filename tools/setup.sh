# shellcheck shell=bash
# Sourced by the scripts in tools/: finds what is missing, installs it where it may, and builds.
#
#   IBC_NO_INSTALL=1    never install anything
#   IBC_BUILD_DIR       where to build (build)
#   IBC_CMAKE_OPTIONS   more options for CMake, separated by spaces

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${IBC_BUILD_DIR:-$root/build}
fashion_mnist=${IBC_FASHION_MNIST:-/usr/share/datasets/fashion-mnist}
cores=$(env -u OMP_NUM_THREADS nproc)

# A row is a group, a Debian package, and a command that succeeds if the thing is there already,
# whether from Debian, a site's module or conda.
requirements() {
    cat <<'ROWS'
build     build-essential         has_compiler
build     cmake                   has_program cmake
build     openmpi-bin             has_program mpirun
build     libopenmpi-dev          has_header mpi.h mpicc
build     libhdf5-dev             has_program h5cc h5pcc
build     libopenblas-dev         has_blas
build     zlib1g-dev              has_header zlib.h
build     libyaml-dev             has_header yaml.h
build     libxxhash-dev           has_header xxhash.h
build     libicu-dev              has_header unicode/ucnv.h
optional  ninja-build             has_program ninja
optional  pkg-config              has_program pkg-config
optional  libarchive-dev          has_header archive.h
optional  libpng-dev              has_header png.h
optional  libjpeg-dev             has_header jpeglib.h
optional  liblzf-dev              has_library liblzf lzf.h
optional  libdeflate-dev          has_header libdeflate.h
optional  libtiff-dev             has_header tiffio.h
optional  libgif-dev              has_header gif_lib.h
optional  libwebp-dev             has_header webp/decode.h
optional  libzstd-dev             has_header zstd.h
optional  libjansson-dev          has_header jansson.h
data      dataset-fashion-mnist   has_fashion_mnist
test      libcmocka-dev           has_header cmocka.h
test      libjansson-dev          has_header jansson.h
test      python3-pytest          has_module pytest
test      python3-numpy           has_module numpy
test      python3-scipy           has_module scipy
test      python3-h5py            has_module h5py
test      python3-mpmath          has_module mpmath
test      python3-pandas          has_module pandas
test      python3-pil             has_module PIL
test      python3-yaml            has_module yaml
test      python3-mpi4py          has_module mpi4py
test      python3-sklearn         has_module sklearn
more-test hdf5-tools              has_program h5dump
more-test git                     has_program git
more-test file                    has_program file
more-test groff-base              has_program groff
more-test time                    has_program time
all-test  chromium                has_program chromium chromium-browser google-chrome
all-test  firefox-esr             has_program firefox-esr firefox
all-test  texlive-latex-recommended  has_booktabs
all-test  poppler-utils           has_program pdftotext
all-test  python3-markdown-it     has_markdown_it
all-test  qemu-user               has_program qemu-aarch64
all-test  gcc-aarch64-linux-gnu   has_program aarch64-linux-gnu-gcc
all-test  libc6-dev-arm64-cross   has_header stdio.h aarch64-linux-gnu-gcc
all-test  slurmctld               has_program slurmctld
all-test  slurmd                  has_program slurmd
all-test  slurm-client            has_program sbatch
all-test  munge                   has_program munged
all-test  iproute2                has_program ip
all-test  bochs                   has_program bochs
all-test  bochs-term              has_program bochs
all-test  bochsbios               has_program bochs
all-test  vgabios                 has_program bochs
pip       python3-venv            /usr/bin/python3 -m ensurepip --version
clang     clang                   has_program clang
clang     libomp-dev              has_header omp.h clang
clang     libclang-rt-dev         has_header sanitizer/asan_interface.h clang
clang     llvm                    has_program llvm-symbolizer
lint      clang-format            has_program clang-format
lint      clang-tidy              has_program clang-tidy
lint      shellcheck              has_program shellcheck
lint      mypy                    has_program mypy
lint      npm                     has_program npm
lint      pyflakes3               has_program ruff micromamba mamba conda pyflakes3
mpich     mpich                   has_program mpiexec.mpich
mpich     libmpich-dev            has_header mpi.h mpicc.mpich
simulate  libsimgrid-dev          has_program smpirun
bootstrap debootstrap             has_program debootstrap
ROWS
}

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "$*"
    exit 1
}

# Prints the comment at the head of the calling script.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

has_program() {
    local name
    for name; do
        PATH=$PATH:/usr/sbin:/sbin type -P "$name" && return
    done
    return 1
}

has_compiler() {
    has_header stdio.h && has_program make ninja
}

# has_header HEADER [COMPILER]
has_header() {
    "${2:-${CC:-cc}}" ${CONDA_PREFIX:+"-I$CONDA_PREFIX/include"} -E -include "$1" -x c /dev/null
}

# has_library PKG_CONFIG_NAME HEADER
has_library() {
    pkg-config --exists "$1" || has_header "$2"
}

has_blas() {
    has_library openblas openblas_config.h || has_library flexiblas flexiblas/cblas.h
}

has_booktabs() {
    has_program pdflatex && kpsewhich booktabs.sty
}

has_markdown_it() {
    /usr/bin/python3 -c 'import markdown_it'
}

has_fashion_mnist() {
    [[ -r $fashion_mnist/train-images-idx3-ubyte.gz ]]
}

# The tests run on one interpreter: the one on PATH if it has every module, else the system's.
has_module() {
    local probe='import sys, importlib.util as u; sys.exit(not all(map(u.find_spec, sys.argv[1:])))'
    # shellcheck disable=SC2046
    /usr/bin/python3 -c "$probe" "$1" ||
        python3 -c "$probe" $(requirements | awk '$3 == "has_module" {print $4}')
}

# Prints the packages of the given groups that are missing.
missing() {
    local group package probe
    while read -r group package probe; do
        if [[ " $* " == *" $group "* ]] && ! $probe >/dev/null 2>&1 </dev/null; then
            echo "$package"
        fi
    done < <(requirements)
}

apt_install() {
    local as_root=()
    [[ -z ${IBC_NO_INSTALL:-} ]] && has_program apt-get >/dev/null || return 1
    if ((EUID != 0)); then
        has_program sudo >/dev/null || return 1
        as_root=(sudo)
    fi
    say "Installing with ${as_root[*]:+sudo }apt-get: $*"
    if ((EUID != 0)); then
        sudo -n true 2>/dev/null || sudo -v || return 1
    fi
    # One unreachable source fails the update, though the install may not need it.
    "${as_root[@]}" apt-get update -qq </dev/null || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "$@" </dev/null >/dev/null
}

# provide "NEEDED GROUPS" "WANTED GROUPS": installs both. Ends the script if a needed one is missing.
provide() {
    local absent
    mapfile -t absent < <(missing "$1" "${2:-}")
    ((${#absent[@]} > 0)) || return 0
    apt_install "${absent[@]}" && return

    mapfile -t absent < <(missing "${2:-}")
    ((${#absent[@]} == 0)) || say "Optional, and cannot be installed here: ${absent[*]}"
    mapfile -t absent < <(missing "$1")
    ((${#absent[@]} == 0)) || die "Needed, and cannot be installed here: ${absent[*]}
These are Debian's names. Install them, load their modules, or use environment.yml: see docs/install.md."
}

# Debian 12 has no DuckDB, which reads Parquet, so it comes from conda-forge. Only its own two files
# are kept: beside them lie a C++ and an OpenMP runtime that would displace the compiler's.
provide_duckdb() {
    local folder=$build_dir/duckdb
    if [[ -d $folder/lib || -n ${IBC_NO_INSTALL:-} || ${IBC_CMAKE_OPTIONS:-} == *DUCKDB* ]] ||
        ! has_program micromamba >/dev/null || has_header duckdb.h >/dev/null 2>&1; then
        return
    fi
    say "Installing DuckDB from conda-forge in $folder"
    mkdir -p "$folder/lib" "$folder/include"
    if micromamba create -y -q -p "$folder/all" --override-channels -c conda-forge libduckdb-devel \
        >/dev/null && cp "$folder/all/include/duckdb.h" "$folder/include" &&
        cp "$folder/all/lib/libduckdb.so" "$folder/lib" &&
        "${CC:-cc}" -x c - -o "$folder/all/probe" -L"$folder/lib" -lduckdb \
            <<<'int duckdb_vector_size(void); int main(void) { return !duckdb_vector_size(); }'; then
        rm -rf "$folder/all"
    else
        rm -rf "$folder"
        say "Optional, and cannot be installed here: DuckDB"
    fi
}

# configure [CMAKE_OPTION...]
configure() {
    local options log=$build_dir/configure.log
    read -ra options <<<"${IBC_CMAKE_OPTIONS:-}"
    if [[ ! -f $build_dir/CMakeCache.txt ]] && has_program ninja >/dev/null; then
        options+=(-G Ninja)
    fi
    if [[ -f $build_dir/duckdb/lib/libduckdb.so ]]; then
        options+=("-DIBC_DUCKDB_LIBRARY=$(realpath "$build_dir/duckdb/lib/libduckdb.so")")
    fi
    mkdir -p "$build_dir"
    cmake -S "$root" -B "$build_dir" "$@" "${options[@]}" >"$log" ||
        die "CMake could not configure the build: see above, and $log."
    grep 'Building without' "$log" >&2 || true
}

# build [TARGET]
build() {
    local log=$build_dir/build.log
    local command=(cmake --build "$build_dir" --parallel "$cores" --target "${1:-all}")
    [[ ! -f $build_dir/build.ninja ]] || command+=(-- -k 0)
    say "Building in $build_dir"
    if [[ -t 1 ]]; then
        "${command[@]}" || die "The build failed."
    elif ! "${command[@]}" >"$log" 2>&1; then
        grep -v '^\[' "$log" >&2
        die "The build failed."
    fi
}

# Prints the first conda client found.
conda_client() {
    has_program micromamba mamba conda
}

# Prints the project's own files, as paths from its root, each ended by a zero byte.
project_files() {
    (cd "$root" && find . \( -path './build*' -o -name .git -o -name __pycache__ \
        -o -name '.*_cache' \) -prune -o -type f -printf '%P\0' | sort -z)
}
