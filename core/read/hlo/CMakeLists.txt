target_sources(opdiff_core PRIVATE ../constant.cpp ../element_type.cpp ../float_format.cpp)
