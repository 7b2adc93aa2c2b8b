enable_language(CXX)

find_package(embree QUIET)
find_path(DETOUR_INCLUDE_DIR DetourCrowd.h PATH_SUFFIXES recastnavigation REQUIRED)
find_library(DETOUR_LIBRARY Detour REQUIRED)
find_library(DETOUR_CROWD_LIBRARY DetourCrowd REQUIRED)
find_library(DETOUR_TILE_CACHE_LIBRARY DetourTileCache REQUIRED)
find_library(BENCH_RECAST_LIBRARY Recast REQUIRED)
if(NOT embree_FOUND)
  message(FATAL_ERROR "The benchmarks need Embree 3 or 4 (libembree-dev)")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)

# A file NAME.c or NAME.cpp that has BENCH_WORKLOAD(NAME) in it is a workload.
set(workloads "")
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  file(STRINGS ${source} defined REGEX "^BENCH_WORKLOAD\\(${name}\\)")
  if(defined)
    string(APPEND workloads "WORKLOAD(${name})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT workloads.inc CONTENT "${workloads}")

add_executable(picket-bench ${sources})
picket_configure(picket-bench)
target_include_directories(picket-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(picket-bench SYSTEM PRIVATE ${DETOUR_INCLUDE_DIR})
target_compile_definitions(picket-bench PRIVATE
  _XOPEN_SOURCE=700 EMBREE_MAJOR=${embree_VERSION_MAJOR} PICKET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
foreach(library picket_bake picket_text picket_threads)
  target_link_libraries(picket-bench PRIVATE $<TARGET_NAME_IF_EXISTS:${library}>)
endforeach()
target_link_libraries(picket-bench PRIVATE picket embree
  ${DETOUR_CROWD_LIBRARY} ${DETOUR_TILE_CACHE_LIBRARY} ${DETOUR_LIBRARY} ${BENCH_RECAST_LIBRARY})
