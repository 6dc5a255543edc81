if(TARGET test_progress)
  target_sources(test_progress PRIVATE ${PROJECT_SOURCE_DIR}/src/cli/progress.c)
endif()
