add_subdirectory(cli)

add_executable(opdiff main.cpp)
target_link_libraries(opdiff PRIVATE opdiff_cli)

if(NOT OPDIFF_GUI)
  return()
endif()

qt_add_resources(resourceSource "${PROJECT_SOURCE_DIR}/resources/resources.qrc")
qt_wrap_cpp(mocSources state/camera.h state/document.h state/job.h state/viewer.h ui/pane_widget.h)
# An object library, since nothing refers to the resources by name and a static one would lose them.
add_library(opdiff_app OBJECT
  ${mocSources}
  ${resourceSource}
  export_command.cpp
  state/camera.cpp
  state/document.cpp
  state/picture_request.cpp
  state/scene_search.cpp
  state/viewer.cpp
  ui/actions.cpp
  ui/drawn_widget.cpp
  ui/drop_area.cpp
  ui/file_dialogs.cpp
  ui/graph_area.cpp
  ui/inspector.cpp
  ui/inspector_page.cpp
  ui/main_window.cpp
  ui/message_bar.cpp
  ui/pane_widget.cpp
  ui/status_bar.cpp
  ui/tool_bar.cpp
  ui/welcome_page.cpp)
target_compile_definitions(opdiff_app PRIVATE OPDIFF_VERSION="${PROJECT_VERSION}")
target_link_libraries(opdiff_app PUBLIC opdiff_cli opdiff_render Qt6::Widgets)

add_executable(opdiff-gui gui_main.cpp)
target_link_libraries(opdiff-gui PRIVATE opdiff_app)
add_dependencies(opdiff opdiff-gui)
