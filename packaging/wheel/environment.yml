# What wheel.sh builds with, and takes the bundled libraries from.
name: opdiff-wheel
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx 15.*
  - sysroot_linux-64 2.17.*
  - binutils
  - cmake
  - ninja
  - ccache
  - pkg-config
  - qt6-main 6.12.*
  - libgl-devel
  - graphviz 14.*
  - libpng
  - zlib
  - libprotobuf
  - flatbuffers
  - libabseil
  # The other build links LZO, which is under the GPL.
  - libarchive * lgpl*
  - cli11
  - nlohmann_json
  - xxhash
  - re2
  - snappy
  - zstd
  - font-inter
  - font-ttf-dejavu
  - python 3.13.*
  - pip
  - setuptools
  - patchelf
  - wheel
