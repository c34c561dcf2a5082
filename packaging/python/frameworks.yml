# The frameworks that the examples and tests/python/frameworks run on. Those tests assert what these versions'
# compilers do, so the versions are pinned.
name: opdiff-frameworks
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - jax=0.9.0
  - jaxlib=0.9.0=cpu*
  - tensorflow-cpu=2.19.1
  - onnx
  - onnx-ir
  - pytest
