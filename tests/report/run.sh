#!/usr/bin/env bash
# run.sh OPDIFF [PYTEST ARGUMENT...]: opens reports in Chromium and Firefox. Exits with 77 where both or pytest are
# missing.
set -euo pipefail
OPDIFF=$(realpath "$1")
CHROMIUM=$(command -v chromium || command -v chromium-browser || command -v google-chrome || true)
FIREFOX=$(command -v firefox-esr || command -v firefox || true)
if [[ -z $CHROMIUM$FIREFOX ]]; then
  echo "There is neither Chromium nor Firefox on the PATH."
  exit 77
fi
export OPDIFF CHROMIUM FIREFOX
# Debian's pytest is for Debian's Python, which may not be the first on the PATH.
for python in python3 /usr/bin/python3; do
  if "$python" -c 'import pytest' 2>/dev/null; then
    exec "$python" -B -m pytest -q -rs -p no:cacheprovider "$(dirname "${BASH_SOURCE[0]}")" "${@:2}"
  fi
done
echo "There is no pytest."
exit 77
