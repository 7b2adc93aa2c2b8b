if(TARGET picket_cli)
  file(GLOB scenes CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/scenes/*.yaml)
  add_test(NAME stock_scenes COMMAND picket_cli test ${scenes})
  # Release 1 wrote the save, with `picket run old-brains.yaml --seconds 2 --save`.
  add_test(NAME stock_format_1_save WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/format-1
           COMMAND picket_cli run old-brains.yaml --load old-brains.save)
  set_tests_properties(stock_format_1_save PROPERTIES PASS_REGULAR_EXPRESSION "Expectations met: 5 of 5")
endif()
