# The Godot add-on's library for Linux. Its header comes from Godot, so it is built only on request: `make godot`.
find_library(YAML_ARCHIVE libyaml.a)
if(NOT YAML_ARCHIVE)
  return()
endif()

set(interface ${CMAKE_CURRENT_BINARY_DIR}/gdextension_interface.h)
add_custom_command(OUTPUT ${interface} VERBATIM
  COMMAND ${PROJECT_SOURCE_DIR}/tools/godot.sh --headless --quiet --dump-gdextension-interface)
add_custom_target(godot_interface DEPENDS ${interface})

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(picket_godot MODULE EXCLUDE_FROM_ALL ${sources})
picket_configure(picket_godot)
add_dependencies(picket_godot godot_interface picket_text)
set_target_properties(picket_godot PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(picket_godot PRIVATE ${PROJECT_SOURCE_DIR}/text/include)
target_include_directories(picket_godot SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# libyaml goes inside it, since a player's machine may have none.
target_link_libraries(picket_godot PRIVATE $<TARGET_FILE:picket_text> picket ${YAML_ARCHIVE})
target_link_options(picket_godot PRIVATE -Wl,--exclude-libs,ALL,-z,defs)
