add_library(opdiff_cli STATIC
  blame_command.cpp
  capture_command.cpp
  command_line.cpp
  console.cpp
  diff_command.cpp
  diff_flags.cpp
  dump_flags.cpp
  dump_inputs.cpp
  dump_variables.cpp
  heap.cpp
  info_command.cpp
  inputs.cpp
  passes_command.cpp
  picture_flags.cpp)
target_link_libraries(opdiff_cli PUBLIC opdiff_core PRIVATE CLI11::CLI11)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS OPDIFF_VERSION="${PROJECT_VERSION}")
target_link_libraries(opdiff_cli PRIVATE absl::cleanup PkgConfig::RE2)
