# What run.sh and test.sh build with when Debian's packages are out of reach.
name: opdiff
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx 15.*
  - binutils
  - cmake
  - ninja
  - ccache
  - pkg-config
  - qt6-main >=6.4
  - libgl-devel
  - graphviz
  - libpng
  - zlib
  - libprotobuf
  - flatbuffers
  - libabseil
  - libarchive
  - cli11
  - nlohmann_json
  - xxhash
  - re2
  - snappy
  - zstd
  - fonts-conda-forge
  # For the tests
  - catch2
  - git
  - python >=3.11
  - pytest
  - pip
  - setuptools
  - ipython
