target_link_libraries(example_stock_squad PRIVATE picket::text)
