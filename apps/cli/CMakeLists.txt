pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET cairo)

# Each command_NAME.c defines `const Command command_NAME`.
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} command_*.c)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
if(NOT PICKET_STUDIO)
  list(REMOVE_ITEM commands command_studio.c)
  list(REMOVE_ITEM sources command_studio.c)
endif()
list(TRANSFORM commands REPLACE "command_(.*)\\.c" "COMMAND(\\1)")
list(JOIN commands "\n" commands)
file(CONFIGURE OUTPUT commands.inc CONTENT "${commands}\n")

add_executable(picket_cli ${sources})
picket_configure(picket_cli)
target_include_directories(picket_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(picket_cli PRIVATE picket_common PkgConfig::CAIRO)
target_link_libraries(picket_cli PRIVATE $<TARGET_NAME_IF_EXISTS:picket_studio>)
set_target_properties(picket_cli PROPERTIES OUTPUT_NAME picket)
