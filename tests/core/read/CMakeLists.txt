add_subdirectory(hlo)
add_subdirectory(tensorflow)
