#!/usr/bin/env bash
# Builds opdiff and installs it under the given prefix: by default /usr/local for root, and ~/.local for anyone else.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

if ((EUID == 0)); then prefix=${1:-/usr/local}; else prefix=${1:-$HOME/.local}; fi
prepare "${build_packages[@]}"
build opdiff
with_tools cmake --install "$root/build" --prefix "$prefix" >/dev/null
# File managers read these caches, where there is a desktop.
if command -v update-mime-database >/dev/null; then update-mime-database "$prefix/share/mime" 2>/dev/null; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$prefix/share/applications"; fi
echo "Installed $prefix/bin/opdiff; build/install_manifest.txt lists the files"
if [[ :$PATH: != *:$prefix/bin:* ]]; then echo "Add $prefix/bin to your PATH"; fi
