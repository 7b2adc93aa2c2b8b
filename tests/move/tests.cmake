if(TARGET picket_cli)
  file(GLOB scenes CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/scenes/*.yaml)
  add_test(NAME move_scenes COMMAND picket_cli test ${scenes})
  # Release 1 wrote the save, with `picket run mid-walk.yaml --seconds 2.5 --save`.
  add_test(NAME move_format_1_save WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/format-1
           COMMAND picket_cli run mid-walk.yaml --load mid-walk.save)
  set_tests_properties(move_format_1_save PROPERTIES PASS_REGULAR_EXPRESSION "Expectations met: 6 of 6")
endif()
