# Flags and widgets wait for people, while the work is done in core and render. This shortens a first build.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_subdirectory(cli)

add_executable(opdiff main.cpp)
target_link_libraries(opdiff PRIVATE opdiff_cli)

if(NOT OPDIFF_GUI)
  return()
endif()

qt_add_resources(resourceSource "${PROJECT_SOURCE_DIR}/resources/resources.qrc")
qt_wrap_cpp(mocSources
  state/costs/costing.h
  state/desktop_scheme.h
  state/document/document.h
  state/document/source_texts.h
  state/dump/blame.h
  state/dump/open_dump.h
  state/dump/pass_selector.h
  state/dump/pass_summariser.h
  state/finder.h
  state/job.h
  state/messages.h
  state/overview.h
  state/preferences.h
  state/view/camera.h
  state/view/viewer.h
  state/workspace.h
  ui/pane_widget.h)
# An object library, since nothing refers to the resources by name and a static one would lose them.
add_library(opdiff_app OBJECT
  ${mocSources}
  ${resourceSource}
  export_command.cpp
  export_summary.cpp
  state/command_text.cpp
  state/costs/cost_study.cpp
  state/costs/costing.cpp
  state/desktop_scheme.cpp
  state/document/document.cpp
  state/document/graph_source.cpp
  state/document/loaded_graphs.cpp
  state/document/source_texts.cpp
  state/dump/blame.cpp
  state/dump/open_dump.cpp
  state/dump/pass_list.cpp
  state/dump/pass_selector.cpp
  state/dump/pass_summariser.cpp
  state/editor.cpp
  state/finder.cpp
  state/history.cpp
  state/navigator.cpp
  state/overview.cpp
  state/preferences.cpp
  state/summary_links.cpp
  state/view/box_controls.cpp
  state/view/camera.cpp
  state/view/camera_moves.cpp
  state/view/instance_picture.cpp
  state/view/picture_request.cpp
  state/view/scene_search.cpp
  state/view/shot.cpp
  state/view/subjects.cpp
  state/view/view_edits.cpp
  state/view/viewer.cpp
  state/workspace.cpp
  ui/appearance.cpp
  ui/drawn_widget.cpp
  ui/drop_area.cpp
  ui/export_dialog.cpp
  ui/file_dialogs.cpp
  ui/graph_area.cpp
  ui/main_window.cpp
  ui/menus/actions.cpp
  ui/menus/diff_menu.cpp
  ui/menus/edit_menu.cpp
  ui/menus/file_menu.cpp
  ui/menus/go_menu.cpp
  ui/menus/help_menu.cpp
  ui/menus/node_menu.cpp
  ui/menus/view_menu.cpp
  ui/message_bar.cpp
  ui/minimap.cpp
  ui/module_bar.cpp
  ui/pane_widget.cpp
  ui/panels/changes_panel.cpp
  ui/panels/cost_rows.cpp
  ui/panels/costs_panel.cpp
  ui/panels/inspector.cpp
  ui/panels/inspector_pages.cpp
  ui/panels/memory_curves.cpp
  ui/panels/op_counts_panel.cpp
  ui/panels/page_writer.cpp
  ui/panels/passes_panel.cpp
  ui/panels/row.cpp
  ui/panels/row_list.cpp
  ui/panels/scopes_panel.cpp
  ui/panels/search_panel.cpp
  ui/panels/source_panel.cpp
  ui/panels/source_view.cpp
  ui/panels/tabbed_dock.cpp
  ui/path_bar.cpp
  ui/pointer_anchor.cpp
  ui/status_bar.cpp
  ui/summary_area.cpp
  ui/tool_bar.cpp
  ui/welcome_page.cpp)
target_compile_definitions(opdiff_app PRIVATE OPDIFF_VERSION="${PROJECT_VERSION}")
target_link_libraries(opdiff_app PUBLIC opdiff_cli opdiff_render Qt6::DBus Qt6::Widgets)

add_executable(opdiff-gui gui_main.cpp)
target_link_libraries(opdiff-gui PRIVATE opdiff_app)
add_dependencies(opdiff opdiff-gui)
