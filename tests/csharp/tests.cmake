if(TARGET picket_csharp)
  set(here ${CMAKE_CURRENT_LIST_DIR})
  set(out ${PROJECT_BINARY_DIR}/csharp)
  set(binding ${PROJECT_SOURCE_DIR}/bindings/csharp)

  # What C says, for the tests to compare with.
  add_custom_command(OUTPUT csharp_layout.c DEPENDS picket_csharp ${out}/layout.c
    COMMAND ${CMAKE_COMMAND} -E copy ${out}/layout.c csharp_layout.c)
  add_executable(csharp_layout ${CMAKE_CURRENT_BINARY_DIR}/csharp_layout.c)
  add_executable(csharp_scenario ${here}/scenario.c)
  foreach(program csharp_layout csharp_scenario)
    picket_configure(${program})
    target_link_libraries(${program} PRIVATE picket_text)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${out})
  endforeach()

  file(GLOB tests CONFIGURE_DEPENDS ${here}/*.cs)
  add_custom_command(OUTPUT ${out}/Tests.exe DEPENDS picket_csharp ${out}/Picket.dll ${tests} VERBATIM
    COMMAND ${PICKET_MCS} -out:${out}/Tests.exe -r:${out}/Picket.dll ${tests})

  # The manual's first example, with the command that the manual gives.
  add_custom_command(OUTPUT ${out}/Guard.exe DEPENDS picket_csharp ${out}/Picket.dll ${here}/game/Program.cs VERBATIM
    COMMAND ${MCS} -out:${out}/Guard.exe -r:${out}/Picket.dll ${here}/game/Program.cs)

  # As Unity would: from the sources, with its symbol defined.
  file(GLOB_RECURSE unity CONFIGURE_DEPENDS ${binding}/Picket/*.cs ${binding}/Unity/*.cs ${here}/unity/*.cs)
  add_custom_command(OUTPUT ${out}/UnityTests.exe DEPENDS picket_csharp ${out}/Picket.dll ${unity} ${here}/Check.cs VERBATIM
    COMMAND ${PICKET_MCS} -out:${out}/UnityTests.exe -define:UNITY_5_3_OR_NEWER ${unity} ${here}/Check.cs
            ${out}/Generated/Native.cs ${out}/Generated/Types.cs)
  add_custom_target(csharp_tests ALL DEPENDS ${out}/Tests.exe ${out}/Guard.exe ${out}/UnityTests.exe csharp_layout csharp_scenario)

  add_test(NAME csharp_mono COMMAND ${MONO} --debug ${out}/Tests.exe ${out} ${here})
  add_test(NAME csharp_guard COMMAND ${MONO} ${out}/Guard.exe)
  add_test(NAME csharp_unity COMMAND ${MONO} --debug ${out}/UnityTests.exe ${out} ${here})
endif()
