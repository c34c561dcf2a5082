#!/usr/bin/env bash
# Installs what is missing, builds build/opdiff and runs it with these arguments.
# Without arguments it opens a sample pair or, with no display, draws that pair to a file.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# Status 1 would pass for "different".
trap 'exit 2' EXIT
prepare "${build_packages[@]}"
build opdiff
trap - EXIT

opdiff=$root/build/opdiff
sample=("$root"/resources/samples/fusion.{before,after}.pbtxt)
if (($# > 0)); then
  exec "$opdiff" "$@"
elif [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
  exec "$opdiff" "${sample[@]}"
fi
picture=$root/build/sample.png
"$opdiff" export "${sample[@]}" --scale 2 -o "$picture"
echo "There is no display, so the sample pair was drawn to $picture"
