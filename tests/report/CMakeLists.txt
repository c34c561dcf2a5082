target_sources(gui_tests PRIVATE dialog_test.cpp)

add_test(NAME report COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" $<TARGET_FILE:opdiff>)
set_tests_properties(report PROPERTIES SKIP_RETURN_CODE 77)
