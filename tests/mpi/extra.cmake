if(TARGET mpi_test_allocation_failure)
  file(GLOB frame_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cli/*.c)
  list(FILTER frame_sources EXCLUDE REGEX "/main\\.c$")
  target_sources(mpi_test_allocation_failure PRIVATE ${frame_sources})
  target_link_options(mpi_test_allocation_failure PRIVATE
    LINKER:--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=fsync)
endif()
