target_sources(core_tests PRIVATE constant_test.cpp read_file_test.cpp reading.cpp saved_text_test.cpp source_test.cpp)

target_sources(core_tests PRIVATE archive_reader_test.cpp large_constant_test.cpp limits_test.cpp)
add_subdirectory(hlo)
add_subdirectory(mlir)
add_subdirectory(profile)
add_subdirectory(tensorflow)
add_subdirectory(tflite)
add_subdirectory(work)
