# shellcheck shell=bash
# What the scripts in this folder and CI share: getting the libraries, and building. Source it; do not run it.
#
# The libraries come from one of two stacks: Debian's packages, or a conda-forge environment, which needs no root and
# serves any distribution. OPDIFF_STACK=debian or conda overrides the choice.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
environment=${XDG_DATA_HOME:-$HOME/.local/share}/opdiff/environment
# shellcheck disable=SC2034  # the wheel's scripts use it
wheel_environment=${XDG_CACHE_HOME:-$HOME/.cache}/opdiff/wheel
stack_options=()

# shellcheck disable=SC2034  # the scripts that source this one use it
build_packages=(
  g++ cmake ninja-build ccache pkgconf
  qt6-base-dev qt6-qpa-plugins libgl-dev libgraphviz-dev libpng-dev
  libprotobuf-dev protobuf-compiler libabsl-dev libarchive-dev libcli11-dev nlohmann-json3-dev libxxhash-dev libre2-dev
  libflatbuffers-dev flatbuffers-compiler libsnappy-dev libzstd-dev zlib1g-dev fonts-inter fonts-dejavu-core
)

is_debian() { grep -qsx ID=debian /etc/os-release && ! grep -qsE '^VERSION_ID="(9|10|11)"' /etc/os-release; }

can_be_root() {
  ((EUID == 0)) && return
  command -v sudo >/dev/null || return
  # A password can be asked for only on a terminal.
  sudo -n true 2>/dev/null || [[ -t 2 && " $(id -nG) " == *" sudo "* ]]
}

missing_packages() {
  local package
  for package in "$@"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
      echo "$package"
    fi
  done
}

# Installs those of the named Debian packages that are missing, and says which.
install_packages() {
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  if ((${#missing[@]} == 0)); then return; fi
  if ! command -v apt-get >/dev/null || ! can_be_root; then
    echo "opdiff: this needs Debian packages, and cannot install them. As root, run: apt-get install ${missing[*]}" >&2
    echo "opdiff: run.sh, test.sh and install.sh can use conda-forge instead; set OPDIFF_STACK=conda" >&2
    return 1
  fi
  echo "opdiff: installing ${missing[*]}" >&2
  if ((EUID != 0)); then as_root=(sudo); fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# conda_environment FOLDER FILE: makes FOLDER the environment that FILE describes, unless it already is.
conda_environment() {
  local folder=$1 file=$2 installer packages
  local record=$folder/opdiff-packages
  # Read here, because the three installers differ in how they take a file, and in the channels that they add to it.
  mapfile -t packages < <(sed -n '/^dependencies:/,$s/^ *- //p' "$file")
  if [[ -f $record && $(<"$record") == "${packages[*]}" ]]; then return; fi
  installer=$(command -v "${MAMBA_EXE:-micromamba}" mamba "${CONDA_EXE:-conda}" | head -n 1) || true
  if [[ -z $installer ]]; then
    echo "opdiff: the packages of ${file#"$root"/} come from conda-forge. Put micromamba, mamba or conda on your" \
      "PATH and run this again; micromamba is one file, and needs no root." >&2
    return 1
  fi
  echo "opdiff: installing the packages of ${file#"$root"/} from conda-forge in $folder" >&2
  # An installed opdiff may be using the folder, so one that works is updated in place.
  local action=install
  if [[ ! -f $record ]]; then action=create && rm -rf "$folder"; fi
  "$installer" $action --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "${packages[@]}" \
    >&2 </dev/null
  echo "${packages[*]}" >"$record"
}

# The stack that build/ was configured with, if it was.
built_stack() {
  local cache=$root/build/CMakeCache.txt
  if grep -qsF "=$environment" "$cache"; then echo conda; elif [[ -f $cache ]]; then echo debian; fi
}

# prepare DEBIAN_PACKAGE...: provides these packages, or else the conda-forge environment in their place.
prepare() {
  local packages=("$@") built stack
  built=$(built_stack)
  if [[ -n ${OPDIFF_STACK:-} ]]; then
    stack=$OPDIFF_STACK
  elif [[ -n $built ]]; then
    stack=$built
  elif is_debian && { [[ -z $(missing_packages "${packages[@]}") ]] || can_be_root; }; then
    stack=debian
  else
    stack=conda
  fi
  case $stack in
    debian) install_packages "${packages[@]}" ;;
    conda)
      conda_environment "$environment" "$root/packaging/environment.yml"
      stack_options=("-DCMAKE_PREFIX_PATH=$environment" "-DCMAKE_CXX_COMPILER=$environment/bin/g++")
      ;;
    *)
      echo "opdiff: OPDIFF_STACK is '$stack'; set it to debian or conda" >&2
      return 1
      ;;
  esac
  if [[ -n $built && $built != "$stack" ]]; then rm -rf "$root"/build/{CMakeCache.txt,CMakeFiles}; fi
}

# Runs a command with the stack's tools. opdiff itself needs none, so the programs that it starts keep the user's PATH.
with_tools() {
  if ((${#stack_options[@]} > 0)); then PATH=$environment/bin:$PATH "$@"; else "$@"; fi
}

# build TARGET [CMAKE OPTION...]. Prints to standard error, which leaves standard output to opdiff itself.
build() {
  local target=$1
  shift
  local configure=(cmake -S "$root" -B "$root/build" --log-level=WARNING "${stack_options[@]}" "$@")
  if [[ ! -f $root/build/CMakeCache.txt ]]; then
    with_tools "${configure[@]}" -G Ninja >&2
  elif (($# > 0)) || [[ ! -x $root/build/opdiff ]]; then
    with_tools "${configure[@]}" >&2
  fi
  with_tools cmake --build "$root/build" --target "$target" --parallel "$(nproc)" >&2 </dev/null
}
