if(TARGET picket_cli)
  file(GLOB scenes CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/scenes/*.yaml)
  add_test(NAME level_scenes COMMAND picket_cli test ${scenes})
  add_test(NAME level_why COMMAND ${CMAKE_CURRENT_LIST_DIR}/why.sh $<TARGET_FILE:picket_cli>
                                  ${PROJECT_SOURCE_DIR}/content/scenarios/breach.yaml)
endif()
