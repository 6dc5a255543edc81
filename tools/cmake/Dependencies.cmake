# Finds the libraries and gathers them in the target ibc_dependencies.

include(CheckCSourceCompiles)
include(CheckLibraryExists)

if(IBC_SIMGRID)
  include(${CMAKE_CURRENT_LIST_DIR}/SimGrid.cmake)
else()
  find_package(MPI 3.0 REQUIRED COMPONENTS C)
endif()
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(HDF5 1.10.5 REQUIRED COMPONENTS C)
find_package(PkgConfig QUIET)

add_library(ibc_dependencies INTERFACE)
target_include_directories(ibc_dependencies SYSTEM INTERFACE ${HDF5_INCLUDE_DIRS})
if(IBC_SIMGRID)
  # Simulated ranks take turns on one thread, so they cannot each open OpenMP regions of their own.
  set_target_properties(OpenMP::OpenMP_C PROPERTIES INTERFACE_COMPILE_OPTIONS
    "-fopenmp-simd;-Wno-unknown-pragmas;-Wno-unused;-Wno-unused-parameter")
endif()
target_link_libraries(ibc_dependencies INTERFACE MPI::MPI_C OpenMP::OpenMP_C Threads::Threads
  ${HDF5_LIBRARIES} m ${CMAKE_DL_LIBS})

# Sets IBC_NAME_INCLUDE_DIR and IBC_NAME_LIBRARY, unless the user has, and `found`.
# pkg-config only gives hints, as many site modules have no .pc file.
# Further arguments are more subfolders of include/ in which the header may be.
function(ibc_find_library name module header library)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(ibc_hint_${library} QUIET ${module})
  endif()
  find_library(IBC_${name}_LIBRARY ${library}
    HINTS ${ibc_hint_${library}_LIBRARY_DIRS} ENV LIBRARY_PATH)
  set(found FALSE PARENT_SCOPE)
  if(NOT IBC_${name}_LIBRARY)
    return()
  endif()
  list(GET IBC_${name}_LIBRARY 0 first)
  get_filename_component(folder ${first} DIRECTORY)
  find_path(IBC_${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${module} ${ARGN}
    HINTS ${folder}/../include ${ibc_hint_${library}_INCLUDE_DIRS} ENV CPATH)
  if(IBC_${name}_INCLUDE_DIR)
    target_include_directories(ibc_dependencies SYSTEM INTERFACE ${IBC_${name}_INCLUDE_DIR})
    target_link_libraries(ibc_dependencies INTERFACE ${IBC_${name}_LIBRARY})
    set(found TRUE PARENT_SCOPE)
  endif()
endfunction()

function(ibc_required_library name module header library package)
  ibc_find_library(${name} ${module} ${header} ${library})
  if(NOT found)
    message(SEND_ERROR "lib${library} or its header ${header} was not found. Install it (Debian: "
      "${package}), load its module, or add its prefix to CMAKE_PREFIX_PATH.")
  endif()
endfunction()

set(ibc_absent_libraries "")
# A further argument is a function that a release must have to be new enough.
function(ibc_optional_library name module header library purpose)
  option(IBC_WITH_${name} "Use lib${library}, if found, to read ${purpose}" ON)
  set(found FALSE)
  if(IBC_WITH_${name})
    ibc_find_library(${name} ${module} ${header} ${library})
  endif()
  if(found AND ARGN)
    check_library_exists(${IBC_${name}_LIBRARY} ${ARGN} "" IBC_${name}_IS_NEW_ENOUGH)
    set(found ${IBC_${name}_IS_NEW_ENOUGH})
  endif()
  if(found)
    target_compile_definitions(ibc_dependencies INTERFACE IBC_HAVE_${name})
  else()
    set(ibc_absent_libraries ${ibc_absent_libraries} ${name} PARENT_SCOPE)
    message(STATUS "Building without lib${library}: ibc will not read ${purpose}")
  endif()
endfunction()

# OpenBLAS, else FlexiBLAS, else whatever CMake's FindLAPACK gives; BLA_VENDOR goes straight to that.
function(ibc_find_blas)
  set(found FALSE)
  foreach(library openblas flexiblas)
    if(NOT found AND NOT BLA_VENDOR)
      ibc_find_library(BLAS ${library} cblas.h ${library} flexiblas)
    endif()
  endforeach()
  set(CMAKE_REQUIRED_LIBRARIES ${IBC_BLAS_LIBRARY})
  if(NOT found)
    find_package(LAPACK QUIET)
    find_path(IBC_BLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas flexiblas blis HINTS ENV CPATH)
    if(NOT LAPACK_FOUND OR NOT IBC_BLAS_INCLUDE_DIR)
      message(FATAL_ERROR "No BLAS with LAPACK and cblas.h was found. Install OpenBLAS (Debian: "
        "libopenblas-dev), load its module, or set IBC_BLAS_LIBRARY and IBC_BLAS_INCLUDE_DIR.")
    endif()
    set(CMAKE_REQUIRED_LIBRARIES ${LAPACK_LIBRARIES})
    target_include_directories(ibc_dependencies SYSTEM INTERFACE ${IBC_BLAS_INCLUDE_DIR})
    target_link_libraries(ibc_dependencies INTERFACE ${LAPACK_LIBRARIES})
  endif()

  check_c_source_compiles("void cblas_sgemm(void); void dsyev_(void);
    int main(void) { cblas_sgemm(); dsyev_(); return 0; }" IBC_BLAS_IS_COMPLETE)
  if(NOT IBC_BLAS_IS_COMPLETE)
    unset(IBC_BLAS_IS_COMPLETE CACHE)
    message(FATAL_ERROR "${CMAKE_REQUIRED_LIBRARIES} lacks CBLAS or LAPACK. Name libraries that "
      "have both, as in -DIBC_BLAS_LIBRARY='/path/liblapack.so;/path/libcblas.so'.")
  endif()
endfunction()

ibc_find_blas()
ibc_required_library(ZLIB zlib zlib.h z zlib1g-dev)
ibc_required_library(YAML yaml-0.1 yaml.h yaml libyaml-dev)
ibc_required_library(XXHASH libxxhash xxhash.h xxhash libxxhash-dev)
ibc_required_library(ICU icu-uc unicode/ucnv.h icuuc libicu-dev)
ibc_optional_library(ARCHIVE libarchive archive.h archive "tar, zip and .npz files")
ibc_optional_library(PNG libpng png.h png "PNG images")
ibc_optional_library(JPEG libjpeg jpeglib.h jpeg "JPEG images")
ibc_optional_library(LZF liblzf lzf.h lzf "LZF-compressed HDF5")
ibc_optional_library(DEFLATE libdeflate libdeflate.h deflate "gzipped HDF5 faster")
ibc_optional_library(TIFF libtiff-4 tiffio.h tiff "TIFF images" TIFFOpenOptionsAlloc)
ibc_optional_library(GIF libgif gif_lib.h gif "GIF images")
ibc_optional_library(WEBP libwebp webp/decode.h webp "WebP images")
ibc_optional_library(ZSTD libzstd zstd.h zstd "zstd with a long window")
ibc_optional_library(JANSSON jansson jansson.h jansson "safetensors")
# Jansson reads the types that pandas and Hugging Face state in a Parquet file.
if(JANSSON IN_LIST ibc_absent_libraries)
  set(IBC_WITH_DUCKDB OFF)
endif()
ibc_optional_library(DUCKDB duckdb duckdb.h duckdb "Parquet files")
