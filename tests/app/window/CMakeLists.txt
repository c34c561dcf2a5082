find_package(Qt6 REQUIRED COMPONENTS Test)

add_executable(gui_tests
  ../../core/diff/diff_support.cpp
  ../../core/view/view_support.cpp
  ../../render/drawn_marks_test.cpp
  ../../render/export_test.cpp
  ../../render/far_titles_test.cpp
  ../../render/layout_test.cpp
  ../../render/lodging_test.cpp
  ../../render/ports_test.cpp
  ../../render/scene_support.cpp
  ../../render/summary_page_test.cpp
  ../../support/gui_main.cpp
  camera_test.cpp
  changes_test.cpp
  costs_test.cpp
  desktop_scheme_test.cpp
  driver.cpp
  faults_test.cpp
  habits_test.cpp
  history_test.cpp
  legend_test.cpp
  navigation_test.cpp
  opening_test.cpp
  panels_test.cpp
  passes_test.cpp
  scopes_test.cpp
  sharing_test.cpp
  space_test.cpp
  summary_test.cpp
  verdict_test.cpp
  workspace_test.cpp)
target_link_libraries(gui_tests PRIVATE opdiff_app opdiff_test_support Qt6::Test)
add_test(NAME gui COMMAND gui_tests)
add_test(NAME on_a_display COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/on_a_display.sh" $<TARGET_FILE:opdiff>)
set_tests_properties(on_a_display PROPERTIES SKIP_RETURN_CODE 77)
