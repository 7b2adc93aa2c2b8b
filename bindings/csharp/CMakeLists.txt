# The C# binding: one native library that holds the core and the YAML reader, and Picket.dll, built with Mono.
find_program(MCS mcs REQUIRED)
find_program(MONO mono REQUIRED)
find_library(YAML_ARCHIVE libyaml.a REQUIRED)
set(out ${PROJECT_BINARY_DIR}/csharp)
set(PICKET_MCS ${MCS} -nologo -langversion:7.2 -unsafe -optimize -debug -warn:4 -warnaserror CACHE INTERNAL "")

# Not "picket": on Windows that would be the name of the managed Picket.dll.
add_library(picket_native SHARED $<TARGET_OBJECTS:picket_objects>)
picket_configure(picket_native)
set_target_properties(picket_native PROPERTIES LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${out})
add_dependencies(picket_native picket_text)
set_property(TARGET picket_native PROPERTY LINK_DEPENDS $<TARGET_FILE:picket_text>)
target_link_libraries(picket_native PRIVATE
  -Wl,--whole-archive $<TARGET_FILE:picket_text> -Wl,--no-whole-archive,--exclude-libs,libyaml.a,-z,defs
  ${YAML_ARCHIVE} m)

file(GLOB generator CONFIGURE_DEPENDS Generator/*.cs)
file(GLOB headers CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/include/picket/*.h ${PROJECT_SOURCE_DIR}/text/include/picket/*.h)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS Picket/*.cs)
set(generated ${out}/Generated/Native.cs ${out}/Generated/Types.cs)

add_custom_command(OUTPUT ${out}/Generator.exe DEPENDS ${generator} VERBATIM
  COMMAND ${PICKET_MCS} -out:${out}/Generator.exe ${generator})
add_custom_command(OUTPUT ${generated} ${out}/layout.c DEPENDS ${out}/Generator.exe ${headers} VERBATIM
  COMMAND ${MONO} ${out}/Generator.exe ${out} ${headers})
add_custom_command(OUTPUT ${out}/Picket.dll DEPENDS ${sources} ${generated} VERBATIM
  COMMAND ${PICKET_MCS} -target:library -out:${out}/Picket.dll ${sources} ${generated})
add_custom_target(picket_csharp ALL DEPENDS ${out}/Picket.dll picket_native)

add_custom_target(picket_csharp_bench DEPENDS picket_csharp VERBATIM
  COMMAND ${PICKET_MCS} -out:${out}/Snapshots.exe -r:${out}/Picket.dll ${CMAKE_CURRENT_SOURCE_DIR}/Bench/Snapshots.cs
  COMMAND ${MONO} ${out}/Snapshots.exe)
