if(TARGET picket_cli)
  add_test(NAME nav_command COMMAND ${CMAKE_CURRENT_LIST_DIR}/command.sh $<TARGET_FILE:picket_cli>)
endif()
