target_link_libraries(example_export_manifest PRIVATE picket::text)
