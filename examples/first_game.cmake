add_custom_command(OUTPUT yard.pack
  COMMAND picket_cli pack ${CMAKE_CURRENT_SOURCE_DIR}/yard.yaml --output yard.pack
  DEPENDS picket_cli yard.yaml)
target_sources(example_first_game PRIVATE yard.pack)
