# The linters and type checkers that Debian 12 lacks, or has too old.
channels:
  - conda-forge
dependencies:
  - biome=2.4
  - mypy
  - ruff
  - typescript=5.9
