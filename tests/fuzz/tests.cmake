# Each fuzz_NAME.c is a target. With the `fuzz` preset they also make `fuzzer`, which run.sh drives.
file(GLOB targets CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/fuzz_*.c)
list(TRANSFORM targets REPLACE ".*/fuzz_(.*)\\.c" "TARGET(\\1)" OUTPUT_VARIABLE listing)
list(JOIN listing "\n" listing)
file(CONFIGURE OUTPUT fuzz/targets.inc CONTENT "${listing}\n")

# The studio's routes need neither its server nor its page.
file(GLOB routes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/apps/studio/*.c)
list(FILTER routes EXCLUDE REGEX "/server\\.c$")
find_library(CIVETWEB_LIBRARY civetweb REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_library(fuzz_targets OBJECT ${targets} fuzz/inputs.c fuzz/exercise.c fuzz/libfuzzer.c ${routes}
  ${PROJECT_SOURCE_DIR}/apps/cli/path_queries.c)
picket_configure(fuzz_targets)
target_include_directories(fuzz_targets PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/fuzz)
target_link_libraries(fuzz_targets PUBLIC test_support picket_common PkgConfig::JANSSON ${CIVETWEB_LIBRARY})

add_executable(fuzz_driver fuzz/driver.c)
picket_configure(fuzz_driver)
target_link_libraries(fuzz_driver PRIVATE fuzz_targets)
set_target_properties(fuzz_driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(PICKET_SANITIZE MATCHES "fuzzer")
  add_executable(fuzzer $<TARGET_OBJECTS:fuzz_targets>)
  picket_configure(fuzzer)
  target_link_libraries(fuzzer PRIVATE $<TARGET_PROPERTY:fuzz_targets,INTERFACE_LINK_LIBRARIES>)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

# With as many mutations as take about a second.
foreach(run IN ITEMS "assets 600" "expression 10000" "gltf 2000"
    "map 600" "obj 1000" "pack 600" "queries 3000" "recording 500"
    "save 600" "state 500" "studio 1000" "tiled 3000")
  separate_arguments(run)
  list(GET run 0 name)
  add_test(NAME fuzz_${name} COMMAND fuzz_driver ${run})
  set_tests_properties(fuzz_${name} PROPERTIES TIMEOUT 600)
endforeach()
