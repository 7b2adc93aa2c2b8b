enable_language(CXX)
pkg_check_modules(IMPORTERS REQUIRED IMPORTED_TARGET assimp expat jansson zlib libzstd nettle liburiparser polyclipping)
find_path(RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation REQUIRED)
find_library(RECAST_LIBRARY Recast REQUIRED)
find_path(MESHOPT_INCLUDE_DIR meshoptimizer.h REQUIRED)
find_library(MESHOPT_LIBRARY meshoptimizer REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
add_library(picket_bake STATIC ${sources})
add_library(picket::bake ALIAS picket_bake)
picket_configure(picket_bake)
set_target_properties(picket_bake PROPERTIES OUTPUT_NAME picket-bake)
target_compile_definitions(picket_bake PRIVATE _XOPEN_SOURCE=700)
target_include_directories(picket_bake
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_include_directories(picket_bake SYSTEM PRIVATE ${RECAST_INCLUDE_DIR} ${MESHOPT_INCLUDE_DIR})
target_link_libraries(picket_bake PUBLIC picket_text picket PRIVATE PkgConfig::IMPORTERS
  ${RECAST_LIBRARY} ${MESHOPT_LIBRARY})

# C++ is enabled in this folder alone, so programs elsewhere link with the C driver and need its runtime named.
target_link_libraries(picket_bake PRIVATE ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
