#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to CMake, as in -DOPDIFF_WERROR=ON.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

prepare "${build_packages[@]}" catch2 dbus-daemon xvfb xauth xdotool graphviz git chromium firefox-esr \
  python3-pytest python3-pip python3-setuptools python3-wheel python3-ipython \
  zsh groff-base desktop-file-utils appstream shared-mime-info libglib2.0-bin
build all -DOPDIFF_TESTS=ON "$@"
with_tools ctest --test-dir "$root/build" --output-on-failure --parallel "$(nproc)"
