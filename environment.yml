# Everything that builds and runs ibc, without root. See docs/install.md.
name: ibc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cmake
  - ninja
  - pkg-config
  - openmpi
  - hdf5
  - openblas
  - zlib
  - yaml
  - xxhash
  - icu
  - libarchive
  - libpng
  - libjpeg-turbo
  - liblzf
  - libdeflate
  - libtiff
  - giflib
  - libwebp-base
  - zstd
  - jansson
  - libduckdb-devel
  # For the Python package.
  - pip
  - scikit-build-core
  - numpy
