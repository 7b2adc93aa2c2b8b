pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

file(GLOB_RECURSE stock CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/content/*.yaml ${PROJECT_SOURCE_DIR}/content/*.obj)
# Rewritten only when the list changes, so that removing a file rebuilds the table too.
file(CONFIGURE OUTPUT stock_files.txt CONTENT "${stock}")
add_custom_command(OUTPUT stock_table.c
  COMMAND ${CMAKE_COMMAND} -DLIST=stock_files.txt -DOUT=stock_table.c -P ${CMAKE_CURRENT_SOURCE_DIR}/EmbedStock.cmake
  DEPENDS ${stock} EmbedStock.cmake ${CMAKE_CURRENT_BINARY_DIR}/stock_files.txt
  COMMENT "Embedding the stock files")

add_library(picket_text STATIC
  characters.c files.c load.c parse.c stock.c syntax_error.c write.c ${CMAKE_CURRENT_BINARY_DIR}/stock_table.c)
add_library(picket::text ALIAS picket_text)
picket_configure(picket_text)
set_target_properties(picket_text PROPERTIES OUTPUT_NAME picket-text)
target_compile_definitions(picket_text PRIVATE _XOPEN_SOURCE=700 _DARWIN_C_SOURCE)
target_include_directories(picket_text PRIVATE .
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(picket_text PUBLIC picket PRIVATE PkgConfig::YAML)
if(APPLE)
  target_link_libraries(picket_text PRIVATE iconv)
endif()
