# Square roots and comparisons vectorise only if they are known to set no errno and raise no trap.
file(GLOB_RECURSE vectorised_sources ${CMAKE_CURRENT_LIST_DIR}/*.c
  ${PROJECT_SOURCE_DIR}/src/search/*.c)
list(APPEND vectorised_sources ${PROJECT_SOURCE_DIR}/src/dataset/row_type.c)
set_property(SOURCE ${vectorised_sources} APPEND PROPERTY COMPILE_OPTIONS -fno-math-errno
  -fno-trapping-math)
