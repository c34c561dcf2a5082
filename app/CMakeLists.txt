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
