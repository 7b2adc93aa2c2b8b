file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(picket_sandbox STATIC ${sources})
add_library(picket::sandbox ALIAS picket_sandbox)
picket_configure(picket_sandbox)
set_target_properties(picket_sandbox PROPERTIES OUTPUT_NAME picket-sandbox)
target_include_directories(picket_sandbox PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(picket_sandbox PUBLIC picket)
