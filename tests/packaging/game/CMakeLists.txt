# A user's project, which check.sh copies out of the checkout together with examples/guard.c.
cmake_minimum_required(VERSION 3.21)
project(game C)

if(PICKET_URL)
  include(FetchContent)
  FetchContent_Declare(picket GIT_REPOSITORY ${PICKET_URL} GIT_TAG main)
  FetchContent_MakeAvailable(picket)
else()
  find_package(picket 1 REQUIRED COMPONENTS text threads bake sandbox)
  add_executable(tools tools.c)
  target_link_libraries(tools PRIVATE picket::bake picket::sandbox picket::threads)
endif()

add_executable(guard guard.c)
target_link_libraries(guard PRIVATE picket::picket)
