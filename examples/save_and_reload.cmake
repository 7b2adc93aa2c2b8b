target_link_libraries(example_save_and_reload PRIVATE picket::text)
