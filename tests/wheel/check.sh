#!/usr/bin/env bash
# Builds the wheel, and tests it in two bare roots, which needs root. Arguments go to wheel.sh.
# OPDIFF_ROOTS is where the roots are kept, and DEBIAN_MIRROR where Debian's comes from.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../packaging/setup.sh"

if ((EUID != 0)); then
  echo "opdiff: debootstrap and chroot need root; run this with sudo" >&2
  exit 1
fi
export OPDIFF_ROOTS=${OPDIFF_ROOTS:-${XDG_CACHE_HOME:-$HOME/.cache}/opdiff/roots}
install_packages debootstrap python3-pytest xvfb xdotool

make_debian_root() {
  local folder=$OPDIFF_ROOTS/bullseye log=$OPDIFF_ROOTS/bullseye.log
  if grep -qs 'installed successfully' "$log" && [[ -d $folder ]]; then return; fi
  mkdir -p "$OPDIFF_ROOTS"
  rm -rf --one-file-system "$folder"
  # Its mounts end with it, even if it is killed.
  unshare --mount debootstrap --variant=minbase --include=python3,python3-venv bullseye "$folder" \
    "${DEBIAN_MIRROR:-http://deb.debian.org/debian}" &>"$log" || { tail "$log" >&2 && return 1; }
}

make_debian_root &
download=$!
OPDIFF_WHEEL=$("$root/packaging/wheel.sh" "$@")
wait "$download"
cd "$root/tests/wheel"
OPDIFF_WHEEL=$OPDIFF_WHEEL OPDIFF_WHEEL_ENVIRONMENT=$wheel_environment PYTHONDONTWRITEBYTECODE=1 \
  /usr/bin/python3 -m pytest -p no:cacheprovider
