add_executable(cli_tests ../../support/plain_main.cpp dump_commands_test.cpp)
target_link_libraries(cli_tests PRIVATE dump_test_support nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE OPDIFF_PROGRAM="$<TARGET_FILE:opdiff>")
add_dependencies(cli_tests opdiff)
add_test(NAME cli COMMAND cli_tests)

target_sources(cli_tests PRIVATE integrations_test.cpp)
target_link_libraries(cli_tests PRIVATE opdiff_cli opdiff_programl_proto)
