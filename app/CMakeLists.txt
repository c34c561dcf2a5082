add_library(opdiff_cli STATIC
  cli/command_line.cpp
  cli/console.cpp
  cli/diff_command.cpp
  cli/diff_flags.cpp
  cli/info_command.cpp
  cli/inputs.cpp)
target_link_libraries(opdiff_cli PUBLIC opdiff_core PRIVATE CLI11::CLI11)
# CLI11 is slow to optimise and runs once.
set_source_files_properties(cli/command_line.cpp cli/diff_flags.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_DEFINITIONS OPDIFF_VERSION="${PROJECT_VERSION}")

add_executable(opdiff main.cpp)
target_link_libraries(opdiff PRIVATE opdiff_cli)

if(NOT OPDIFF_GUI)
  return()
endif()

add_library(opdiff_app STATIC
  export_command.cpp
  state/picture_request.cpp)
target_link_libraries(opdiff_app PUBLIC opdiff_cli opdiff_render Qt6::Concurrent Qt6::Widgets)

add_executable(opdiff-gui gui_main.cpp)
target_link_libraries(opdiff-gui PRIVATE opdiff_app)
add_dependencies(opdiff opdiff-gui)
