cmake_minimum_required(VERSION 3.22)
project(opdiff VERSION 0.1.0 LANGUAGES CXX)

option(OPDIFF_GUI "Build the window and picture export, which need Qt and Graphviz" ON)
option(OPDIFF_TESTS "Build the tests" OFF)
option(OPDIFF_WERROR "Treat compiler warnings as errors" OFF)
set(OPDIFF_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")
option(OPDIFF_FUZZ "Instrument core for the fuzzers, which need Clang, the tests and OPDIFF_SANITIZE" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(OPDIFF_SANITIZE)
  # Assertions stay on, and the debug information is just enough for stack traces.
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${OPDIFF_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${OPDIFF_SANITIZE})
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The programs find each other as siblings.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# Libraries outside the system's folders, such as a conda environment's, must still be found once installed.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_program(OPDIFF_CCACHE ccache)
if(OPDIFF_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With a base directory, a fresh clone in another folder still hits the cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1
    "${OPDIFF_CCACHE}")
endif()

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # GCC 12 reports it falsely inside std::string
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_compile_options(-Wno-deprecated-declarations)  # Clang 19 reports it inside GCC 12's std::stable_sort
endif()
if(OPDIFF_WERROR)
  add_compile_options(-Werror)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(FlatBuffers REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(LibArchive REQUIRED)
find_package(Snappy REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)  # Debian has no config file
endif()
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

add_subdirectory(core)
if(OPDIFF_FUZZ)
  target_compile_options(opdiff_core PRIVATE -fsanitize=fuzzer-no-link)
endif()
if(OPDIFF_GUI)
  find_package(Qt6 6.4 REQUIRED COMPONENTS DBus Gui Widgets)
  add_subdirectory(render)
endif()
add_subdirectory(app)
add_subdirectory(packaging)
if(OPDIFF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(packaging/unity.cmake)
compile_by_folder("${PROJECT_SOURCE_DIR}")
