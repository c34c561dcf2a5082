#!/usr/bin/env bash
# Builds two Debian packages in build/: opdiff-cli has the text commands, and opdiff adds the window and pictures.
# DEBFULLNAME and DEBEMAIL name their maintainer.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

OPDIFF_STACK=debian prepare "${build_packages[@]}" debhelper
build opdiff -DOPDIFF_GUI=ON

read -r _ version < <("$root/build/opdiff" --version)
maintainer="${DEBFULLNAME:-The opdiff developers} <${DEBEMAIL:-developers@opdiff.invalid}>"
folder=$root/build/deb
rm -rf "$folder" "$root"/build/opdiff*.deb
mkdir -p "$folder/opdiff"
cd "$folder/opdiff"
cp -r "$root/packaging/debian" .
sed -i "/^Source:/a Maintainer: $maintainer" debian/control
cat >debian/changelog <<END
opdiff ($version) unstable; urgency=medium

  * opdiff $version. The manual is in /usr/share/doc/opdiff.

 -- $maintainer  $(date --rfc-email --date="@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}")
END
OPDIFF_BUILD=$root/build dpkg-buildpackage --build=binary --no-sign --no-check-builddeps >&2
mv "$folder"/*.deb "$root/build"
ls "$root"/build/opdiff*.deb
