# The extension headrace._native, and beside it in the build folder a package that can be imported.
# A library has bindings if bindings/ has a folder of its name, whose `bind_NAME` fills headrace._native.NAME.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed ERROR_QUIET)
if(failed)
  message(FATAL_ERROR "The Python package needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/headrace)

nanobind_add_module(headrace_python NB_DOMAIN headrace NB_SUPPRESS_WARNINGS NOMINSIZE PROTECT_STACK
  bindings/frame/array.cpp
  bindings/frame/context_pool.cpp
  bindings/frame/cuda_context.cpp
  bindings/frame/gil.cpp
  bindings/frame/keywords.cpp
  bindings/frame/module.cpp
  bindings/frame/places.cpp
  bindings/frame/points.cpp
  bindings/frame/session.cpp
  bindings/frame/simulation.cpp
  bindings/frame/table.cpp
  bindings/frame/transfers.cpp)
set_target_properties(headrace_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
target_include_directories(headrace_python PRIVATE bindings ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(headrace_python PRIVATE headrace::io fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
# Our CUDA runtime and our templates must not stand in for another extension's, nor the reverse.
target_link_options(headrace_python PRIVATE LINKER:--exclude-libs,ALL)
# nanobind's own sources are not written for our warnings.
get_directory_property(targets BUILDSYSTEM_TARGETS)
list(FILTER targets INCLUDE REGEX ^nanobind)
foreach(target IN LISTS targets)
  target_compile_options(${target} PRIVATE -w)
endforeach()

set(modules "")
foreach(library IN LISTS HEADRACE_LIBRARIES)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/bindings/${library})
    add_subdirectory(bindings/${library})
    string(APPEND modules "HEADRACE_MODULE(${library})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT modules.inc CONTENT "${modules}")

# With links, an edit of the Python sources needs no build.
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/headrace headrace/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/headrace/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

install(TARGETS headrace_python LIBRARY DESTINATION headrace COMPONENT python EXCLUDE_FROM_ALL)
