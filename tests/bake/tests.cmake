# These tests make their own FBX, glTF and compressed Tiled files.
pkg_check_modules(EXPORTERS REQUIRED IMPORTED_TARGET assimp zlib libzstd)
target_link_libraries(bake_meshes PRIVATE PkgConfig::EXPORTERS)
target_link_libraries(bake_maps PRIVATE PkgConfig::EXPORTERS)

file(GLOB scenes CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/scenes/*.yaml)
add_test(NAME bake_scenes COMMAND picket_cli test ${scenes})
