# Each NAME.c is one program, and a test: it exits with 1 if it does not see what it expects. An example that needs
# more than the core names its libraries in NAME.cmake.
file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS examples)
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name} ${source})
  picket_configure(example_${name})
  target_link_libraries(example_${name} PRIVATE picket::picket)
  set_target_properties(example_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  include(${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake OPTIONAL)
  add_test(NAME example_${name} COMMAND example_${name})
endforeach()
