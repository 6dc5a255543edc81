# The kernels on this processor, and on others under emulation.
add_executable(check_kernels ${CMAKE_CURRENT_LIST_DIR}/check_kernels.c)
target_link_libraries(check_kernels PRIVATE ibc_internal)
ibc_add_test(unit.scanners unit check_kernels)

# Sanitized code needs an operating system, and more address space than qemu gives.
if(NOT IBC_SANITIZE)
  ibc_add_test(emulated.bochs emulated env CC=${CMAKE_C_COMPILER}
    ${PROJECT_SOURCE_DIR}/tools/emulate-kernels ${PROJECT_BINARY_DIR})
  ibc_add_python_tests(emulated)
endif()

# The tool compiles this itself. The target gives it the project's warnings and linters.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_library(ibc_emulated_runtime OBJECT ${CMAKE_CURRENT_LIST_DIR}/runtime.c)
  target_link_libraries(ibc_emulated_runtime PRIVATE ibc_settings)
endif()
