# The newest JAX, which tests/python/newest runs on to tell when XLA or MLIR has changed what it writes. Nothing is
# pinned, on purpose.
name: opdiff-newest-jax
channels:
  - conda-forge
  - nodefaults
dependencies:
  - jax
  - jaxlib=*=cpu*
  - protobuf
  - pytest
