# The shells' scripts are built into the program for `headrace completion`, and installed where the shells look.

foreach(shell IN ITEMS bash zsh)
  file(READ headrace.${shell} ${shell}_script)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS headrace.${shell})
endforeach()
configure_file(scripts.hpp.in scripts.hpp @ONLY)

target_sources(headrace PRIVATE candidates.cpp command.cpp)
target_include_directories(headrace PRIVATE ${PROJECT_BINARY_DIR}/cli)

install(FILES headrace.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME headrace)
install(FILES headrace.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _headrace)
