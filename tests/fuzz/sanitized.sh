# shellcheck shell=bash
# The builds under ASan and UBSan, for the fuzzers and the sanitized tests. Source it; do not run it.

# shellcheck source=packaging/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../packaging/setup.sh"

export UBSAN_OPTIONS=print_stacktrace=1 ASAN_SYMBOLIZER_PATH=/usr/bin/llvm-symbolizer

# build_sanitized FOLDER TARGET [CMAKE OPTION...]
build_sanitized() {
  local folder=$1 target=$2
  shift 2
  install_packages "${build_packages[@]}" catch2 clang-19 libclang-rt-19-dev llvm git xz-utils
  cmake -S "$root" -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-19 -DOPDIFF_GUI=OFF \
    -DOPDIFF_TESTS=ON -DOPDIFF_SANITIZE=address,undefined "$@" >&2
  cmake --build "$folder" --target "$target" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2 </dev/null
}
