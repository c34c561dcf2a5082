#!/usr/bin/env bash
# Starts the real program under Xvfb, works it with real key events, and checks that it ends cleanly.
set -euo pipefail
opdiff=$1
hash xvfb-run xdotool || exit 77 # skipped: conda-forge has no Xvfb
if [[ ${2:-} != inside ]]; then exec xvfb-run --auto-servernum --server-args="-screen 0 1280x720x24" "$0" "$opdiff" inside; fi

samples=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../../resources/samples" && pwd)
XDG_CONFIG_HOME=$(mktemp -d)
export XDG_CONFIG_HOME QT_QPA_PLATFORM=xcb
unset DBUS_SESSION_BUS_ADDRESS
"$opdiff" "$samples"/fusion.{before,after}.pbtxt &
program=$!
trap 'kill "$program" 2>/dev/null || true; rm -r "$XDG_CONFIG_HOME"' EXIT

titled() { timeout 60 xdotool search --sync --onlyvisible --name "^$1"; }

window=$(titled 'fusion.before.pbtxt .* fusion.after.pbtxt')
xdotool windowfocus --sync "$window" mousemove --window "$window" 600 400 sleep 0.5 key x
titled 'fusion.after.pbtxt .* fusion.before.pbtxt' >/dev/null
xdotool key ctrl+q
timeout 60 tail --pid="$program" -f /dev/null
wait "$program"
grep -q fusion.after.pbtxt "$XDG_CONFIG_HOME/opdiff/settings.json"
