target_sources(opdiff_core PRIVATE file_order.cpp stage.cpp)
