from spack.package import conflicts, depends_on, variant, version

try:
    from spack_repo.builtin.build_systems.cmake import CMakePackage
except ImportError:  # before Spack 1.0
    from spack.package import CMakePackage

# A variant's name, its CMake option, its package, and what it lets ibc read.
OPTIONAL = [
    ("archive", "ARCHIVE", "libarchive", "tar, zip and .npz"),
    ("png", "PNG", "libpng", "PNG images"),
    ("jpeg", "JPEG", "libjpeg-turbo", "JPEG images"),
    ("lzf", "LZF", "liblzf", "LZF-compressed HDF5"),
    ("deflate", "DEFLATE", "libdeflate", "gzipped HDF5 faster"),
    ("tiff", "TIFF", "libtiff@4.5:", "TIFF images"),
    ("gif", "GIF", "giflib", "GIF images"),
    ("webp", "WEBP", "libwebp", "WebP images"),
    ("zstd", "ZSTD", "zstd", "zstd with a long window"),
    ("safetensors", "JANSSON", "jansson", "safetensors"),
    ("parquet", "DUCKDB", "duckdb", "Parquet"),
]


class Ibc(CMakePackage):
    """The inductive bias complexity of machine-learning tasks, in bits."""

    has_code = False  # built from a checkout, by `spack dev-build`
    version("2.0.0")

    depends_on("c", type="build")
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("mpi@3:")
    depends_on("hdf5@1.10.5:")
    for required in ("openblas", "zlib-api", "libyaml", "xxhash", "icu4c"):
        depends_on(required)
    for switch, _, library, reads in OPTIONAL:
        variant(switch, default=switch != "parquet", description=f"Read {reads}")
        depends_on(library, when=f"+{switch}")
    conflicts("+parquet", when="~safetensors", msg="Parquet needs Jansson too")

    def cmake_args(self) -> list[str]:
        return [
            self.define("IBC_BUILD_TESTS", False),
            *(
                self.define_from_variant(f"IBC_WITH_{name}", switch)
                for switch, name, *_ in OPTIONAL
            ),
        ]
