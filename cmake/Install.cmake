# What `cmake --install` and CPack ship: the libraries, their headers, the single file, the tools and the stock content.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

file(GLOB_RECURSE core_files CONFIGURE_DEPENDS src/*.c src/*.h src/*.inc include/*.h)
add_custom_command(OUTPUT single/picket.c single/picket.h
  COMMAND ${CMAKE_COMMAND} -DOUT=single -P ${CMAKE_CURRENT_LIST_DIR}/Amalgamate.cmake
  DEPENDS ${core_files} ${CMAKE_CURRENT_LIST_DIR}/Amalgamate.cmake
  COMMENT "Writing the core as one C file")
add_custom_target(picket_single ALL DEPENDS single/picket.c single/picket.h)
install(DIRECTORY ${PROJECT_BINARY_DIR}/single DESTINATION ${CMAKE_INSTALL_DATADIR}/picket)

# Each part has an export set of its own, so that finding the core never asks for another part's dependencies.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/picket)
function(picket_install_part target part headers)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${part})
    install(TARGETS ${target} EXPORT picket-${part})
    install(EXPORT picket-${part} NAMESPACE picket:: DESTINATION ${package_folder} FILE ${part}-targets.cmake)
    install(DIRECTORY ${headers}/picket TYPE INCLUDE)
  endif()
endfunction()
picket_install_part(picket picket include)
picket_install_part(picket_shared shared include)
foreach(part threads text bake sandbox)
  picket_install_part(picket_${part} ${part} ${part}/include)
endforeach()
write_basic_package_version_file(picket-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/picket-config.cmake ${PROJECT_BINARY_DIR}/picket-config-version.cmake DESTINATION ${package_folder})

# The prefix is found from the file's own place, so that an unpacked tarball works anywhere.
file(RELATIVE_PATH up_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
function(picket_install_pkg_config name description requires libraries)
  configure_file(cmake/picket.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
picket_install_pkg_config(picket "${PROJECT_DESCRIPTION}" "" "-lpicket -lm")

install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
if(PICKET_TOOLS)
  picket_install_pkg_config(picket-text "Picket's asset files" "picket yaml-0.1" "-lpicket-text")
  install(TARGETS picket_cli)
  install(DIRECTORY content schema DESTINATION ${CMAKE_INSTALL_DATADIR}/picket)
endif()

set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_CONTACT "The Picket maintainers")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-dejavu-core, libyaml-dev")
include(CPack)
