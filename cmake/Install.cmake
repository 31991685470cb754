# What `cmake --install` installs, in two components: `program`, and `development` for the C++ package.
# Paths are relative to the prefix, so an installed tree can be moved.

if(SKBUILD)
  # The wheel has the program within the Python package, where auditwheel can give it its libraries.
  set(CMAKE_INSTALL_BINDIR headrace/_program/bin)
  set(CMAKE_INSTALL_DATAROOTDIR ${SKBUILD_DATA_DIR}/share)
  # From the program and from the extension, to the libraries that they load on first use.
  set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/_program/lib")
  set(CMAKE_INSTALL_DATADIR ${CMAKE_INSTALL_DATAROOTDIR})
endif()
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
include(${CMAKE_CURRENT_LIST_DIR}/Licenses.cmake)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
# For libraries that were found outside the system's folders, as in a Conda environment.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(HEADRACE_PACKAGE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/headrace)

# Installs headrace::<name>, with its headers and what find_package needs to know of the libraries that it links.
function(headrace_install_library name)
  if(NOT HEADRACE_INSTALL)
    return()
  endif()
  set_target_properties(headrace_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS headrace_${name} EXPORT headrace-${name} ARCHIVE COMPONENT development
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT headrace-${name} NAMESPACE headrace:: FILE ${name}-targets.cmake DESTINATION ${HEADRACE_PACKAGE_DIR}
          COMPONENT development)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/headrace/${name} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/headrace
          COMPONENT development)

  set(libraries "")
  set(packages "")
  foreach(dependency IN LISTS ARGN)
    if(dependency MATCHES "^headrace::(.+)")
      list(APPEND libraries ${CMAKE_MATCH_1})
    elseif(dependency MATCHES "^(.+)::")
      list(APPEND packages ${CMAKE_MATCH_1})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES packages)
  set_target_properties(headrace_${name} PROPERTIES HEADRACE_USES "${libraries}" HEADRACE_PACKAGES "${packages}")
endfunction()

# Installs all that belongs to no one library.
function(headrace_install)
  headrace_install_program()
  headrace_install_package()
  if(SKBUILD)
    headrace_install_licenses(${SKBUILD_METADATA_DIR}/licenses/third-party)
    return()
  endif()
  headrace_install_licenses(${CMAKE_INSTALL_DOCDIR}/third-party)
  install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
  install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR}
          REGEX "/examples/(CMakeLists.txt|.*/(build|build-[^/]*|__pycache__))$" EXCLUDE)
endfunction()

function(headrace_install_program)
  install(TARGETS headrace)
  if(TARGET headrace_mpi)
    # Where the program looks for it, whatever this system calls its folder of libraries.
    cmake_path(SET folder NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib)
    install(TARGETS headrace_mpi LIBRARY DESTINATION ${folder})
  endif()
endfunction()

function(headrace_install_package)
  set(dependencies "")
  foreach(name IN LISTS HEADRACE_LIBRARIES)
    get_target_property(libraries headrace_${name} HEADRACE_USES)
    get_target_property(packages headrace_${name} HEADRACE_PACKAGES)
    string(APPEND dependencies "set(headrace_${name}_uses ${libraries})\nset(headrace_${name}_packages ${packages})\n")
  endforeach()

  set(cuda_version "")
  if(HEADRACE_WITH_CUDA)
    set(cuda_version ${HEADRACE_NVCC_VERSION})
  endif()
  set(folder ${PROJECT_BINARY_DIR}/package)
  set(runtime_folder ${CMAKE_INSTALL_LIBDIR}/headrace)
  configure_package_config_file(cmake/headrace-config.cmake.in ${folder}/headrace-config.cmake
                                INSTALL_DESTINATION ${HEADRACE_PACKAGE_DIR} PATH_VARS runtime_folder
                                NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
  # What is released keeps working, so a newer version serves whoever asks for an older one.
  write_basic_package_version_file(${folder}/headrace-config-version.cmake COMPATIBILITY AnyNewerVersion)

  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
  install(FILES ${folder}/headrace-config.cmake ${folder}/headrace-config-version.cmake cmake/Kernels.cmake
                cmake/Nvcc.cmake DESTINATION ${HEADRACE_PACKAGE_DIR})
  install(DIRECTORY cmake/find DESTINATION ${HEADRACE_PACKAGE_DIR})
  install(DIRECTORY include/headrace/kernel DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/headrace)
  if(HEADRACE_WITH_CUDA)
    file(REAL_PATH ${HEADRACE_CUDA_RUNTIME} runtime)
    install(FILES ${runtime} DESTINATION ${runtime_folder} RENAME libcudart_static.a)
  endif()
endfunction()
