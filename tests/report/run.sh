#!/usr/bin/env bash
# run.sh OPDIFF [PYTEST ARGUMENT...]: opens reports in Chromium. Exits with 77 where that or pytest is missing.
set -euo pipefail
OPDIFF=$(realpath "$1")
CHROMIUM=$(command -v chromium || command -v chromium-browser || command -v google-chrome) || {
  echo "There is no Chromium on the PATH."
  exit 77
}
export OPDIFF CHROMIUM
# Debian's pytest is for Debian's Python, which may not be the first on the PATH.
for python in python3 /usr/bin/python3; do
  if "$python" -c 'import pytest' 2>/dev/null; then
    exec "$python" -B -m pytest -q -p no:cacheprovider "$(dirname "${BASH_SOURCE[0]}")" "${@:2}"
  fi
done
echo "There is no pytest."
exit 77
