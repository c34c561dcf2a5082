# shellcheck shell=bash
# The one build under ASan and UBSan that the fuzzers and the sanitized tests share. Source it; do not run it.

# shellcheck source=packaging/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../packaging/setup.sh"

sanitized=$root/build/sanitized
export UBSAN_OPTIONS=print_stacktrace=1 ASAN_SYMBOLIZER_PATH=/usr/bin/llvm-symbolizer

# build_sanitized TARGET...
build_sanitized() {
  install_packages "${build_packages[@]}" catch2 clang-19 libclang-rt-19-dev llvm git xz-utils
  cmake -S "$root" -B "$sanitized" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-19 -DOPDIFF_GUI=OFF \
    -DOPDIFF_TESTS=ON -DOPDIFF_SANITIZE=address,undefined -DOPDIFF_FUZZ=ON >&2
  cmake --build "$sanitized" --target "$@" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2 </dev/null
}
