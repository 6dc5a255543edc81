# The Python package is its sources with the library beside them. The build tree has it as links,
# for use with PYTHONPATH=build/python.

set(package ${PROJECT_BINARY_DIR}/python/ibc)
file(GLOB package_files CONFIGURE_DEPENDS
  ${CMAKE_CURRENT_LIST_DIR}/ibc/*.py ${CMAKE_CURRENT_LIST_DIR}/ibc/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file ${package_files})
  get_filename_component(name ${file} NAME)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../lib/libibc.so ${package}/libibc.so SYMBOLIC)

# Under pip. A wheel cannot hold links, and must find the libraries of site modules unaided.
if(SKBUILD)
  set_target_properties(ibc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET ibc PROPERTY VERSION)
  set_property(TARGET ibc PROPERTY SOVERSION)
  install(TARGETS ibc LIBRARY DESTINATION ibc)
endif()
