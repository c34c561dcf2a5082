target_sources(core_tests PRIVATE
  onnx_files_test.cpp
  onnx_graphs_test.cpp
  onnx_nodes_test.cpp
  onnx_tensors_test.cpp
  onnx_work_test.cpp)
