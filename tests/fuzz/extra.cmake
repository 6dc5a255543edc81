# Each fuzz_NAME.c is a test that replays inputs/NAME or, with IBC_FUZZ, a libFuzzer program.

option(IBC_FUZZ "Build the fuzz targets for libFuzzer, as tools/fuzz does" OFF)

set(fuzz_folder ${CMAKE_CURRENT_LIST_DIR})
add_library(ibc_fuzz_harness STATIC ${fuzz_folder}/harness.c)
if(IBC_FUZZ)
  file(GLOB parsers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/base/*.c
    ${PROJECT_SOURCE_DIR}/src/io/*.c ${PROJECT_SOURCE_DIR}/src/import/*.c)
  target_sources(ibc_fuzz_harness PRIVATE ${parsers})
  target_compile_options(ibc_fuzz_harness PUBLIC -fsanitize=fuzzer-no-link)
  target_link_options(ibc_fuzz_harness INTERFACE -fsanitize=fuzzer)
  target_link_libraries(ibc_fuzz_harness PUBLIC ibc_settings)
else()
  target_sources(ibc_fuzz_harness PRIVATE ${fuzz_folder}/replay.c)
  target_link_libraries(ibc_fuzz_harness PUBLIC ibc_internal)
endif()

file(GLOB sources CONFIGURE_DEPENDS ${fuzz_folder}/fuzz_*.c)
foreach(source ${sources})
  string(REGEX REPLACE ".*/fuzz_(.*)\\.c" "\\1" name ${source})
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE ibc_fuzz_harness)
  file(GLOB inputs CONFIGURE_DEPENDS ${fuzz_folder}/inputs/${name}/*)
  ibc_add_test(fuzz.${name} fuzz fuzz_${name} ${inputs})
endforeach()
