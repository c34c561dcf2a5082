target_sources(opdiff_core PRIVATE info_report.cpp json_text.cpp)
