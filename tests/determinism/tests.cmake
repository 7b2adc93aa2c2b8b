# The reference for compare.sh, which `make determinism` runs.
add_executable(replay ${CMAKE_CURRENT_LIST_DIR}/replay.c)
picket_configure(replay)
target_link_libraries(replay PRIVATE picket_sandbox)
set_target_properties(replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
