# Sanitized objects need their run-time library, which needs an operating system.
if(NOT IBC_SANITIZE)
  ibc_add_test(emulated.kernels emulated env CC=${CMAKE_C_COMPILER}
    ${PROJECT_SOURCE_DIR}/tools/emulate-kernels ${PROJECT_BINARY_DIR})
endif()

# The tool compiles these itself. This target gives them the project's warnings and linters.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_library(ibc_emulated OBJECT ${CMAKE_CURRENT_LIST_DIR}/check_kernels.c
    ${CMAKE_CURRENT_LIST_DIR}/runtime.c)
  target_link_libraries(ibc_emulated PRIVATE ibc_settings)
endif()
