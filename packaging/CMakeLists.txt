# What `cmake --install` puts where. The component `cli` is the text commands, and `gui` adds the window and pictures.
include(GNUInstallDirs)

# The programs find each other as siblings, so all stand in one private folder, and the commands are links into it.
set(programFolder "${CMAKE_INSTALL_LIBEXECDIR}/opdiff")
file(RELATIVE_PATH linkTarget "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBEXECDIR}/opdiff/opdiff")
set(data "${CMAKE_INSTALL_DATADIR}")

option(OPDIFF_WHEEL "Build and install for wheel.sh, which adds the libraries" OFF)
if(OPDIFF_WHEEL)
  # Not the usual folder, since `pip install --user` and install.sh share a prefix.
  set(programFolder libexec/opdiff-wheel)
  add_subdirectory(wheel)
endif()

# install_link(FOLDER NAME TARGET COMPONENT)
function(install_link folder name target component)
  set(link "${CMAKE_CURRENT_BINARY_DIR}/links/${folder}/${name}")
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/links/${folder}")
  file(CREATE_LINK "${target}" "${link}" SYMBOLIC)
  install(FILES "${link}" DESTINATION "${folder}" COMPONENT ${component})
endfunction()

function(install_command name component)
  if(OPDIFF_WHEEL)
    install(PROGRAMS $<TARGET_FILE:opdiff-launcher> RENAME ${name} TYPE BIN COMPONENT ${component})
  else()
    install_link("${CMAKE_INSTALL_BINDIR}" ${name} "${linkTarget}" ${component})
  endif()
endfunction()

function(install_alias name component)
  install_command(${name} ${component})
  install_link("${CMAKE_INSTALL_MANDIR}/man1" ${name}.1 opdiff.1 cli)  # with the page, which packagers compress
  install_link("${data}/bash-completion/completions" ${name} opdiff ${component})
endfunction()

install(TARGETS opdiff DESTINATION "${programFolder}" COMPONENT cli)
install_command(opdiff cli)
install_alias(xla2graph cli)
configure_file(opdiff.1.in opdiff.1 @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/opdiff.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT cli)
install(FILES completions/opdiff.bash RENAME opdiff DESTINATION "${data}/bash-completion/completions" COMPONENT cli)
install(FILES completions/_opdiff DESTINATION "${data}/zsh/site-functions" COMPONENT cli)
install(FILES ../README.md ../CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DOCDIR}" COMPONENT cli)
install(DIRECTORY ../docs DESTINATION "${CMAKE_INSTALL_DOCDIR}" COMPONENT cli)
install(DIRECTORY ../resources/samples/ DESTINATION "${CMAKE_INSTALL_DOCDIR}/examples" COMPONENT cli)

if(NOT OPDIFF_GUI)
  return()
endif()

set(id org.opdiff.opdiff)
install(TARGETS opdiff-gui opdiff-layout DESTINATION "${programFolder}" COMPONENT gui)
install_alias(graphdef2pydot gui)
install(FILES desktop/${id}.desktop DESTINATION "${data}/applications" COMPONENT gui)
install(FILES desktop/${id}.xml DESTINATION "${data}/mime/packages" COMPONENT gui)
install(FILES desktop/${id}.metainfo.xml DESTINATION "${data}/metainfo" COMPONENT gui)
install(FILES ../resources/icon.svg RENAME ${id}.svg DESTINATION "${data}/icons/hicolor/scalable/apps" COMPONENT gui)
install(FILES ../resources/icon.png RENAME ${id}.png DESTINATION "${data}/icons/hicolor/128x128/apps" COMPONENT gui)
