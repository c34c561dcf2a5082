target_sources(opdiff_core PRIVATE
  chips.cpp
  fold_summary.cpp
  folding.cpp
  label.cpp
  level_builder.cpp
  minor_links.cpp
  navigation.cpp
  outline.cpp
  repeats.cpp
  scope_runs.cpp
  scopes.cpp
  spotlight.cpp
  subject.cpp
  union_graph.cpp
  view.cpp)
