pkg_check_modules(GRAPHVIZ REQUIRED IMPORTED_TARGET libgvc libcgraph)
find_library(GRAPHVIZ_DOT_PLUGIN NAMES gvplugin_dot_layout libgvplugin_dot_layout.so.6
  HINTS ${GRAPHVIZ_LIBDIR} ${GRAPHVIZ_libgvc_LIBDIR} PATH_SUFFIXES graphviz REQUIRED)
# Under the name that outlasts an upgrade and needs no development package, as in .so.6.
file(REAL_PATH "${GRAPHVIZ_DOT_PLUGIN}" dotPlugin)
string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" dotPlugin "${dotPlugin}")
find_package(PNG REQUIRED)

# The only program that links Graphviz.
add_executable(opdiff-layout ../core/base/platform.cpp layout/band.cpp layout/worker/dot.cpp layout/worker/main.cpp)
target_include_directories(opdiff-layout PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(opdiff-layout PRIVATE PkgConfig::GRAPHVIZ ${CMAKE_DL_LIBS})
set_source_files_properties(layout/worker/dot.cpp PROPERTIES COMPILE_DEFINITIONS OPDIFF_DOT_PLUGIN="${dotPlugin}")

# The report's page is compiled in. A script comes after those that it needs while it loads.
set(reportSources page.html page.css
  data.js dom.js tree.js geometry.js integrity.js address.js camera.js framing.js detour.js pane.js gestures.js stage.js
  rows.js neighbourhood.js instance.js places.js viewer.js origins.js search.js tables.js details.js summary.js lists.js panels.js
  bars.js keys.js main.js)
list(TRANSFORM reportSources PREPEND "${PROJECT_SOURCE_DIR}/resources/report/")
add_custom_command(OUTPUT report_page.cpp
  COMMAND "${CMAKE_COMMAND}" "-DSOURCES=${reportSources}" -DOUTPUT=report_page.cpp
    -P "${CMAKE_CURRENT_SOURCE_DIR}/export/report/embed_page.cmake"
  DEPENDS ${reportSources} export/report/embed_page.cmake
  VERBATIM)

add_library(opdiff_render STATIC
  "${CMAKE_CURRENT_BINARY_DIR}/report_page.cpp"
  export/dot_file.cpp
  export/export.cpp
  export/json_file.cpp
  export/output.cpp
  export/pdf_file.cpp
  export/picture.cpp
  export/png_file.cpp
  export/report/card_data.cpp
  export/report/details_data.cpp
  export/report/html_file.cpp
  export/report/index_data.cpp
  export/report/origins_data.cpp
  export/report/picture_data.cpp
  export/report/report_graphs.cpp
  export/report/report_map.cpp
  export/report/report_nodes.cpp
  export/report/scheme_canvas.cpp
  export/report/summary_data.cpp
  export/sheet.cpp
  export/svg_canvas.cpp
  export/svg_file.cpp
  layout/band.cpp
  layout/band_placement.cpp
  layout/banding.cpp
  layout/columns.cpp
  layout/detour.cpp
  layout/layered_graph.cpp
  layout/layout.cpp
  layout/layout_worker.cpp
  layout/packing.cpp
  layout/plan.cpp
  layout/routing.cpp
  layout/straightening.cpp
  scene/box_appearance.cpp
  scene/draw_box.cpp
  scene/draw_pane.cpp
  scene/edge_shapes.cpp
  scene/far_titles.cpp
  scene/fonts.cpp
  scene/legend.cpp
  scene/level_plan.cpp
  scene/level_scene.cpp
  scene/lodging.cpp
  scene/painter_canvas.cpp
  scene/port_row.cpp
  scene/scene.cpp
  scene/scene_builder.cpp
  scene/scope_places.cpp
  scene/stub_routes.cpp
  scene/theme.cpp)
add_subdirectory(summary)
target_link_libraries(opdiff_render PUBLIC opdiff_core Qt6::Gui PRIVATE PNG::PNG)
target_compile_definitions(opdiff_render PUBLIC QT_NO_KEYWORDS)
add_dependencies(opdiff_render opdiff-layout)
