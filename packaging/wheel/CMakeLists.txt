# How the programs differ in the wheel: they find all that they need beside them, wherever pip puts them.
add_executable(opdiff-launcher launcher.cpp)
target_compile_definitions(opdiff-launcher PRIVATE OPDIFF_PROGRAM="../${programFolder}/opdiff")
# It needs only glibc, and so no search path.
target_link_options(opdiff-launcher PRIVATE -static-libstdc++ -static-libgcc -s LINKER:--gc-sections)

find_package(Fontconfig REQUIRED)
target_sources(opdiff-gui PRIVATE own_resources.cpp)
target_link_libraries(opdiff-gui PRIVATE Fontconfig::Fontconfig)
install(FILES fonts.conf DESTINATION "${programFolder}" COMPONENT gui)

# A name without a folder is sought among the bundled libraries.
set_source_files_properties("${PROJECT_SOURCE_DIR}/render/layout/worker/dot.cpp" TARGET_DIRECTORY opdiff-layout
  PROPERTIES COMPILE_DEFINITIONS OPDIFF_DOT_PLUGIN="libgvplugin_dot_layout.so")
