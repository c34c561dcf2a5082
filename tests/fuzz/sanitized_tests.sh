#!/usr/bin/env bash
# Runs the tests of the core, the command line and the mutations under ASan and UBSan, and checks that the fuzzers still link.
set -euo pipefail
# shellcheck source=tests/fuzz/sanitized.sh
source "$(dirname "${BASH_SOURCE[0]}")/sanitized.sh"

sanitized=$root/build/sanitized
build_sanitized "$sanitized" all
ctest --test-dir "$sanitized" --output-on-failure --tests-regex '^(core|cli|mutation)$' \
  --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
