# ODE answers this example's rays, and Detour its paths.
find_package(PkgConfig QUIET)
pkg_check_modules(ODE QUIET IMPORTED_TARGET ode)
find_path(DETOUR_INCLUDE_DIR DetourNavMesh.h PATH_SUFFIXES recastnavigation)
find_library(DETOUR_LIBRARY Detour)
if(NOT ODE_FOUND OR NOT DETOUR_LIBRARY OR NOT TARGET picket_text)
  message(FATAL_ERROR "The host_world example needs ODE (libode-dev), Detour (librecast-dev) and libpicket-text")
endif()

target_sources(example_host_world PRIVATE host_world/physics.c host_world/navigation.cpp)
target_include_directories(example_host_world SYSTEM PRIVATE ${DETOUR_INCLUDE_DIR})
target_link_libraries(example_host_world PRIVATE picket_text PkgConfig::ODE ${DETOUR_LIBRARY})
