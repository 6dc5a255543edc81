# Stands SimGrid's simulated MPI in for the real one, as its smpicc does. For tools/bench/simulate.py.

find_path(IBC_SIMGRID_INCLUDE_DIR smpi/smpi_helpers.h REQUIRED)
find_library(IBC_SIMGRID_LIBRARY simgrid REQUIRED)
add_library(MPI::MPI_C INTERFACE IMPORTED)
target_include_directories(MPI::MPI_C INTERFACE ${IBC_SIMGRID_INCLUDE_DIR}/smpi)
target_compile_definitions(MPI::MPI_C INTERFACE SMPI_NO_OVERRIDE_MALLOC)
target_compile_options(MPI::MPI_C INTERFACE -include smpi_helpers.h)
target_link_libraries(MPI::MPI_C INTERFACE ${IBC_SIMGRID_LIBRARY})

# The simulator loads a copy of the program for each rank, and calls its main.
set(CMAKE_C_VISIBILITY_PRESET default)
add_compile_options(-fno-semantic-interposition)
add_link_options(LINKER:-Bsymbolic)
