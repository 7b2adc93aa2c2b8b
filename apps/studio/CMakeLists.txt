find_program(NODE_PROGRAM NAMES node nodejs)
find_library(CIVETWEB_LIBRARY civetweb)
find_path(CIVETWEB_INCLUDE_DIR civetweb.h)
if(NOT NODE_PROGRAM OR NOT CIVETWEB_LIBRARY OR NOT CIVETWEB_INCLUDE_DIR)
  message(FATAL_ERROR "The studio needs Node.js and CivetWeb: run `tools/install-packages.sh build`, "
    "or configure with -DPICKET_STUDIO=OFF")
endif()
find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS page/src/*)
add_custom_command(OUTPUT page_files.c
  COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/page/scripts/build.js ${CMAKE_CURRENT_BINARY_DIR}/page_files.c
  DEPENDS ${page_sources} page/index.html page/package-lock.json page/vite.config.js page/scripts/build.js
  COMMENT "Building the studio's page")
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_files.c PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(picket_studio STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/page_files.c)
picket_configure(picket_studio)
target_include_directories(picket_studio PRIVATE ${CIVETWEB_INCLUDE_DIR})
target_link_libraries(picket_studio PUBLIC picket_common PkgConfig::JANSSON ${CIVETWEB_LIBRARY} Threads::Threads)
