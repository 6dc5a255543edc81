# Square roots and comparisons vectorise only if they are known to set no errno and raise no trap.
file(GLOB search_sources ${CMAKE_CURRENT_LIST_DIR}/*.c)
set_property(SOURCE ${search_sources} APPEND PROPERTY COMPILE_OPTIONS -fno-math-errno
  -fno-trapping-math)
