# Six builds of the library, when tools/matrix asks for them.
if(TEST package.pip)
  set_tests_properties(package.pip PROPERTIES TIMEOUT 3600)
endif()
