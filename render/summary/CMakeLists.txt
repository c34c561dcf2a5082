target_sources(opdiff_render PRIVATE
  cards_block.cpp
  chart_block.cpp
  header_block.cpp
  map_block.cpp
  page_pen.cpp
  section_block.cpp
  summary_page.cpp)
