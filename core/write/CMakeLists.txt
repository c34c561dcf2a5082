target_sources(opdiff_core PRIVATE info_report.cpp json_text.cpp)
target_sources(opdiff_core PRIVATE diff_json.cpp diff_text.cpp)
target_sources(opdiff_core PRIVATE partition_text.cpp)
target_sources(opdiff_core PRIVATE dump_json.cpp dump_text.cpp text_table.cpp)
