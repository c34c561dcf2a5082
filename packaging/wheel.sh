#!/usr/bin/env bash
# Builds one wheel in build/, which holds the Python package, the programs and all that they need but glibc.
# Arguments go to CMake, and OPDIFF_WHEEL_FOLDER replaces build/. The libraries always come from conda-forge, whose
# builds ask for an old glibc.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# The oldest glibc on which tests/wheel runs it.
glibc=2.17
platforms=manylinux_${glibc/./_}_x86_64.manylinux2014_x86_64
output=$(realpath --canonicalize-missing "${OPDIFF_WHEEL_FOLDER:-$root/build}")
folder=$output/wheel
staging=$folder/staging

if [[ $(uname -sm) != "Linux x86_64" ]]; then
  echo "opdiff: the wheel is for Linux on x86-64; on this machine, use packaging/install.sh" >&2
  exit 1
fi
conda_environment "$wheel_environment" "$root/packaging/wheel/environment.yml"
PATH=$wheel_environment/bin:$PATH
# Qt turns -pthread on only from the second configuration, which would compile much again.
cmake -S "$root" -B "$folder/cmake" -G Ninja --log-level=WARNING -DOPDIFF_WHEEL=ON -DCMAKE_BUILD_TYPE=Release \
  -DTHREADS_PREFER_PTHREAD_FLAG=ON "-DCMAKE_PREFIX_PATH=$wheel_environment" \
  "-DCMAKE_CXX_COMPILER=$wheel_environment/bin/g++" "$@" >&2
cmake --build "$folder/cmake" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2 </dev/null

# It starts as the package that pip builds from a git URL. pip copies the data folder into the environment's prefix.
rm -rf "$staging" "$output"/opdiff-*.whl
mkdir "$staging"
cp -r "$root"/packaging/python/{pyproject.toml,README.md,src} "$staging"
python -m pip wheel --quiet --no-index --no-build-isolation --wheel-dir "$staging" "$staging"
wheel unpack --dest "$staging" "$staging"/*.whl >/dev/null
information=$(echo "$staging"/opdiff-*/*.dist-info)
data=${information%.dist-info}.data
cmake --install "$folder/cmake" --prefix "$data/data" >/dev/null
mv "$data/data/bin" "$data/scripts"
python "$root/packaging/wheel/bundle.py" --environment "$wheel_environment" --glibc $glibc \
  --programs "$data/data/libexec/opdiff-wheel" --commands "$data/scripts" --licences "$information/licenses"

sed -i -e 's/^Root-Is-Purelib: .*/Root-Is-Purelib: false/' \
  -e "s/^Tag: .*/Tag: py3-none-${platforms/./\\nTag: py3-none-}/" "$information/WHEEL"
wheel pack --dest-dir "$output" "$(dirname "$information")" >/dev/null
ls "$output"/opdiff-*.whl
