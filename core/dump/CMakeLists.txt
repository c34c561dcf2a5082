target_sources(opdiff_core PRIVATE
  content.cpp
  difference.cpp
  dump.cpp
  elided_values.cpp
  file_kind.cpp
  file_order.cpp
  grappler_timelines.cpp
  history.cpp
  listing.cpp
  name_search.cpp
  pass_log.cpp
  run_coverage.cpp
  run_pairing.cpp
  runs.cpp
  stage.cpp
  step_reader.cpp
  step_walk.cpp
  summaries.cpp
  timeline.cpp
  timelines.cpp
  transition.cpp
  xla_timelines.cpp)
target_link_libraries(opdiff_core PRIVATE PkgConfig::ZSTD)
