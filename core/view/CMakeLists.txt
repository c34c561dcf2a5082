target_sources(opdiff_core PRIVATE
  chips.cpp
  comparison.cpp
  fold_summary.cpp
  folding.cpp
  label.cpp
  level_builder.cpp
  navigation.cpp
  outline.cpp
  scopes.cpp
  spotlight.cpp
  union_graph.cpp
  view.cpp)
