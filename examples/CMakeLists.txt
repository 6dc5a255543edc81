# Builds the example against an installed ibc:
#
#   cmake -S examples -B build-example -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-example
cmake_minimum_required(VERSION 3.18)
project(ibc_example LANGUAGES C)

find_package(ibc 1 REQUIRED)
add_executable(measure_rows measure_rows.c)
target_link_libraries(measure_rows PRIVATE ibc::ibc m)
