# The tracks need neither the server nor the page.
target_sources(studio_tracks PRIVATE ${PROJECT_SOURCE_DIR}/apps/studio/roster.c ${PROJECT_SOURCE_DIR}/apps/studio/tracks.c)
target_link_libraries(studio_tracks PRIVATE picket_common)
target_compile_definitions(studio_tracks PRIVATE STUDIO_SCENES="${CMAKE_CURRENT_LIST_DIR}/scenes")

if(NOT TARGET picket_studio)
  return()
endif()
file(GLOB suites CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.test.ts)
foreach(suite IN LISTS suites)
  get_filename_component(name ${suite} NAME_WE)
  add_test(NAME studio_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND ${NODE_PROGRAM} ${PROJECT_SOURCE_DIR}/apps/studio/page/scripts/test.js ${suite})
  set_tests_properties(studio_${name} PROPERTIES ENVIRONMENT PICKET=$<TARGET_FILE:picket_cli> TIMEOUT 600)
endforeach()
