# shellcheck shell=bash
# What run.sh, test.sh and CI share: installing Debian packages and building. Source it; do not run it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034  # the scripts that source this one use it
build_packages=(
  g++ cmake ninja-build ccache pkgconf
  qt6-base-dev qt6-qpa-plugins libgl-dev libgraphviz-dev libpng-dev
  libprotobuf-dev protobuf-compiler libabsl-dev libarchive-dev libcli11-dev nlohmann-json3-dev libxxhash-dev libre2-dev
  libzstd-dev fonts-inter fonts-dejavu-core
)

# Installs those of the named packages that are missing, and says which.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "opdiff: this is not Debian, so nothing is installed. The build needs the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then return; fi

  echo "opdiff: installing ${missing[*]}" >&2
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "opdiff: that takes root, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# build TARGET [CMAKE OPTION...]. Prints to standard error, which leaves standard output to opdiff itself.
build() {
  local target=$1
  shift
  if [[ ! -f $root/build/CMakeCache.txt ]]; then
    cmake -S "$root" -B "$root/build" -G Ninja --log-level=WARNING "$@" >&2
  elif (($# > 0)) || [[ ! -x $root/build/opdiff ]]; then
    cmake -S "$root" -B "$root/build" --log-level=WARNING "$@" >&2
  fi
  cmake --build "$root/build" --target "$target" --parallel "$(nproc)" >&2 </dev/null
}
