file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_test(NAME docs_snippets COMMAND ${CMAKE_CURRENT_LIST_DIR}/snippets.sh ${PROJECT_BINARY_DIR} ${pages})
add_test(NAME layers COMMAND ${PROJECT_SOURCE_DIR}/tools/check-layers.sh)
add_test(NAME cycles COMMAND ${PROJECT_SOURCE_DIR}/tools/check-cycles.sh ${PROJECT_BINARY_DIR})
