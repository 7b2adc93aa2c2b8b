file(GLOB sources CONFIGURE_DEPENDS */*.c)

add_library(picket_objects OBJECT ${sources})
picket_configure(picket_objects)
target_include_directories(picket_objects PRIVATE . ../include)
target_compile_definitions(picket_objects PRIVATE
  PK_BUILDING PK_STRICT_FLAGS $<$<NOT:$<BOOL:${PICKET_SIMD}>>:PK_NO_SIMD>)
if(NOT MSVC)
  target_compile_options(picket_objects PRIVATE -fno-fast-math -fno-math-errno)
endif()

function(picket_core_library target kind)
  add_library(${target} ${kind} $<TARGET_OBJECTS:picket_objects>)
  picket_configure(${target})
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  target_link_libraries(${target} PUBLIC $<$<BOOL:${UNIX}>:m>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME picket)
endfunction()

picket_core_library(picket STATIC)
add_library(picket::picket ALIAS picket)

if(PROJECT_IS_TOP_LEVEL AND NOT PICKET_SANITIZE)
  picket_core_library(picket_shared SHARED)
  set_target_properties(picket_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endif()
