find_package(Threads REQUIRED)

add_library(picket_threads STATIC threads.c)
picket_configure(picket_threads)
target_include_directories(picket_threads PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(picket_threads PUBLIC picket Threads::Threads)
set_target_properties(picket_threads PROPERTIES OUTPUT_NAME picket-threads)
add_library(picket::threads ALIAS picket_threads)
