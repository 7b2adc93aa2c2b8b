if(TARGET picket_cli)
  file(GLOB scenes CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/scenes/*.yaml)
  add_test(NAME sense_scenes COMMAND picket_cli test ${scenes})
endif()
