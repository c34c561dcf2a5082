add_library(opdiff_cli STATIC
  command_line.cpp
  console.cpp
  diff_command.cpp
  diff_flags.cpp
  info_command.cpp
  inputs.cpp)
target_link_libraries(opdiff_cli PUBLIC opdiff_core PRIVATE CLI11::CLI11)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS OPDIFF_VERSION="${PROJECT_VERSION}")
