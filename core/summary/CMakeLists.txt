target_sources(opdiff_core PRIVATE
  change_sections.cpp
  first_screen.cpp
  headline.cpp
  interface.cpp
  leading_rewrites.cpp
  makeup.cpp
  map_strip.cpp
  memory_chart.cpp
  model_sections.cpp
  op_roles.cpp
  places.cpp
  rewrite_words.cpp
  sketch.cpp
  subject.cpp
  summary.cpp
  summary_json.cpp
  tiles.cpp)
