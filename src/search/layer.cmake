# Square roots and comparisons vectorise only if they are known to set no errno and raise no trap.
file(GLOB_RECURSE search_sources ${CMAKE_CURRENT_LIST_DIR}/*.c)
list(APPEND search_sources ${PROJECT_SOURCE_DIR}/src/dataset/row_type.c)
set_property(SOURCE ${search_sources} APPEND PROPERTY COMPILE_OPTIONS -fno-math-errno
  -fno-trapping-math)
