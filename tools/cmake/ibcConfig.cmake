# find_package(ibc) gives the target ibc::ibc, which brings MPI with it.

include(CMakeFindDependencyMacro)
if(CMAKE_C_COMPILER_LOADED)
  set(_ibc_language C)
else()
  set(_ibc_language CXX)
endif()
find_dependency(MPI COMPONENTS ${_ibc_language})

if(NOT TARGET ibc::ibc)
  include(${CMAKE_CURRENT_LIST_DIR}/ibcTargets.cmake)
  set_property(TARGET ibc::ibc APPEND PROPERTY INTERFACE_LINK_LIBRARIES MPI::MPI_${_ibc_language})
endif()
unset(_ibc_language)
