pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET cairo)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# Each command_NAME.c defines `const Command command_NAME`.
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} command_*.c)
list(TRANSFORM commands REPLACE "command_(.*)\\.c" "COMMAND(\\1)")
list(JOIN commands "\n" commands)
file(CONFIGURE OUTPUT commands.inc CONTENT "${commands}\n")

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(picket_cli EXCLUDE_FROM_ALL ${sources})
picket_configure(picket_cli)
target_include_directories(picket_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(picket_cli PRIVATE picket_common PkgConfig::CAIRO PkgConfig::JANSSON)
set_target_properties(picket_cli PROPERTIES OUTPUT_NAME picket)
