# The wheel's `headrace` command.

# Such as python3.12, or python3.13t.
execute_process(COMMAND ${Python_EXECUTABLE} -c "import sysconfig; print(sysconfig.get_path('stdlib'))"
                OUTPUT_VARIABLE standard_library OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET standard_library FILENAME python_folder)

add_executable(headrace_launcher launcher.cpp)
target_compile_definitions(headrace_launcher PRIVATE HEADRACE_PYTHON_FOLDER="${python_folder}")
target_link_options(headrace_launcher PRIVATE LINKER:--as-needed)
set_target_properties(headrace_launcher PROPERTIES OUTPUT_NAME headrace
                                                   RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
install(TARGETS headrace_launcher DESTINATION ${SKBUILD_SCRIPTS_DIR})
