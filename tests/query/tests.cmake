# The example's Detour wrapper is the host.
target_sources(query_back_ends PRIVATE ${PROJECT_SOURCE_DIR}/examples/host_world/navigation.cpp)
target_include_directories(query_back_ends PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_include_directories(query_back_ends SYSTEM PRIVATE ${DETOUR_INCLUDE_DIR})
target_link_libraries(query_back_ends PRIVATE ${DETOUR_LIBRARY})
